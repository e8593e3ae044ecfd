// The latency of running services, and for how long it is over their target. Percentiles are over
// pod-time, from a histogram whose buckets are under 1% wide, so that memory does not grow with the run.
#pragma once

#include "sim/scene.h"

namespace plimsoll {

// Seconds; zero when the app has none.
[[nodiscard]] double latency_target_of(const App& app);

class LatencyMeter {
 public:
  explicit LatencyMeter(const Script& script);

  // The replica has had its present latency for this long.
  void add(ReplicaId id, const Replica& replica, double seconds);
  [[nodiscard]] std::vector<Measure> measures() const;

 private:
  struct Record {
    double seconds = 0;
    double seconds_over = 0;
  };

  [[nodiscard]] double milliseconds_at(double share) const;

  IdVector<AppId, double> targets_;
  IdVector<ReplicaId, Record> records_;  // only counted for pods with a target
  std::vector<double> buckets_;
  double seconds_ = 0;
};

}  // namespace plimsoll
