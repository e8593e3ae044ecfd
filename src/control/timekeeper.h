// Knows each pod's deadline and duration, even in a view that lacks its owners, and learns how long each
// CronJob's pods run. It remembers more runs than Kubernetes keeps, and knows two things that a finished Job
// does not say: how long its pod waited, and how fast its node was.
#pragma once

#include "control/store.h"
#include "model/timing.h"

namespace plimsoll {

// The pod's controller and the owner above that. Each is null when it is not there.
[[nodiscard]] std::pair<const Owner*, const Owner*> owners_of(const Store& store, const Pod& pod);

class Timekeeper {
 public:
  explicit Timekeeper(const Store& store) : store_(store) {}

  // After the store has changed. Either may be null.
  void changed(const Object* before, const Object* after);
  // The runs that were seen to finish since the last call ended by now.
  void step(Timestamp now);

  // Costs nothing in a cluster without deadlines, durations and finished runs.
  [[nodiscard]] Timing timing_of(const Pod& pod) const;
  [[nodiscard]] bool is_timed(const Pod& pod) const { return timing_of(pod).is_known() || shares_a_gpu(pod); }

 private:
  struct Start {
    Timestamp at;
    double speed = 1;
  };
  struct Finish {
    Timestamp created;
    Seconds took{0};
    Start start;
  };

  void note_start(const Pod& pod);
  void note_finish(const std::string& key, const Owner& job);

  const Store& store_;
  std::size_t owners_with_aims_ = 0;
  std::map<std::string, Start> starts_;     // of the latest pod, by the key of a Job that has not finished
  std::map<std::string, Finish> finishes_;  // that wait for the time, by the key of the CronJob
  std::map<std::string, PastRuns> runs_;    // likewise
};

}  // namespace plimsoll
