// When a pod's work is due and how long it takes: by annotations, and else by the earlier runs of its
// CronJob.
#pragma once

#include "model/workload.h"

namespace plimsoll {

struct Timing {
  Timestamp deadline = kNoDeadline;
  Seconds duration{0};

  [[nodiscard]] bool is_known() const { return deadline != kNoDeadline || duration > Seconds{0}; }
};

// The pod's own aims win over its controller's, and those over the aims of the owner above. Either owner may
// be null.
[[nodiscard]] Timing stated_timing(const Pod& pod, const Owner* controller, const Owner* above);

// The latest few runs of one CronJob.
class PastRuns {
 public:
  // Replaces a run that was created at the same time.
  void add(Timestamp created, Seconds length);
  // The median, which one odd run does not move. Of two it takes the shorter, since waiting only ever adds.
  [[nodiscard]] Seconds usual() const;
  [[nodiscard]] Timestamp latest() const { return runs_.back().first; }

 private:
  std::vector<std::pair<Timestamp, Seconds>> runs_;  // oldest first
};

// A Job's pod that asks for a part of a GPU, by a resource such as nvidia.com/gpumem. Such pods slow each
// other.
[[nodiscard]] bool shares_a_gpu(const Pod& pod);

// Whether the default policy orders or places it by time.
[[nodiscard]] inline bool is_timed(const Pod& pod) {
  return Timing{pod.deadline, pod.duration}.is_known() || shares_a_gpu(pod);
}

}  // namespace plimsoll
