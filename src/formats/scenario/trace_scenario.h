// The scenario that a job trace stands for when it is given alone, and the defaults of any that has one.
#pragma once

#include "model/scenario.h"

namespace plimsoll {

// From the command line. With only one of the two, the machine keeps its processors.
struct TraceMachine {
  std::optional<std::int64_t> nodes;
  std::optional<std::int64_t> cores;  // of each
};

namespace scenario {

// Long enough for the last traced Job to wait a month and still run.
[[nodiscard]] Seconds duration_for_traces(const std::vector<JobStream>& jobs);
[[nodiscard]] Seconds step_for_traces(Seconds duration);

[[nodiscard]] Scenario scenario_of(JobTrace trace, const TraceMachine& machine);

}  // namespace scenario
}  // namespace plimsoll
