// The text of --help, laid out from the declared flags, and the parts that the man page shares with it.
#pragma once

#include "cli/commands.h"

namespace plimsoll {

struct HelpStyle {
  std::string program;  // "plimsoll" or "kubectl plimsoll"
  bool bold_headings = false;
};

[[nodiscard]] std::string program_help(const HelpStyle& style);
[[nodiscard]] std::string command_help(const DeclaredCommand& command, const HelpStyle& style);

// Words a message, which speaks of `plimsoll`, for the name that the program was run by.
[[nodiscard]] std::string as_called(Text message, Text program);

// "explain SUBJECT [FLAGS]"
[[nodiscard]] std::string synopsis_of(const DeclaredCommand& command);
// "plimsoll plan --drain node-7"
[[nodiscard]] std::string example_line(Text program, const CommandEntry& entry, const Example& example);
// "-o, --output FORMAT"
[[nodiscard]] std::string label_of(const FlagSpec& flag);
// Its help, with its choices.
[[nodiscard]] std::string description_of(const FlagSpec& flag);
// Grouped by heading, with those that a newcomer needs first.
[[nodiscard]] std::vector<const FlagSpec*> in_reading_order(const CommandFlags& flags);

}  // namespace plimsoll
