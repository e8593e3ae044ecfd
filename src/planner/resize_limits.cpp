#include "planner/resize_limits.h"

#include <algorithm>
#include <cmath>

#include "cost/load_lines.h"
#include "rules/requests.h"

namespace plimsoll {

const char* objection_to_resizing(const Workload& workload) {
  if (workload.under_vpa) return "a VerticalPodAutoscaler sizes it";
  return workload.scales_on_utilisation ? "its autoscaler targets utilisation" : nullptr;
}

const char* objection_to_resizing(const PodSpec& spec) {
  if (spec.pod_requests != Resources{} || spec.pod_limits != Resources{}) return "it has pod-level resources";
  const QosClass qos = qos_class(spec);
  if (qos == QosClass::guaranteed) return "it is Guaranteed, and no resize lowers a limit";
  return qos == QosClass::best_effort ? "it is BestEffort, and no resize changes the QoS class" : nullptr;
}

std::int64_t least_request(const Snapshot& snapshot, const std::string& space, const Container& container,
                           Metric metric) {
  const auto limit = static_cast<double>(metric_in(container.limits, metric));
  std::int64_t least = 0;
  for (const ContainerBounds& bounds : snapshot.container_bounds) {
    if (bounds.space != space) continue;
    const double ratio = metric == Metric::cpu ? bounds.max_cpu_ratio : bounds.max_memory_ratio;
    least = std::max(
        {least, metric_in(bounds.min, metric), ratio > 0 ? round_up_request(limit / ratio, metric) : 0});
  }
  return least;
}

std::int64_t most_request(const Container& container, Metric metric) {
  const std::int64_t limit = metric_in(container.limits, metric);
  return limit == 0 ? INT64_MAX : limit - kRequestGrain[metric];
}

std::int64_t round_up_request(double amount, Metric metric) {
  constexpr double kBeyondAnyNode = 1e15;
  const std::int64_t grain = kRequestGrain[metric];
  return grain *
         static_cast<std::int64_t>(std::ceil(std::min(amount, kBeyondAnyNode) / static_cast<double>(grain)));
}

}  // namespace plimsoll
