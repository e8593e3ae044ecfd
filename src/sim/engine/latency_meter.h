// The latency of running services as each step begins, and how often it is over their target. Percentiles are
// over pod-time, from a histogram whose buckets are under 1% wide, so that memory does not grow with the run.
#pragma once

#include "sim/scene.h"

namespace plimsoll {

// Seconds; zero when the app has none.
[[nodiscard]] double latency_target_of(const App& app);

class LatencyMeter : public Probe {
 public:
  explicit LatencyMeter(const Script& script);

  void sample(const Scene& scene) override;
  [[nodiscard]] std::vector<Measure> finish(const Scene& scene) override;

 private:
  struct Record {
    std::uint32_t samples = 0;
    std::uint32_t misses = 0;
  };

  [[nodiscard]] double milliseconds_at(double share) const;

  IdVector<AppId, double> targets_;
  IdVector<ReplicaId, Record> records_;  // only counted for pods with a target
  std::vector<std::uint64_t> buckets_;
  std::uint64_t samples_ = 0;
};

}  // namespace plimsoll
