#include "cli/run_options.h"

#include <algorithm>

#include "cli/live_flags.h"
#include "cli/shared_flags.h"
#include "formats/suggestion.h"
#include "model/input_error.h"

namespace plimsoll {

RunOptions::RunOptions(CommandFlags& command) : command_(command) {
  const std::vector<std::string> others = flag_names(command);
  add_planning_flags(command, plan_);
  for (const char* flag : {"--assume-no-autoscalers", "--drain", "--time-limit", "--policy", "--seed",
                           "--threads", "--prices", "--power"})
    remove_flag(command, flag);
  describe_flag(command, "--max-moves", "Moves in one plan (default 120)");
  FlagGroup plan(command, "Plan");
  plan.toggle("--no-resize", "Overrides a scenario or experiment that resizes", plan_.options.resize, false);
  plan.toggle("--may-refuse", "A pod waits for as long as its policy refuses every node",
              plan_.options.may_refuse);
  add_move_flags(command, control_);
  add_move_wait_flags(command, control_);
  FlagGroup(command, "Moves")
      .toggle("--no-rebalance", "Overrides a scenario, experiment or replay that rebalances",
              control_.rebalance, false);
  FlagGroup(command, "Moves")
      .toggle("--no-follow-latency", "Overrides a scenario or experiment that follows latency",
              control_.follows_latency, false);
  names_ = flag_names(command);
  std::erase_if(names_,
                [&](const std::string& name) { return std::ranges::find(others, name) != others.end(); });
}

std::vector<RunSetting> RunOptions::given() const {
  std::vector<RunSetting> settings;
  for (const std::string& name : names_) {
    std::vector<std::string> texts = flag_texts(command_, "--" + name);
    if (!texts.empty()) settings.push_back({"", name, std::move(texts)});
  }
  for (const RunSetting& setting : settings) {
    if (std::ranges::find(settings, "no-" + setting.flag, &RunSetting::flag) != settings.end())
      throw InputError("--" + setting.flag, "", "it cannot go with --no-" + setting.flag,
                       "give one or the other");
  }
  return settings;
}

void RunOptions::apply(const std::vector<RunSetting>& settings, const std::string& source,
                       ControlOptions& options) {
  control_ = options;
  plan_.options = options.plan;
  for (const RunSetting& setting : settings) {
    if (std::ranges::find(names_, setting.flag) == names_.end())
      throw InputError(source, setting.place, "this key is unknown", suggest(setting.flag, names_));
    set_flag(command_, setting, source);
  }
  options = control_;
  options.plan = plan_.options;
}

}  // namespace plimsoll
