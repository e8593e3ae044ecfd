#include "cli/flag_group.h"

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "formats/suggestion.h"
#include "model/scenario.h"

namespace plimsoll {
namespace {

template <class Command>
auto& spec_named(Command& command, Text name) {
  const auto found = std::ranges::find(command.specs, name, &FlagSpec::name);
  if (found == command.specs.end()) throw std::logic_error("no flag " + name + " is declared");
  return *found;
}

}  // namespace

bool FlagSpec::takes(std::string_view alternative) const {
  const std::vector<std::string> alternatives = absl::StrSplit(placeholder, '|');
  return std::ranges::count(alternatives, alternative) > 0;
}

const FlagSpec* CommandFlags::find(std::string_view name) const {
  const auto found = std::ranges::find_if(specs, [&](const FlagSpec& spec) {
    return spec.name == name || (!name.empty() && spec.letter == name);
  });
  return found == specs.end() ? nullptr : &*found;
}

Flag& Flag::repeatable() {
  spec_->repeatable = true;
  return *this;
}

Flag& Flag::comma_separated() {
  spec_->comma_separated = true;
  return *this;
}

Flag& Flag::required() {
  spec_->required = true;
  return *this;
}

Flag& Flag::needs(Text other) {
  spec_->needs.push_back(other);
  return *this;
}

Flag& Flag::excludes(Text other) {
  spec_->excludes.push_back(other);
  return *this;
}

Flag& Flag::offers(std::vector<std::string> choices) {
  spec_->choices = std::move(choices);
  return *this;
}

Flag& Flag::rivals(std::vector<std::string> others) {
  spec_->rivals = std::move(others);
  return *this;
}

Flag& Flag::section_only() {
  spec_->section_only = true;
  return *this;
}

Flag FlagGroup::value(Text name, Text placeholder, Text help, const std::function<void(Text, Text)>& take) {
  const std::size_t comma = name.find(',');
  FlagSpec spec{.name = name.substr(comma + 1),
                .letter = comma == std::string::npos ? "" : name.substr(0, comma),
                .placeholder = placeholder,
                .help = help,
                .heading = heading_,
                .take = take};
  if (command_.find(spec.name) != nullptr) throw std::logic_error(name + " is declared twice");
  return Flag(command_.specs.emplace_back(std::move(spec)));
}

Flag FlagGroup::choice(Text name, Text placeholder, Text help, const std::vector<std::string>& choices,
                       const std::function<void(std::size_t, Text)>& take) {
  const auto check = [choices, take](Text flag, Text text) {
    take(require_one_of(flag, text, choices), text);
  };
  return value(name, placeholder, help, check).offers(choices);
}

Flag FlagGroup::text(Text name, Text placeholder, Text help, std::optional<std::string>& target) {
  return value(name, placeholder, help, [&target](Text, Text text) { target = text; });
}

Flag FlagGroup::repeated(Text name, Text placeholder, Text help, std::vector<std::string>& target) {
  return value(name, placeholder, help, [&target](Text, Text text) { target.push_back(text); }).repeatable();
}

Flag FlagGroup::toggle(Text name, Text help, const std::function<void()>& turn_on) {
  return value(name, "", help, [turn_on](Text flag, Text text) {
    const std::optional<bool> on = switch_state(text);
    if (!on) throw InputError(flag, "", "it does not take this value", "write true or false");
    if (*on) turn_on();
  });
}

Flag FlagGroup::toggle(Text name, Text help, bool& target, bool when_given) {
  return toggle(name, help, [&target, when_given] { target = when_given; });
}

Flag add_arguments(CommandFlags& command, Text name, Text help, std::vector<std::string>& target) {
  return FlagGroup(command, "Arguments").repeated(name, "FILE", help, target);
}

void remove_flag(CommandFlags& command, Text name) {
  command.specs.remove_if(
      [gone = &spec_named(command, name)](const FlagSpec& spec) { return &spec == gone; });
}

void describe_flag(CommandFlags& command, Text name, Text help) { spec_named(command, name).help = help; }

Flag declared_flag(CommandFlags& command, Text name) { return Flag(spec_named(command, name)); }

std::vector<std::string> flag_names(const CommandFlags& command) {
  std::vector<std::string> names;
  for (const FlagSpec& spec : command.specs) {
    if (spec.is_flag() && spec.take) names.push_back(spec.name.substr(2));
  }
  return names;
}

std::vector<std::string> flag_texts(const CommandFlags& command, Text name) {
  return spec_named(command, name).texts;
}

bool was_typed(const CommandFlags& command, Text name) {
  const FlagSpec& spec = spec_named(command, name);
  return !spec.texts.empty() && spec.place.empty();
}

bool in_effect(const FlagSpec* flag) {
  return flag != nullptr && !flag->texts.empty() &&
         (!flag->is_switch() || switch_state(flag->texts.back()) != false);
}

std::optional<bool> switch_state(Text text) {
  if (bool on = false; absl::SimpleAtob(text, &on)) return on;
  if (absl::EqualsIgnoreCase(text, "on")) return true;
  if (absl::EqualsIgnoreCase(text, "off")) return false;
  return std::nullopt;
}

void set_flag(const FlagSpec& flag, const std::vector<std::string>& texts) {
  if (texts.size() > 1 && !flag.repeatable)
    throw InputError(flag.name, "", "it has more than one value", "give it a single value");
  if (!flag.take) return;
  for (Text text : texts) {
    std::vector<std::string> pieces;
    if (flag.comma_separated) pieces = absl::StrSplit(text, ',', absl::SkipEmpty());
    if (pieces.empty()) pieces = {text};
    for (Text piece : pieces) flag.take(flag.name, piece);
  }
}

void set_flag(const CommandFlags& command, const RunSetting& setting, Text source) {
  const FlagSpec& flag = spec_named(command, "--" + setting.flag);
  try {
    set_flag(flag, setting.texts);
  } catch (const InputError& error) {
    // The flag's own message, with the file's key in place of its name.
    const auto [problem, remedy] = complaint_of(error, flag.name);
    throw InputError(source, setting.place, problem, remedy);
  }
}

}  // namespace plimsoll
