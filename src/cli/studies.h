// Makes the Study that `simulate` was asked for: of a scenario file or trace, an experiment or a real
// cluster.
#pragma once

#include "cli/console.h"
#include "cli/run_options.h"
#include "formats/scenario/trace_scenario.h"
#include "sim/study.h"

namespace plimsoll {

// What the command line says of every kind of study.
struct StudyFlags {
  std::vector<std::string> policies;
  std::optional<Seconds> duration;
  std::vector<RunSetting> settings;
  TraceMachine machine;
};

struct ChosenStudy {
  Study study;
  std::uint64_t first_seed = 1;
  std::string identity;  // differs between inputs that differ
  std::vector<std::string> notes;
};

[[nodiscard]] ChosenStudy scenario_study(const std::string& path, const StudyFlags& flags, RunOptions& run);
[[nodiscard]] ChosenStudy experiment_study(const std::string& name, const StudyFlags& flags, RunOptions& run);
[[nodiscard]] ChosenStudy replay_study(const PlanFlags& input, const StudyFlags& flags, RunOptions& run,
                                       Console& console);

}  // namespace plimsoll
