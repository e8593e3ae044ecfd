#include "cli/manual.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <map>

#include "cli/console.h"
#include "cli/help.h"

namespace plimsoll {
namespace {

constexpr const char* kManualOpening = R"(.TH PLIMSOLL 1 "" "plimsoll {}" "User Commands"
.nr HY 0
.nh
.ad l
.SH NAME
plimsoll \- {}
.SH SYNOPSIS
.B plimsoll
.IR COMMAND " [" FLAGS ]
.br
.B kubectl plimsoll
.IR COMMAND " [" FLAGS ]
.SH DESCRIPTION
Start with \fBplimsoll demo\fR, then \fBplimsoll plan\fR.
Only \fBrun\fR and \fBundo\fR change a cluster.
Results go to standard output, and progress and warnings to standard error.
A TIME is a number with a unit, such as 500ms, 1h30m or 7d.
.SH COMMANDS
)";

constexpr const char* kManualClosing = R"(.SH CONFIGURATION
The file of \fB\-\-config\fR is YAML: \fBversion: 1\fR, then flags by their long names, at the top for every
command that has them, or under a command's name.
The command line wins, and \fB\-\-\fISWITCH\fB=false\fR turns off a switch that the file turns on.
No file is read unless it is named.
.SH ENVIRONMENT
.TP
.B PLIMSOLL_CONFIG
The default of \fB\-\-config\fR.
.TP
.B KUBECONFIG
The kubeconfig files, as for kubectl.
.TP
.B NO_COLOR
When it is not empty, nothing is coloured.
.SH EXIT STATUS
.TP
.B 0
There is a result.
.TP
.B 1
A failure outside the input, such as the network or rights.
.TP
.B 2
Bad flags or input.
.SH SEE ALSO
.BR kubectl (1)
)";

// Text that no formatter takes for a request, or turns into typographer's marks.
std::string roff_text(Text text) {
  return "\\&" +
         absl::StrReplaceAll(
             text,
             {{"\\", "\\e"}, {"-", "\\-"}, {"'", "\\(aq"}, {"`", "\\(ga"}, {"~", "\\(ti"}, {"\"", "\\(dq"}});
}

// Each flag's entry, and the command that it stands under.
using DescribedFlags = std::map<std::string, std::string>;

std::string manual_section(const DeclaredCommand& command, DescribedFlags& described) {
  std::string text =
      fmt::format(".SS {}\n{}.\n", roff_text(synopsis_of(command)), roff_text(command.entry.summary));
  for (const Example& example : command.entry.examples) {
    text += fmt::format(".PP\n.EX\n{}\n{}\n.EE\n", roff_text(std::string("# ") + example.purpose),
                        roff_text(example_line("plimsoll", command.entry, example)));
  }
  std::map<std::string, std::vector<std::string>> repeats;
  for (const FlagSpec* flag : in_reading_order(command.flags)) {
    const std::string entry =
        fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff_text(label_of(*flag)), roff_text(description_of(*flag)));
    if (const auto [first, is_new] = described.emplace(entry, command.entry.name); is_new) {
      text += entry;
    } else if (flag->take) {
      repeats[first->second].push_back(flag->name);
    }
  }
  for (const auto& [other, names] : repeats)
    text += fmt::format(".PP\nAs for \\fB{}\\fR: {}.\n", other, roff_text(absl::StrJoin(names, ", ")));
  return text;
}

std::string man_page() {
  std::string purpose = kPurpose;
  purpose.front() = absl::ascii_tolower(purpose.front());
  std::string page = fmt::format(kManualOpening, program_version(), purpose);
  DescribedFlags described;
  for (const CommandEntry& entry : commands()) page += manual_section(DeclaredCommand(entry), described);
  return page + kManualClosing;
}

}  // namespace

CommandAction declare_manual(CommandFlags& /*command*/, PlanFlags& /*flags*/) {
  return [](Console& console) { console.print(man_page()); };
}

}  // namespace plimsoll
