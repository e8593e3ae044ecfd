// Words for why a pod goes to its target: the policy's own if it has any, else the weightiest that holds.
#pragma once

#include "search/peers.h"
#include "search/waves.h"

namespace plimsoll {

class MoveReasons {
 public:
  // `start` has every pod where the plan finds it. Its problem must outlive this.
  MoveReasons(const Placement& start, const Target& target, WaveStyle style);

  [[nodiscard]] std::string of(PodId pod, NodeId from, NodeId to, bool empties_node) const;

 private:
  const Problem& problem_;
  MoveReason own_;
  TrafficReasons traffic_;
  NodeSet hot_;
  NodeSet under_floor_;
};

}  // namespace plimsoll
