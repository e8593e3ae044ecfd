// Past usage on one time grid. It belongs to workloads, since pods come and go.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <vector>

#include "model/demand.h"
#include "model/ids.h"
#include "model/traffic.h"
#include "model/units.h"

namespace plimsoll {

// A gap is unknown, not zero.
inline constexpr float kUnknown = std::numeric_limits<float>::quiet_NaN();
[[nodiscard]] inline bool is_known(float sample) { return !std::isnan(sample); }

// Levels of a Demand for each core, and for each byte.
inline constexpr PerMetric<double> kLevelsPerSample{kMillicoresPerCore, 1.0 / kMebibyte};

// What one replica used, with one entry for each step of the history.
struct Usage {
  std::vector<float> cpu;     // cores: the mean over the step, and over the replicas that reported
  std::vector<float> memory;  // bytes: the most that any replica used in the step

  [[nodiscard]] const std::vector<float>& operator[](Metric metric) const {
    return metric == Metric::cpu ? cpu : memory;
  }
};

struct ContainerUsage {
  std::string name;
  Usage usage;
};

// A live replica whose CPU differs from its workload's mean by more than a tenth.
struct ReplicaSkew {
  PodId pod{};
  float cpu_factor = 1;
};

struct WorkloadHistory {
  Usage usage;                             // of the whole pod; empty when there is no sample
  std::vector<ContainerUsage> containers;  // empty unless the source splits pods
  std::vector<std::uint32_t> replicas;     // how many pods ran in each step, through short gaps too
  std::vector<ReplicaSkew> skews;
  float startup_cpu = 0;  // cores: the most that a pod born during the history used in its first 10 minutes

  [[nodiscard]] bool empty() const { return usage.cpu.empty(); }
};

// How fast one pod with a latency target has answered lately.
struct PodLatency {
  PodId pod{};
  double seconds = 0;
};

struct History {
  Timestamp start;
  Seconds step{300};
  std::size_t steps = 0;
  IdVector<WorkloadId, WorkloadHistory> workloads;  // one for each of the snapshot's, or none at all
  std::vector<NamedFlow> traffic;     // as measured lately; there may be some even when it is empty()
  std::vector<PodLatency> latencies;  // likewise

  [[nodiscard]] bool empty() const { return steps == 0; }
};

}  // namespace plimsoll
