#include "cli/help.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cli/console.h"

namespace plimsoll {
namespace {

constexpr std::size_t kHelpWidth = 100;
constexpr std::size_t kFlagColumn = 32;
constexpr std::size_t kCommandColumn = 14;
constexpr std::array kLateHeadings{"Network", "Search", "Prometheus", "General"};

// A label, and text that wraps in the column beside it.
std::string help_row(Text label, Text text, std::size_t column) {
  std::string rows;
  std::string line = "  " + label;
  const auto end_line = [&] { rows += std::exchange(line, "") + '\n'; };
  if (line.size() + 2 > column) end_line();
  for (const auto word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    if (line.size() + 1 + word.size() > kHelpWidth) end_line();
    line.resize(std::max(column, line.size() + 1), ' ');
    line.append(word.data(), word.size());
  }
  return rows + line + '\n';
}

std::string help_heading(Text title, const HelpStyle& style) {
  return '\n' + (style.bold_headings ? painted(title + ':', Paint::heading) : title + ':') + '\n';
}

}  // namespace

std::string as_called(Text message, Text program) {
  const std::string text = absl::StrReplaceAll(message, {{"`plimsoll ", "`" + program + " "}});
  const std::string usual = "plimsoll";
  const std::string first = text.substr(0, text.find(':'));
  const bool blames_a_command = first == usual || (first.starts_with(usual + ' ') &&
                                                   find_command(first.substr(usual.size() + 1)) != nullptr);
  return blames_a_command ? program + text.substr(usual.size()) : text;
}

std::string synopsis_of(const DeclaredCommand& command) {
  std::string usage = command.entry.name;
  for (const FlagSpec& flag : command.flags.specs) {
    if (flag.required) usage += ' ' + flag.name + (flag.is_flag() ? ' ' + flag.placeholder : "");
    if (!flag.required && !flag.is_flag()) usage += " [" + flag.name + ']';
  }
  return usage + (flag_names(command.flags).empty() ? "" : " [FLAGS]");
}

std::string example_line(Text program, const CommandEntry& entry, const Example& example) {
  return fmt::format("{} {}{}{}", program, entry.name, *example.words == '\0' ? "" : " ", example.words);
}

std::string label_of(const FlagSpec& flag) {
  return (flag.letter.empty() ? "" : flag.letter + ", ") + flag.name +
         (flag.is_flag() && !flag.is_switch() ? ' ' + flag.placeholder : "");
}

std::string description_of(const FlagSpec& flag) {
  if (!flag.is_flag() || flag.choices.empty()) return flag.help;
  return fmt::format("{}. {}: {}", flag.help, flag.repeatable ? "Any of" : "One of",
                     absl::StrJoin(flag.choices, ", "));
}

std::vector<const FlagSpec*> in_reading_order(const CommandFlags& flags) {
  std::vector<std::string> headings;
  for (const FlagSpec& flag : flags.specs) {
    if (std::ranges::count(headings, flag.heading) + std::ranges::count(kLateHeadings, flag.heading) == 0)
      headings.push_back(flag.heading);
  }
  headings.insert(headings.end(), kLateHeadings.begin(), kLateHeadings.end());
  std::vector<const FlagSpec*> ordered;
  for (Text heading : headings) {
    for (const FlagSpec& flag : flags.specs) {
      if (flag.heading == heading) ordered.push_back(&flag);
    }
  }
  return ordered;
}

std::string program_help(const HelpStyle& style) {
  std::string text =
      fmt::format("{}.\n{}  {} COMMAND [FLAGS]\n", kPurpose, help_heading("Usage", style), style.program);
  for (const CommandKind kind : {CommandKind::cluster, CommandKind::about_itself}) {
    text += help_heading(kind == CommandKind::cluster ? "Commands" : "About the program", style);
    for (const CommandEntry& entry : commands()) {
      if (entry.kind == kind) text += help_row(entry.name, entry.summary, kCommandColumn);
    }
  }
  return text + fmt::format(
                    "\nStart with `{0} demo`, then `{0} plan`.\nOnly run and undo change a cluster. "
                    "`{0} COMMAND --help` has examples and flags.\n",
                    style.program);
}

std::string command_help(const DeclaredCommand& command, const HelpStyle& style) {
  std::string text = fmt::format("{}.\n{}  {} {}\n{}", command.entry.summary, help_heading("Usage", style),
                                 style.program, synopsis_of(command), help_heading("Examples", style));
  for (const Example& example : command.entry.examples)
    text +=
        fmt::format("  # {}\n  {}\n", example.purpose, example_line(style.program, command.entry, example));
  std::string heading;
  for (const FlagSpec* flag : in_reading_order(command.flags)) {
    if (std::exchange(heading, flag->heading) != flag->heading) text += help_heading(heading, style);
    text += help_row(label_of(*flag), as_called(description_of(*flag), style.program), kFlagColumn);
  }
  return text;
}

}  // namespace plimsoll
