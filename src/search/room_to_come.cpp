#include "search/room_to_come.h"

#include <cmath>

#include "search/job_time.h"

namespace plimsoll {
namespace {

// Seconds from now, and the pod that ends then; soonest first.
using Endings = std::vector<std::pair<double, PodId>>;

IdVector<NodeId, Endings> endings_of(const Snapshot& snapshot) {
  IdVector<NodeId, Endings> endings(snapshot.nodes.size());
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    if (pod.node == kNoNode || !(pod.terminating || runs_to_an_end(pod))) continue;
    const double speed = snapshot.nodes[pod.node].speed;
    endings[pod.node].emplace_back(pod.terminating ? 0 : work_left(pod, snapshot.now, speed) / speed, id);
  }
  for (Endings& on_node : endings) std::ranges::sort(on_node);
  return endings;
}

double wait_for_room(Placement& placement, PodId pod, NodeId node, const Endings& endings) {
  double wait = 0;
  placement.begin();
  auto next = endings.begin();
  for (; !placement.passes_filters(pod, node) && next != endings.end(); ++next) {
    wait = next->first;
    placement.lift(next->second);
  }
  const bool fits = placement.passes_filters(pod, node);
  placement.rollback();
  return fits ? wait : HUGE_VAL;
}

}  // namespace

std::vector<NodeId> soonest_room(Placement& placement, std::span<const PodId> pods, std::size_t most) {
  const Cluster& cluster = placement.cluster();
  IdVector<NodeId, Endings> endings = endings_of(cluster.snapshot());
  std::vector<NodeId> nodes;
  for (const PodId pod : pods) {
    if (most == 0) break;
    NodeId& best = nodes.emplace_back(kNoNode);
    if (cluster.holds().is_held(pod)) continue;
    double least = HUGE_VAL;
    for (const NodeId node : cluster.allowed(pod).members()) {
      if (endings[node].empty() || endings[node].front().first >= least || !cluster.nominees(node).empty())
        continue;
      const double wait = wait_for_room(placement, pod, node, endings[node]);
      if (wait < least) std::tie(best, least) = std::pair(node, wait);
    }
    if (best == kNoNode) continue;
    endings[best].clear();
    --most;
  }
  return nodes;
}

}  // namespace plimsoll
