// Construction: finds nodes for the pods that have none.
#pragma once

#include <set>

#include "search/search.h"

namespace plimsoll {

// The pending pods that may be placed and are on no node yet: highest priority first, then largest.
[[nodiscard]] std::vector<PodId> waiting_pods(const Placement& placement);

// The same for gated pods and expected replicas, largest first.
[[nodiscard]] std::vector<PodId> waiting_reserves(const Placement& placement);
// Highest priority first; otherwise as they come.
[[nodiscard]] std::vector<PodId> by_priority(const Roster& roster, std::vector<PodId> pods);

// Calls `place` on each pod until none that is left can be placed, since one pod may be what
// another's affinity or spread waits for. A kind is not tried again in the round in which it failed.
template <class Place>
void place_in_rounds(const Roster& roster, std::vector<PodId> pods, Place place) {
  for (std::size_t before = SIZE_MAX; pods.size() < before;) {
    before = pods.size();
    std::set<KindId> failed;
    std::erase_if(pods, [&](PodId pod) {
      if (failed.contains(roster.kind_of(pod))) return false;
      if (place(pod)) return true;
      failed.insert(roster.kind_of(pod));
      return false;
    });
  }
}

// The node that a pending pod was promised, if that admits it; else kNoNode.
[[nodiscard]] NodeId nominated_node(Placement& placement, PodId pod);

// The node that a pending pod should take when nothing but the hard rules may refuse it: the one that
// bends the load line, and then plimsoll's own limits, least. kNoNode when they admit it nowhere,
// and with PlanOptions::may_refuse also when its forecast overloads every node.
[[nodiscard]] NodeId last_resort(Placement& placement, PodId pod);

// Places every pending pod that the hard rules admit somewhere, moving nothing.
void place_pending(Search& search);

// Moves running pods aside for pending pods that fit nowhere as things stand.
void make_room(Search& search, WorkBudget& budget);

// Keeps room for gated pods and expected replicas, where there is any.
void place_reserves(Search& search);

}  // namespace plimsoll
