// A pod's latency target, metric and CPU bounds. Each is the pod's own, or else that of its workload's top
// owner. A ReplicaSet's are only copies of its Deployment's, and outlive their removal.
#pragma once

#include "model/snapshot.h"

namespace plimsoll {

struct LatencyAims {
  double target = 0;        // seconds; zero when there is none
  std::string_view metric;  // points into the pod or its owner
  std::optional<Millicores> least_cpu;
  std::optional<Millicores> most_cpu;
};

// A metric's name goes into a query, so it can only ever be a name.
[[nodiscard]] inline bool is_metric_name(std::string_view text) {
  constexpr std::string_view kLetters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_:";
  return !text.empty() && text.front() > '9' && text.find_first_not_of(kLetters) == std::string_view::npos;
}

// Either may be null.
[[nodiscard]] inline LatencyAims latency_aims(const Pod* pod, const Owner* owner) {
  LatencyAims result;
  for (const Aims* aims :
       {owner != nullptr ? owner->aims.get() : nullptr, pod != nullptr ? pod->aims.get() : nullptr}) {
    if (aims == nullptr) continue;
    if (aims->latency_target) result.target = in_seconds(*aims->latency_target);
    if (!aims->latency_metric.empty()) result.metric = aims->latency_metric;
    if (aims->least_cpu || aims->most_cpu) {
      result.least_cpu = aims->least_cpu;
      result.most_cpu = aims->most_cpu;
    }
  }
  return result;
}

[[nodiscard]] inline LatencyAims latency_aims(const Snapshot& snapshot, const Pod& pod) {
  const std::optional<std::size_t> owner = snapshot.workloads[pod.workload].owner;
  return latency_aims(&pod, owner ? &snapshot.owners[*owner] : nullptr);
}

}  // namespace plimsoll
