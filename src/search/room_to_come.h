// Chooses where to gather room for a pod that has waited too long: the node on which enough Jobs end soonest.
// Held room may be idle, so at most a quarter are held of the nodes that the pod could use, and of those with
// the same kinds of resources, such as a pool of GPUs. One node always can be.
#pragma once

#include "search/placement.h"

namespace plimsoll {

[[nodiscard]] inline std::size_t most_held_of(std::size_t nodes) {
  return std::max<std::size_t>(nodes / 4, 1);
}

class RoomToCome {
 public:
  // The placement must outlive it.
  explicit RoomToCome(Placement& placement);

  // Whether the pod would be allowed on the node, and fit, if that were empty.
  [[nodiscard]] bool could_use(PodId pod, NodeId node) const;
  // In seconds. Infinite when the end of every Job would not help, or the node is promised to another pod.
  [[nodiscard]] double wait_on(PodId pod, NodeId node);
  // Among the nodes that are neither held nor spared. kNoNode when each would take more than `longest`.
  [[nodiscard]] NodeId soonest(PodId pod, double longest);

  void hold(NodeId node);
  void spare(NodeId node) { spared_.insert(node); }

 private:
  struct Pool {
    std::size_t nodes = 0;
    std::size_t held = 0;
  };

  Placement& placement_;
  // Seconds from now, and the pod that ends then; soonest first.
  IdVector<NodeId, std::vector<std::pair<double, PodId>>> endings_;
  std::map<std::vector<bool>, Pool> pools_;  // by the resources that their nodes have
  IdVector<NodeId, Pool*> pool_of_;
  NodeSet held_;
  NodeSet spared_;
};

}  // namespace plimsoll
