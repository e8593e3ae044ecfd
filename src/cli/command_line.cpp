// The only file that includes CLI11, which is slow to compile, so it also defines what flag_group.h declares.
#include "cli/command_line.h"

#include <oneapi/tbb/global_control.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <filesystem>

#include "cli/energy_flags.h"
#include "cli/explain_command.h"
#include "cli/forecast_command.h"
#include "cli/live_commands.h"
#include "cli/live_flags.h"
#include "cli/plan_command.h"
#include "cli/policy_model_flag.h"
#include "cli/policy_options.h"
#include "cli/simulate_command.h"
#include "cli/snapshot_command.h"
#include "cli/train_command.h"
#include "model/input_error.h"
#include "verify/verify.h"

namespace plimsoll {
namespace {

struct CommandEntry {
  const char* name;
  const char* summary;
  CommandAction (*declare)(CommandFlags& command, PlanFlags& flags);
};

constexpr std::array kCommands{
    CommandEntry{"plan", "What should change, what it saves and what it risks; read-only", declare_plan},
    CommandEntry{"explain", "Why a pod is pending or where it would go; why a node stays", declare_explain},
    CommandEntry{"demo", "`plan --resize` on a built-in synthetic cluster", declare_demo},
    CommandEntry{"run", "The live scheduler and, when asked, rebalancer", declare_run},
    CommandEntry{"simulate", "Compare policies on a scenario, or on a replay of your cluster",
                 declare_simulate},
    CommandEntry{"undo", "Take back every change that `run` made, before uninstalling", declare_undo},
    CommandEntry{"forecast", "Usage forecasts, and backtests of the models", declare_forecast},
    CommandEntry{"train", "Train the model of policy aco-drl in the simulator", declare_train},
    CommandEntry{"snapshot", "Save what `plan` reads from a cluster, without secrets", declare_snapshot},
};

void parse_and_run(std::vector<std::string> arguments, Console& console) {
  CLI::App app("Finds how few nodes a Kubernetes cluster safely needs, and the steps that get there.",
               "plimsoll");
  app.set_version_flag("--version", "plimsoll " PLIMSOLL_VERSION);
  app.require_subcommand(0, 1);
  // Only one command runs, so they may share.
  PlanFlags flags;
  std::map<std::string, CommandAction> actions;
  for (const CommandEntry& entry : kCommands)
    actions[entry.name] = entry.declare(*app.add_subcommand(entry.name, entry.summary), flags);

  try {
    std::ranges::reverse(arguments);  // as CLI11 takes them
    app.parse(std::move(arguments));
  } catch (const CLI::CallForVersion&) {
    return console.print(app.version() + '\n');
  } catch (const CLI::CallForHelp&) {
    return console.print(app.help());
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "plimsoll" : "plimsoll " + app.get_subcommands()[0]->get_name();
    const std::string remedy = "see `" + command + " --help`";
    if (dynamic_cast<const CLI::ExtrasError*>(&error) == nullptr)
      throw InputError(command, "", error.what(), remedy);
    // CLI11 would list the stray words backwards.
    const std::string stray = app.remaining(true).front();
    std::error_code unreadable;
    const bool is_file = std::filesystem::exists(stray, unreadable);
    throw InputError(command, "", '"' + stray + "\" was not expected",
                     is_file ? "put a file after its flag, such as --cluster; " + remedy : remedy);
  }
  if (app.get_subcommands().empty()) {
    throw InputError("plimsoll", "", "no command was given", "try `plimsoll demo`, or see `plimsoll --help`");
  }

  check_policy_options(flags.options, {flags.options.policy});
  check_policy_model(flags.options, {flags.options.policy});
  check_elasticity(flags.options);
  std::optional<tbb::global_control> thread_limit;
  if (flags.threads) thread_limit.emplace(tbb::global_control::max_allowed_parallelism, *flags.threads);
  actions.at(app.get_subcommands()[0]->get_name())(console);
}

}  // namespace

Flag& Flag::repeatable() {
  option_->take_all();
  return *this;
}

Flag& Flag::comma_separated() {
  option_->delimiter(',');
  return *this;
}

Flag& Flag::required() {
  option_->required();
  return *this;
}

Flag& Flag::needs(Text other) {
  option_->needs(other);
  return *this;
}

Flag& Flag::excludes(Text other) {
  option_->excludes(other);
  return *this;
}

Flag FlagGroup::value(Text name, Text placeholder, Text help, const std::function<void(Text, Text)>& take) {
  const auto callback = [take, flag = name.substr(name.find("--"))](const CLI::results_t& texts) {
    for (Text text : texts) take(flag, text);
    return true;
  };
  return Flag(command_.add_option(name, callback, help)->option_text(placeholder)->group(heading_));
}

Flag FlagGroup::text(Text name, Text placeholder, Text help, std::optional<std::string>& target) {
  return value(name, placeholder, help, [&target](Text, Text text) { target = text; });
}

Flag FlagGroup::repeated(Text name, Text placeholder, Text help, std::vector<std::string>& target) {
  return value(name, placeholder, help, [&target](Text, Text text) { target.push_back(text); }).repeatable();
}

Flag FlagGroup::toggle(Text name, Text help, bool& target, bool when_given) {
  const auto set = [&target, when_given] { target = when_given; };
  return Flag(command_.add_flag_callback(name, set, help)->group(heading_));
}

Flag add_arguments(CommandFlags& command, Text name, Text help, std::vector<std::string>& target) {
  return Flag(command.add_option(name, target, help)->option_text(" "));
}

void remove_flag(CommandFlags& command, Text name) { command.remove_option(command.get_option(name)); }

void describe_flag(CommandFlags& command, Text name, Text help) {
  command.get_option(name)->description(help);
}

std::vector<std::string> flag_names(const CommandFlags& command) {
  std::vector<std::string> names;
  for (const CLI::Option* option : command.get_options())
    names.insert(names.end(), option->get_lnames().begin(), option->get_lnames().end());
  return names;
}

std::vector<std::string> flag_texts(const CommandFlags& command, Text name) {
  return command.get_option(name)->results();
}

void set_flag(CommandFlags& command, Text name, const std::vector<std::string>& texts) {
  CLI::Option* option = command.get_option(name);
  try {
    option->clear();
    option->add_result(texts)->run_callback();
  } catch (const CLI::ParseError&) {
    throw InputError(name, "", "it does not take this value",
                     option->get_expected() == 0 ? "write true or false" : "give it a single value");
  }
}

std::string_view program_version() { return PLIMSOLL_VERSION; }

ExitStatus run_command_line(std::vector<std::string> arguments, Console& console) {
  try {
    parse_and_run(std::move(arguments), console);
    return ExitStatus::result;
  } catch (const InputError& error) {
    console.fail(error.what());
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
