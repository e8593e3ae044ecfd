#include "search/room_to_come.h"

#include <cmath>

#include "search/job_time.h"

namespace plimsoll {

RoomToCome::RoomToCome(Placement& placement)
    : placement_(placement), held_(placement.cluster().nodes().none()), spared_(held_) {
  const Snapshot& snapshot = placement.cluster().snapshot();
  endings_.resize(snapshot.nodes.size());
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    if (pod.node == kNoNode || !(pod.terminating || runs_to_an_end(pod))) continue;
    const double speed = snapshot.nodes[pod.node].speed;
    endings_[pod.node].emplace_back(pod.terminating ? 0 : work_left(pod, snapshot.now, speed) / speed, id);
  }
  for (const NodeId node : snapshot.nodes.ids()) {
    std::ranges::sort(endings_[node]);
    std::vector<bool> resources;
    for (const std::int64_t amount : placement.problem().sizes.allocatable(node))
      resources.push_back(amount > 0);
    ++pool_of_.emplace_back(&pools_[resources])->nodes;
  }
}

bool RoomToCome::could_use(PodId pod, NodeId node) const {
  return placement_.cluster().allowed(pod).contains(node) &&
         std::ranges::equal(placement_.layout().size_on(pod, node),
                            placement_.problem().sizes.allocatable(node), std::less_equal());
}

double RoomToCome::wait_on(PodId pod, NodeId node) {
  const Cluster& cluster = placement_.cluster();
  if (cluster.holds().is_held(pod) || !cluster.nominees(node).empty()) return HUGE_VAL;
  double wait = 0;
  placement_.begin();
  for (const auto& [ends, job] : endings_[node]) {
    if (placement_.passes_filters(pod, node)) break;
    wait = ends;
    placement_.lift(job);
  }
  const bool fits = placement_.passes_filters(pod, node);
  placement_.rollback();
  return fits ? wait : HUGE_VAL;
}

NodeId RoomToCome::soonest(PodId pod, double longest) {
  std::vector<NodeId> nodes = placement_.cluster().allowed(pod).members();
  std::erase_if(nodes, [&](NodeId node) { return !could_use(pod, node); });
  const auto is_held = [&](NodeId node) { return held_.contains(node); };
  if (std::cmp_greater_equal(std::ranges::count_if(nodes, is_held), most_held_of(nodes.size())))
    return kNoNode;
  NodeId best = kNoNode;
  for (const NodeId node : nodes) {
    if (is_held(node) || spared_.contains(node) ||
        pool_of_[node]->held >= most_held_of(pool_of_[node]->nodes) || endings_[node].empty() ||
        endings_[node].front().first > longest)
      continue;
    const double wait = wait_on(pod, node);
    if (best == kNoNode ? wait <= longest : wait < longest) std::tie(best, longest) = std::pair(node, wait);
  }
  return best;
}

void RoomToCome::hold(NodeId node) {
  held_.insert(node);
  ++pool_of_[node]->held;
}

}  // namespace plimsoll
