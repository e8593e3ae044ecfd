// For tests: the bytes a second that leave a node, a rack and a zone, by the plain formulas.
#pragma once

#include "cost/flow_share.h"

namespace plimsoll {

// When each pod is on the node that `nodes` gives it.
[[nodiscard]] inline PerTier<double> bytes_crossing(const Snapshot& snapshot, const NetworkOptions& network,
                                                    const IdVector<PodId, NodeId>& nodes) {
  const Fabric fabric(network, snapshot.nodes);
  const IdVector<WorkloadId, Presence> presences = presences_of(fabric, snapshot, nodes);
  PerTier<double> crossing;
  for (const Flow& flow : snapshot.flows) {
    const PerTier<double> inside = share_inside(fabric, presences[flow.source], presences[flow.destination],
                                                route_of(flow, network.routing));
    for (const Tier tier : kTiers) crossing[tier] += flow.bytes_per_second * (1 - inside[tier]);
  }
  return crossing;
}

// When each is where the snapshot has it.
[[nodiscard]] inline PerTier<double> bytes_crossing(const Snapshot& snapshot, const NetworkOptions& network) {
  IdVector<PodId, NodeId> nodes;
  for (const Pod& pod : snapshot.pods) nodes.push_back(pod.node);
  return bytes_crossing(snapshot, network, nodes);
}

}  // namespace plimsoll
