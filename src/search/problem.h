// Everything that a policy is given, and what it answers with.
#pragma once

#include "cost/node_prices.h"
#include "cost/preferences.h"
#include "model/demand.h"

namespace plimsoll {

class TrafficGraph;

struct Problem {
  const Cluster& cluster;
  const Sizes& sizes;
  const Demand& demand;
  const NodePrices& prices;
  const Preferences& preferences;
  // Of the nodes named by --drain, those still worth trying.
  std::vector<NodeId> drain;
  // What the load lines add up. For a policy that does not heed them it is the history's memory alone, and
  // binds only moves, as every plan promises.
  const Demand& lines = demand;
  bool heeds_lines = true;
  // Null unless bytes cost something under the goal, and the policy follows the costs.
  const TrafficGraph* traffic = nullptr;
  // When `sizes` has nodes shrunk by a floor on elasticity, the problem with whole ones, for pending pods.
  const Problem* whole = nullptr;

  // The nodes are only some of the cluster's, so one that oversteps a limit may have its better elsewhere.
  bool is_shortlist = false;

  [[nodiscard]] Problem with(const Sizes& other) const {
    return {cluster, other,       demand,  prices,  preferences, drain,
            lines,   heeds_lines, traffic, nullptr, is_shortlist};
  }

  [[nodiscard]] bool draining() const { return !cluster.options().drain.empty(); }
};

// Where each pod should end up; kNoNode for one that stays pending.
using Target = IdVector<PodId, NodeId>;

}  // namespace plimsoll
