#include "cli/commands.h"

#include <algorithm>

#include "cli/completion.h"
#include "cli/console.h"
#include "cli/explain_command.h"
#include "cli/forecast_command.h"
#include "cli/live_flags.h"
#include "cli/manual.h"
#include "cli/plan_command.h"
#include "cli/simulate_command.h"
#include "cli/snapshot_command.h"
#include "cli/train_command.h"

namespace plimsoll {
namespace {

CommandAction declare_version(CommandFlags& /*command*/, PlanFlags& /*flags*/) {
  return [](Console& console) { console.print("plimsoll " PLIMSOLL_VERSION "\n"); };
}

}  // namespace

std::span<const CommandEntry> commands() {
  static const std::vector<CommandEntry> table{
      {"plan",
       "Say what should change, what that saves and what it risks; read-only",
       declare_plan,
       {{"Plan the cluster of kubectl's current context", ""},
        {"Also size requests, from a week of usage", "--prometheus http://localhost:9090 --resize"},
        {"Move only one namespace's pods, in another cluster", "--context prod -n shop"},
        {"Can this node be emptied?", "--drain node-7"},
        {"Would every pod find a place if this zone were lost?", "--lose-zone zone-b"},
        {"Plan from saved files, for a script", "--cluster cluster.json --usage usage.csv -o json"}}},
      {"demo",
       "See a plan for a built-in synthetic cluster; it needs no cluster of yours",
       declare_demo,
       {{"See what a plan looks like", ""}, {"Also write it as a page to forward", "--report plan.html"}}},
      {"explain",
       "Say why a pod is pending or where it would go, or why a node stays",
       declare_explain,
       {{"Why is this pod pending?", "pod web-5c4b-k9 -n shop"},
        {"What keeps this node in use?", "node node-7"}}},
      {"snapshot",
       "Save what `plan` reads from a cluster, without secrets",
       declare_snapshot,
       {{"Save the cluster and its usage, to plan elsewhere",
         "-o saved --prometheus http://localhost:9090"}}},
      {"forecast",
       "Forecast each pod's usage, or rank the models on it",
       declare_forecast,
       {{"The next day of one namespace", "--prometheus http://localhost:9090 -n shop"},
        {"Which model fits this usage best?", "--usage usage.csv --backtest"}}},
      {"simulate",
       "Compare policies on a scenario, or on a replay of your cluster",
       declare_simulate,
       {{"Replay your cluster's last day", "--prometheus http://localhost:9090"},
        {"Compare two policies on ten seeds", "scenario.yaml --policy default,whale --seeds 10"},
        {"Run a built-in experiment", "--experiment fores"}}},
      {"train",
       "Train the model of policy aco-drl in the simulator",
       declare_train,
       {{"Train on the built-in experiment", "--experiment aco-drl --save-model model.json"}}},
      {"run",
       "Schedule pods and, when asked, move and resize them; it changes the cluster",
       declare_run,
       {{"Log what it would do, and write nothing", "--context prod --rebalance --dry-run"},
        {"Only bind the pending pods that name this scheduler", "--context prod"},
        {"Also move one namespace's pods", "--context prod --rebalance -n shop"}}},
      {"undo",
       "Take back every change that `run` made, before uninstalling",
       declare_undo,
       {{"See what would be taken back", "--context prod --dry-run"}, {"Take it back", "--context prod"}}},
      {"completion",
       "Print the completion script for a shell",
       declare_completion,
       {{"For bash, with the package bash-completion",
         "bash > ~/.local/share/bash-completion/completions/plimsoll"},
        {"For zsh, into a folder on its fpath", "zsh > ~/.zfunc/_plimsoll"},
        {"For fish", "fish > ~/.config/fish/completions/plimsoll.fish"}},
       CommandKind::about_itself},
      {"manual",
       "Print the man page",
       declare_manual,
       {{"Read it without installing it", "| man -l -"}},
       CommandKind::about_itself},
      {"version",
       "Print the version",
       declare_version,
       {{"The same as --version", ""}},
       CommandKind::about_itself},
  };
  return table;
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const CommandEntry& entry : commands()) names.emplace_back(entry.name);
  return names;
}

const CommandEntry* find_command(std::string_view name) {
  const auto found = std::ranges::find(commands(), name, &CommandEntry::name);
  return found == commands().end() ? nullptr : &*found;
}

DeclaredCommand::DeclaredCommand(const CommandEntry& listed)
    : entry(listed), action(listed.declare(flags, plan)) {
  FlagGroup add(flags, "General");
  if (entry.kind == CommandKind::cluster)
    add.value("--config", "FILE", "A YAML file of flags; typed ones win (default: PLIMSOLL_CONFIG)", {});
  add.value("-h,--help", "", "Print this help", {});
}

const CommandEntry* take_command(std::vector<std::string>& words) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (const CommandEntry* entry = find_command(*word)) {
      const auto is_a_value = [&] {
        const DeclaredCommand command(*entry);
        const FlagSpec* before = command.flags.find(*(word - 1));
        return before != nullptr && !before->is_switch();
      };
      if (word != words.begin() && is_a_value()) continue;
      words.erase(word);
      return entry;
    }
    if (!words.front().starts_with('-')) break;
  }
  return nullptr;
}

std::string_view program_version() { return PLIMSOLL_VERSION; }

}  // namespace plimsoll
