// What annotations say of when a pod's work is due, how long it takes, and how fast it should answer.
// docs/deadlines.md and docs/latency.md describe each.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/units.h"

namespace plimsoll {

inline constexpr Timestamp kNoDeadline = Timestamp::max();

struct Aims {
  std::optional<Seconds> due_after;  // the creation of its Job, or of a pod that has none
  std::optional<Timestamp> due_at;
  std::optional<Seconds> duration;  // on a node of speed 1
  std::optional<std::chrono::microseconds> latency_target;
  std::string latency_metric;           // empty for the usual ones
  std::optional<Millicores> least_cpu;  // that following the latency target may leave it
  std::optional<Millicores> most_cpu;
  std::vector<std::string> faults;  // one for each annotation that was ignored, naming it

  bool operator==(const Aims&) const = default;
};

}  // namespace plimsoll
