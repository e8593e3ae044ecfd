#include "cli/report_flag.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "cli/console.h"
#include "formats/whole_file.h"
#include "model/input_error.h"
#include "report/html/html_report.h"

namespace plimsoll {
namespace {

bool holds_other_than_a_report(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::file_size(path, absent) == 0 || absent) return false;
  constexpr std::size_t kOpeningBytes = 256;
  std::string opening(kOpeningBytes, ' ');
  std::ifstream(path).read(opening.data(), std::ssize(opening));
  return opening.find(kHtmlMarker) == std::string::npos;
}

}  // namespace

void add_report_flag(CommandFlags& command, PlanFlags& flags) {
  FlagGroup(command, "Output")
      .text("--report", "FILE", "Also write the result as an HTML page", flags.report);
}

void require_place_for_html(const PlanFlags& flags) {
  if (flags.output == "html" && isatty(STDOUT_FILENO) != 0) {
    throw InputError("-o html", "", "a terminal cannot show the page",
                     "use --report report.html instead, or add > report.html");
  }
  if (!flags.report) return;
  if (flags.report == "-")
    throw InputError("--report", "", "it takes a file", "use -o html for standard output");
  require_writable_file(*flags.report, "report");
  // A slip of the hand must not cost the dump, the usage or the kubeconfig.
  if (holds_other_than_a_report(*flags.report)) {
    throw InputError("--report", "", *flags.report + " exists and is not a report by plimsoll",
                     "name another file, or remove it");
  }
}

void deliver(const PlanFlags& flags, Console& console, const std::function<std::string()>& make_html,
             const std::function<void()>& print_other) {
  if (!flags.wants_html()) return print_other();
  console.progress("drawing the page");
  const std::string html = make_html();
  if (flags.report) write_whole_file(*flags.report, "report", html);
  flags.output == "html" ? console.print(html) : print_other();
  if (flags.report) console.note("\nReport: " + std::filesystem::absolute(*flags.report).string());
}

}  // namespace plimsoll
