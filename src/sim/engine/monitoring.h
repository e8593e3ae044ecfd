// What Prometheus would know: the usage and latency that pods really had, and only once the step is over and
// the lag has passed. It is all that a policy ever learns of usage, so none can see the future.
#pragma once

#include "control/survey.h"
#include "sim/engine/stage.h"

namespace plimsoll {

class Monitoring {
 public:
  explicit Monitoring(Stage& stage);

  [[nodiscard]] bool any_usage() const { return !monitored_.empty(); }
  // Call as each step ends.
  void scrape();
  [[nodiscard]] History history_for(const Snapshot& snapshot) const;
  [[nodiscard]] LatencyPeriod latency_period() const { return latency_period_; }

 private:
  struct Sample {
    AppId app;
    float cpu = 0;
    float memory = 0;
    std::uint32_t replicas = 0;
  };

  void scrape_latency();
  [[nodiscard]] History usage_for(const Snapshot& snapshot) const;
  [[nodiscard]] AppId app_of(const Snapshot& snapshot, const Workload& workload) const;

  Stage& stage_;
  // A Job's grows only while it runs, so that its history ends where its trace goes on.
  IdVector<AppId, WorkloadHistory> records_;
  absl::flat_hash_map<std::string, AppId> apps_by_owner_;
  std::vector<AppId> apps_with_targets_;
  absl::flat_hash_map<std::string, double> latencies_;  // by pod key
  LatencyPeriod latency_period_;
  std::size_t steps_;
  std::vector<AppId> monitored_;  // those that have usage
};

}  // namespace plimsoll
