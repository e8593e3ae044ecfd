#include "report/html/frame.h"

#include <absl/strings/str_replace.h>

#include <array>
#include <nlohmann/json.hpp>

#include "report/html/assets.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

Document describe_parts(const Page& page) {
  constexpr std::array kKinds{"blank", "paragraph", "row", "columns"};
  Document parts = Document::array();
  for (const Page::Part& part : page.parts()) {
    parts.push_back({{"kind", kKinds.at(static_cast<std::size_t>(part.kind))},
                     {"label", part.label},
                     {"text", part.text},
                     {"cells", part.cells}});
  }
  return parts;
}

// A name reads as it does in the table, and cannot hide or reverse the text around it.
void make_visible(Document& value) {
  if (value.is_string()) value = terminal_safe(value.get_ref<const std::string&>());
  if (!value.is_structured()) return;
  for (Document& item : value) make_visible(item);
}

}  // namespace

std::string framed(const char* view, const Page& page, Document data) {
  data["view"] = view;
  data["parts"] = describe_parts(page);
  make_visible(data);
  // Without a "<", nothing can close the script element or open a comment in it.
  const std::string json = absl::StrReplaceAll(
      data.dump(-1, ' ', /*ensure_ascii=*/true, Document::error_handler_t::replace), {{"<", "\\u003c"}});
  const std::string text = absl::StrReplaceAll(page.text(), {{"&", "&amp;"}, {"<", "&lt;"}});
  const HtmlAssets assets = html_assets();
  // In one pass, so that a name which looks like a slot is not filled.
  return absl::StrReplaceAll(assets.frame, {{"{{style}}", assets.style},
                                            {"{{text}}", text},
                                            {"{{data}}", json},
                                            {"{{chart_library}}", assets.chart_library},
                                            {"{{script}}", assets.script}});
}

}  // namespace plimsoll
