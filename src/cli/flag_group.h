// How a command declares its flags. The declarations are plain data, from which the parser, the config
// file, the help, the man page and completion all work.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <string>
#include <vector>

namespace plimsoll {

class Console;
struct RunSetting;

// What a command does once its flags are read.
using CommandAction = std::function<void(Console& console)>;

using Text = const std::string&;

struct FlagSpec {
  std::string name;    // "--output", or a word in capitals for the words that follow no flag
  std::string letter;  // "-o", or empty
  // Empty for a switch. Of its alternatives, which "|" separates, FILE and DIR mark a path.
  std::string placeholder;
  std::string help;
  std::string heading;
  std::function<void(Text flag, Text text)> take;  // empty for --help and --config

  std::vector<std::string> choices;
  std::vector<std::string> needs;
  std::vector<std::string> excludes;
  std::vector<std::string> rivals;
  bool repeatable = false;
  bool comma_separated = false;
  bool required = false;
  bool section_only = false;

  // What was given, and where in the config file; no place when it was typed.
  std::vector<std::string> texts;
  std::string place;

  [[nodiscard]] bool is_flag() const { return name.starts_with("--"); }
  [[nodiscard]] bool is_switch() const { return placeholder.empty(); }
  [[nodiscard]] bool takes(std::string_view alternative) const;
};

struct CommandFlags {
  std::list<FlagSpec> specs;  // in the order declared

  // By its name or its letter, with dashes; null when there is none.
  [[nodiscard]] const FlagSpec* find(std::string_view name) const;
};

class Flag {
 public:
  explicit Flag(FlagSpec& spec) : spec_(&spec) {}

  Flag& repeatable();
  Flag& comma_separated();
  Flag& required();
  Flag& needs(Text other);
  Flag& excludes(Text other);
  // Values for the help and completion to list. The flag checks its text itself.
  Flag& offers(std::vector<std::string> choices);
  // Flags that say the same in another way. Typing either side sets the other aside in the config file.
  Flag& rivals(std::vector<std::string> others);
  // A config file may set it only in this command's section, and not for all commands at once.
  Flag& section_only();

 private:
  FlagSpec* spec_;
};

// Adds flags to one command, under one heading of its help. Targets must outlive the parsing.
class FlagGroup {
 public:
  FlagGroup(CommandFlags& command, std::string heading) : command_(command), heading_(std::move(heading)) {}

  // `name` is "--output" or "-o,--output". `take` gets the flag's name and its text.
  Flag value(Text name, Text placeholder, Text help, const std::function<void(Text, Text)>& take);
  // `take` gets the position among the choices, and the text.
  Flag choice(Text name, Text placeholder, Text help, const std::vector<std::string>& choices,
              const std::function<void(std::size_t, Text)>& take);
  Flag text(Text name, Text placeholder, Text help, std::optional<std::string>& target);
  Flag repeated(Text name, Text placeholder, Text help, std::vector<std::string>& target);
  Flag toggle(Text name, Text help, const std::function<void()>& turn_on);
  Flag toggle(Text name, Text help, bool& target, bool when_given = true);

 private:
  CommandFlags& command_;
  std::string heading_;
};

// The words that follow no flag.
Flag add_arguments(CommandFlags& command, Text name, Text help, std::vector<std::string>& target);
// For a command that takes most of a shared group as it is.
void remove_flag(CommandFlags& command, Text name);
void describe_flag(CommandFlags& command, Text name, Text help);
Flag declared_flag(CommandFlags& command, Text name);

// The long names that a file may set, without their dashes.
[[nodiscard]] std::vector<std::string> flag_names(const CommandFlags& command);
// What the command line or the config file gave for the flag; empty when neither did.
[[nodiscard]] std::vector<std::string> flag_texts(const CommandFlags& command, Text name);
[[nodiscard]] bool was_typed(const CommandFlags& command, Text name);
// Whether it was given, and is not a switch that was turned off.
[[nodiscard]] bool in_effect(const FlagSpec* flag);

// What a switch makes of a text such as "true" or "off".
[[nodiscard]] std::optional<bool> switch_state(Text text);

// Hands texts to the flag's target. Throws an InputError that names the flag.
void set_flag(const FlagSpec& flag, const std::vector<std::string>& texts);
// The same for a key of the file `source`, which the error then blames.
void set_flag(const CommandFlags& command, const RunSetting& setting, Text source);

}  // namespace plimsoll
