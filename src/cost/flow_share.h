// How much of a flow stays inside a node, a rack or a zone, given where the replicas at its two ends are.
// Every caller sends the same amount and every callee takes the same. With shares a(d) and b(d) of the
// replicas in area d, what stays inside d is a(d)·b(d) under random routing, and min(a(d), b(d)) under
// local routing. `same_zone` is local between zones, and random within each. The same holds for a flow of
// a workload to itself, where a replica may call itself. Under kube-proxy all of a(d) stays where b(d) > 0.
#pragma once

#include "cost/network.h"
#include "model/snapshot.h"

namespace plimsoll {

struct AreaShare {
  AreaId area{};
  double share = 0;
};

// The share of a workload's replicas in each area that has any, in order of area.
using Presence = PerTier<std::vector<AreaShare>>;

// Zero for an area that is not listed.
[[nodiscard]] double share_in(const std::vector<AreaShare>& shares, AreaId area);

// `replicas` has a node for each replica; kNoNode is left out.
[[nodiscard]] Presence presence_of(const Fabric& fabric, std::span<const NodeId> replicas);

// For each workload, when each pod is on the node that `nodes` gives it. Terminating pods are left out.
[[nodiscard]] IdVector<WorkloadId, Presence> presences_of(const Fabric& fabric, const Snapshot& snapshot,
                                                          const IdVector<PodId, NodeId>& nodes);

// From 0 to 1. A flow with no replica at one end sends nothing anywhere, so all of it counts as inside.
[[nodiscard]] PerTier<double> share_inside(const Fabric& fabric, const Presence& callers,
                                           const Presence& callees, Route route);

// What the link above each area carries, in bytes a second.
struct LinkLoads {
  struct Load {
    double leaving = 0;
    double entering = 0;
  };

  explicit LinkLoads(const Fabric& fabric);
  // A negative rate takes a flow away again.
  void add(const Fabric& fabric, const Presence& callers, const Presence& callees, Route route,
           double bytes_per_second);

  PerTier<IdVector<AreaId, Load>> areas;
};

}  // namespace plimsoll
