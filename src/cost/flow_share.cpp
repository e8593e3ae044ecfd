#include "cost/flow_share.h"

#include <algorithm>

namespace plimsoll {

double share_in(const std::vector<AreaShare>& shares, AreaId area) {
  const auto found = std::ranges::lower_bound(shares, area, {}, &AreaShare::area);
  return found != shares.end() && found->area == area ? found->share : 0;
}

namespace {

bool sends_nothing(const Presence& callers, const Presence& callees) {
  return callers.zone.empty() || callees.zone.empty();
}

// Calls `visit(area, share)` with the share of the flow that stays inside each area that has both ends.
template <class Visit>
void for_each_meeting(const Fabric& fabric, Tier tier, const Presence& callers, const Presence& callees,
                      Route route, Visit visit) {
  const Routing routing = route.routing;
  if (route.by_kube_proxy) {
    for (const auto [node, share] : callers.node) {
      const auto near = [&, caller = node](Tier own) {
        return share_in(callees[own], fabric.around(Tier::node, caller, own));
      };
      const bool stays = routing == Routing::local && near(Tier::node) > 0;
      if (near(tier) > 0)
        visit(fabric.around(Tier::node, node, tier), stays ? share : share * near(tier) / near(Tier::zone));
    }
    return;
  }
  // The formulas are symmetric, so walk the shorter list.
  const bool fewer_callers = callers[tier].size() <= callees[tier].size();
  const Presence& few = fewer_callers ? callers : callees;
  const Presence& many = fewer_callers ? callees : callers;
  for (const auto [area, one] : few[tier]) {
    const double other = share_in(many[tier], area);
    if (other == 0) continue;
    if (routing == Routing::same_zone) {
      const AreaId zone = fabric.around(tier, area, Tier::zone);
      visit(area, one * other / std::max(share_in(few.zone, zone), share_in(many.zone, zone)));
    } else {
      visit(area, routing == Routing::local ? std::min(one, other) : one * other);
    }
  }
}

}  // namespace

Presence presence_of(const Fabric& fabric, std::span<const NodeId> replicas) {
  Presence presence;
  std::vector<AreaId> areas;
  for (const Tier tier : kTiers) {
    areas.clear();
    for (const NodeId node : replicas) {
      if (node != kNoNode) areas.push_back(fabric.area(tier, node));
    }
    std::ranges::sort(areas);
    std::vector<AreaShare>& shares = presence[tier];
    for (const AreaId area : areas) {
      if (shares.empty() || shares.back().area != area) shares.push_back({.area = area});
      ++shares.back().share;
    }
    for (AreaShare& entry : shares) entry.share /= static_cast<double>(areas.size());
  }
  return presence;
}

IdVector<WorkloadId, Presence> presences_of(const Fabric& fabric, const Snapshot& snapshot,
                                            const IdVector<PodId, NodeId>& nodes) {
  IdVector<WorkloadId, Presence> presences;
  std::vector<NodeId> replicas;
  for (const Workload& workload : snapshot.workloads) {
    replicas.clear();
    for (const PodId pod : workload.pods) {
      if (!snapshot.pods[pod].terminating) replicas.push_back(nodes[pod]);
    }
    presences.add(presence_of(fabric, replicas));
  }
  return presences;
}

PerTier<double> share_inside(const Fabric& fabric, const Presence& callers, const Presence& callees,
                             Route route) {
  if (sends_nothing(callers, callees)) return {1, 1, 1};
  PerTier<double> inside;
  for (const Tier tier : kTiers) {
    for_each_meeting(fabric, tier, callers, callees, route,
                     [&](AreaId, double share) { inside[tier] += share; });
    inside[tier] = std::min(inside[tier], 1.0);  // rounding may pass it
  }
  return inside;
}

LinkLoads::LinkLoads(const Fabric& fabric) {
  for (const Tier tier : kTiers) areas[tier].resize(fabric.count(tier));
}

void LinkLoads::add(const Fabric& fabric, const Presence& callers, const Presence& callees, Route route,
                    double bytes_per_second) {
  if (sends_nothing(callers, callees)) return;
  for (const Tier tier : kTiers) {
    IdVector<AreaId, Load>& loads = areas[tier];
    for (const auto [area, share] : callers[tier]) loads[area].leaving += share * bytes_per_second;
    for (const auto [area, share] : callees[tier]) loads[area].entering += share * bytes_per_second;
    for_each_meeting(fabric, tier, callers, callees, route, [&](AreaId area, double share) {
      loads[area].leaving -= share * bytes_per_second;
      loads[area].entering -= share * bytes_per_second;
    });
  }
}

}  // namespace plimsoll
