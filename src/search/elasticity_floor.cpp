#include "search/elasticity_floor.h"

#include "cost/elasticity.h"

namespace plimsoll {

double usable_share(const PlanOptions& options) {
  return options.elasticity > 0 && options.policy == kDefaultPolicyName ? utilisation_at(options.elasticity)
                                                                        : 1;
}

std::int64_t taken_of(const Placement& placement, NodeId node, Metric metric, PodId added) {
  const Layout& layout = placement.layout();
  const LoadLines& lines = placement.lines();
  const std::size_t column = column_of(metric);
  const std::int64_t requested = layout.sizes().allocatable(node)[column] - layout.room(node)[column] +
                                 (added == kNoPod ? 0 : layout.size_on(added, node)[column]);
  if (!lines.active()) return requested;
  return std::max(requested, lines.load(node, metric).forecast(lines.charge(layout, added, node, metric)));
}

float past_floor(const Placement& placement, NodeId node, PodId added) {
  const double share = usable_share(placement.cluster().options());
  if (share == 1) return 0;
  const Resources& whole = placement.cluster().snapshot().nodes[node].allocatable;
  float past = 0;
  for (const Metric metric : kMetrics) {
    const std::int64_t excess =
        taken_of(placement, node, metric, added) - Sizes::part_of(metric_in(whole, metric), share);
    past += placement.share(std::max<std::int64_t>(excess, 0), column_of(metric));
  }
  return past;
}

}  // namespace plimsoll
