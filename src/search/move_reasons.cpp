#include "search/move_reasons.h"

#include <fmt/core.h>

#include "search/elasticity_floor.h"

namespace plimsoll {

MoveReasons::MoveReasons(const Placement& start, const Target& target, WaveStyle style)
    : problem_(start.problem()),
      own_(style.explain == nullptr ? MoveReason() : style.explain(problem_)),
      traffic_(problem_, target),
      hot_(start.cluster().nodes().none()),
      under_floor_(hot_) {
  for (const NodeId node : start.cluster().node_ids()) {
    if (problem_.heeds_lines && start.lines().over(node)) hot_.insert(node);
    if (past_floor(start, node) > 0) under_floor_.insert(node);
  }
}

std::string MoveReasons::of(PodId pod, NodeId from, NodeId to, bool empties_node) const {
  if (std::string own = own_ ? own_(pod, from, to) : ""; !own.empty()) return own;
  const PlanOptions& options = problem_.cluster.options();
  const std::string& source = problem_.cluster.snapshot().nodes[from].name;
  std::string nearer = traffic_.of(pod, from, to);
  const bool for_traffic = !nearer.empty() && options.goal == Goal::traffic && !problem_.draining();
  if (empties_node && !for_traffic) return "empties " + source;
  if (hot_.contains(from)) return fmt::format("relieves {}, which is over its load line", source);
  if (under_floor_.contains(from))
    return fmt::format("relieves {}, which is under the elasticity floor", source);
  if (!nearer.empty()) return nearer;
  if (options.policy == kDefaultPolicyName) {
    if (options.goal == Goal::energy) return "lowers the cluster's power";
    if (options.goal == Goal::balance) return "evens out the load";
  }
  return "makes room on " + source;
}

}  // namespace plimsoll
