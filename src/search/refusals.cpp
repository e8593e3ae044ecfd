#include "search/refusals.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/ordering.h"

namespace plimsoll {
namespace {

std::string why_unplaced(Placement& placement, PodId pod) {
  const Cluster& cluster = placement.cluster();
  PodExplanation found = survey(placement, pod, cluster.nodes().all(), Strictness::filters, Room::counted);
  if (!found.admitted_by.empty())
    found.refusals.push_back({"refused by policy " + cluster.options().policy, found.admitted_by.size()});
  return fmt::format("0/{} nodes are available: {}", cluster.node_count(), describe(found.refusals));
}

}  // namespace

PodExplanation survey(Placement& placement, PodId pod, const NodeSet& nodes, Strictness strictness,
                      Room room) {
  const NodeId from = placement.node_of(pod) == kNoNode ? kNoNode : placement.lift(pod);
  PodExplanation explanation;
  std::vector<RefusalCount>& refusals = explanation.refusals;
  for (const NodeId node : nodes.members()) {
    if (node == from) continue;
    const std::string_view reason = placement.refusal(pod, from, node, strictness, room);
    if (reason.empty()) {
      explanation.admitted_by.push_back(node);
    } else if (const auto known = std::ranges::find(refusals, reason, &RefusalCount::reason);
               known != refusals.end()) {
      ++known->nodes;
    } else {
      refusals.push_back({std::string(reason), 1});
    }
  }
  if (from != kNoNode) placement.put(pod, from);
  stable_sort_by(refusals, std::greater(), &RefusalCount::nodes);
  return explanation;
}

std::string describe(const std::vector<RefusalCount>& refusals) {
  std::string text;
  for (const RefusalCount& refusal : refusals) {
    text += (text.empty() ? "" : ", ") + std::to_string(refusal.nodes) + " " + refusal.reason;
  }
  return text;
}

std::vector<UnplacedPod> unplaced_pods(Placement& placement) {
  const Cluster& cluster = placement.cluster();
  std::vector<UnplacedPod> unplaced;
  std::map<KindId, std::string> reasons;
  for (const PodId pod : cluster.snapshot().pods.ids()) {
    if (!cluster.pods()[pod].pending() || placement.node_of(pod) != kNoNode) continue;
    std::string& reason = reasons[cluster.pods().kind_of(pod)];
    if (cluster.holds().is_held(pod)) {
      reason = cluster.holds().why(pod).cause;
    } else if (reason.empty()) {
      reason = why_unplaced(placement, pod);
    }
    unplaced.push_back({pod, reason});
  }
  return unplaced;
}

}  // namespace plimsoll
