#include "policies/aco_drl/migration.h"

#include "model/ordering.h"

namespace plimsoll::aco {
namespace {

// The running pods that add to the node's alarm, in the order in which they should leave.
std::vector<PodId> leavers(const Layout& layout, const Hosts& hosts, NodeId node,
                           const std::set<PodId>& stuck) {
  std::vector<std::tuple<bool, double, PodId>> ranked;
  for (const PodId pod : layout.movable_on(node)) {
    if (layout.cluster().pods().home(pod) != node || stuck.contains(pod)) continue;
    const Levels demand = hosts.task(layout, pod, node).demand;
    bool clears = true;
    double relief = 0;
    for (const Metric metric : kMetrics) {
      const std::int64_t excess = -hosts.spare(node, metric);
      if (excess <= 0) continue;
      clears &= demand[metric] >= excess;
      relief += static_cast<double>(demand[metric]) / static_cast<double>(excess);
    }
    if (relief > 0) ranked.emplace_back(!clears, clears ? static_cast<double>(demand.memory) : -relief, pod);
  }
  std::ranges::sort(ranked);
  std::vector<PodId> pods;
  pods.reserve(ranked.size());
  for (const auto& entry : ranked) pods.push_back(std::get<PodId>(entry));
  return pods;
}

// The least used node that stays within its capacity, from the first pool that has one.
NodeId receiver(OneByOne& frame, const Hosts& hosts, PodId pod, NodeId from) {
  const Layout& layout = frame.placement().layout();
  const Task task = hosts.task(layout, pod);
  std::pair best(kPools, 0.0);
  NodeId chosen = kNoNode;
  for (const NodeId node : layout.cluster().allowed(pod).members()) {
    if (hosts.overloads(task, node)) continue;
    const std::pair merit(rank_of(hosts.pool(layout, node), task.preference), hosts.utilisation(node));
    if (merit < best && frame.may_move(pod, from, node)) std::tie(best, chosen) = std::pair(merit, node);
  }
  return chosen;
}

bool migrate(OneByOne& frame, const Hosts& hosts, PodId pod) {
  const NodeId from = frame.lift(pod);
  const NodeId to = receiver(frame, hosts, pod, from);
  frame.put(pod, to == kNoNode ? from : to);
  return to != kNoNode;
}

}  // namespace

bool answer_alarms(OneByOne& frame, const Hosts& hosts) {
  const Placement& placement = frame.placement();
  const std::size_t most = placement.cluster().options().max_moves.value_or(SIZE_MAX);
  const std::size_t before = placement.moves();
  std::vector<NodeId> alarms = placement.cluster().nodes().all().members();
  std::erase_if(alarms, [&](NodeId node) { return !hosts.alarmed(node); });
  // The worst first, since moves may run out.
  stable_sort_by(alarms, std::greater(), [&](NodeId node) {
    return std::max(hosts.share(node, Metric::cpu), hosts.share(node, Metric::memory));
  });
  for (const NodeId node : alarms) {
    std::set<PodId> stuck;
    const auto leaves = [&](PodId pod) { return migrate(frame, hosts, pod) || !stuck.insert(pod).second; };
    while (hosts.alarmed(node) && placement.moves() < most) {
      if (std::ranges::none_of(leavers(placement.layout(), hosts, node, stuck), leaves)) break;
    }
  }
  return placement.moves() > before;
}

}  // namespace plimsoll::aco
