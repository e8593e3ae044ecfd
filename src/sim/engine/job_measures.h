// How long a run's Jobs took, and how many were late. A Job ends with its last pod. One that is unfinished is
// charged the rest of the script and the work that it has left, so that leaving it undone never pays.
#pragma once

#include "sim/engine/stage.h"

namespace plimsoll {

// `jobsCompleted` and `meanJobSeconds` always; the other times if a Job arrived, and misses if one had a
// deadline. `longest_wait` is of any pod, in seconds.
[[nodiscard]] std::vector<Measure> job_measures(const Stage& stage, double longest_wait);

}  // namespace plimsoll
