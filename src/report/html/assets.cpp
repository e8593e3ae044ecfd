#include "report/html/assets.h"

// Defines `name` as the text of the files, one after another.
#define PLIMSOLL_EMBED(name, files) asm(".pushsection .rodata\n" #name ":\n" files ".byte 0\n.popsection")
#define PLIMSOLL_FILE(path) ".incbin \"" path "\"\n"
#define PLIMSOLL_OWN(file) PLIMSOLL_FILE(PLIMSOLL_HTML_FOLDER "/" file)

PLIMSOLL_EMBED(plimsoll_html_frame, PLIMSOLL_OWN("frame.html"));
PLIMSOLL_EMBED(plimsoll_html_style, PLIMSOLL_OWN("style.css"));
PLIMSOLL_EMBED(plimsoll_html_chart_library, PLIMSOLL_FILE(PLIMSOLL_CHART_JS));
// clang-format off
PLIMSOLL_EMBED(plimsoll_html_script,
               PLIMSOLL_OWN("elements.js")
               PLIMSOLL_OWN("table.js")
               PLIMSOLL_OWN("charts.js")
               PLIMSOLL_OWN("plan_nodes.js")
               PLIMSOLL_OWN("plan.js")
               PLIMSOLL_OWN("sweep.js")
               PLIMSOLL_OWN("forecast.js")
               PLIMSOLL_OWN("main.js"));
// clang-format on

extern "C" const char plimsoll_html_frame[], plimsoll_html_style[], plimsoll_html_chart_library[],
    plimsoll_html_script[];

namespace plimsoll {

HtmlAssets html_assets() {
  return {plimsoll_html_frame, plimsoll_html_style, plimsoll_html_chart_library, plimsoll_html_script};
}

}  // namespace plimsoll
