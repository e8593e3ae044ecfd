#include "cli/command_line.h"

#include <oneapi/tbb/global_control.h>

#include <algorithm>

#include "cli/completion.h"
#include "cli/config_flags.h"
#include "cli/energy_flags.h"
#include "cli/flag_parser.h"
#include "cli/help.h"
#include "cli/live_commands.h"
#include "cli/policy_model_flag.h"
#include "cli/policy_options.h"
#include "formats/suggestion.h"
#include "model/scenario.h"
#include "verify/verify.h"

namespace plimsoll {
namespace {

std::string full_name(const DeclaredCommand& command) {
  return std::string("plimsoll ") + command.entry.name;
}

void check_relations(const DeclaredCommand& command, const FlagSpec& flag) {
  const std::string see_help = "see `" + full_name(command) + " --help`";
  if (flag.required && flag.texts.empty())
    throw InputError(full_name(command), "", flag.name + " is required", see_help);
  if (!in_effect(&flag)) return;
  for (Text other : flag.needs) {
    if (!in_effect(command.flags.find(other)))
      throw InputError(flag.name, "", "it requires " + other, see_help);
  }
  for (Text other : flag.excludes) {
    if (in_effect(command.flags.find(other)))
      throw InputError(flag.name, "", "it excludes " + other, "give one or the other");
  }
}

// An error about a flag that nobody typed must say where the flag came from.
void blaming_config(const DeclaredCommand& command, Text config, const std::function<void()>& work) {
  try {
    work();
  } catch (const InputError& error) {
    for (const FlagSpec& flag : command.flags.specs) {
      if (flag.place.empty() || !std::string_view(error.what()).starts_with(flag.name + ": ")) continue;
      const auto [problem, remedy] = complaint_of(error, flag.name);
      throw InputError(config, flag.place, problem, remedy);
    }
    throw;
  }
}

void answer_without_command(const std::vector<std::string>& words, const HelpStyle& style, Console& console) {
  const std::string see_help = "see `plimsoll --help`";
  if (std::ranges::count(words, "--help") + std::ranges::count(words, "-h") > 0)
    return console.print(program_help(style));
  if (words.empty() || words[0].starts_with('-'))
    throw InputError("plimsoll", "", "no command was given", "try `plimsoll demo`, or " + see_help);
  throw InputError("plimsoll", "", '"' + words[0] + "\" is not a command",
                   suggest(words[0], command_names()));
}

void answer_words(std::vector<std::string> words, const HelpStyle& style, Console& console) {
  const std::string first = words.empty() ? "" : words.front();
  if (first == "__complete") return console.print(completions({words.begin() + 1, words.end()}));
  if (first == "--version") words = {"version"};
  if (first == "help") words.front() = "--help";
  const CommandEntry* entry = take_command(words);
  if (entry == nullptr) return answer_without_command(words, style, console);

  DeclaredCommand command(*entry);
  read_words(command.flags, std::move(words), full_name(command));
  if (was_typed(command.flags, "--help")) return console.print(command_help(command, style));
  blaming_config(command, apply_flags(command, console), [&] {
    std::optional<tbb::global_control> thread_limit;
    if (command.plan.threads)
      thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *command.plan.threads);
    command.action(console);
  });
}

}  // namespace

std::string apply_flags(DeclaredCommand& command, Console& console) {
  std::string config = add_config(command, console);
  for (const FlagSpec& flag : command.flags.specs) {
    if (flag.place.empty()) {
      set_flag(flag, flag.texts);
    } else {
      set_flag(command.flags, {flag.place, flag.name.substr(2), flag.texts}, config);
    }
  }
  blaming_config(command, config, [&] {
    for (const FlagSpec& flag : command.flags.specs) check_relations(command, flag);
    const PlanOptions& options = command.plan.options;
    check_policy_options(options, {options.policy});
    check_policy_model(options, {options.policy});
    check_elasticity(options);
  });
  return config;
}

ExitStatus run_command_line(std::vector<std::string> arguments, Console& console, Text program_path) {
  if (program_path.ends_with("kubectl_complete-plimsoll")) arguments.insert(arguments.begin(), "__complete");
  const HelpStyle style{program_path.ends_with("kubectl-plimsoll") ? "kubectl plimsoll" : "plimsoll",
                        console.colours().out};
  try {
    answer_words(std::move(arguments), style, console);
    return ExitStatus::result;
  } catch (const InputError& error) {
    console.fail(as_called(error.what(), style.program));
    return ExitStatus::bad_input;
  } catch (const BrokenPlan& error) {
    console.fail(std::string("internal error: the plan failed verification and is withheld: ") +
                 error.what() +
                 "\n  This is a fault in plimsoll, not in the input. Another --seed may avoid it.");
  } catch (const LoggedFailure&) {
    return ExitStatus::failure;
  } catch (const std::bad_alloc&) {
    console.fail("out of memory");
  } catch (const std::exception& error) {
    console.fail(error.what());
  }
  return ExitStatus::failure;
}

}  // namespace plimsoll
