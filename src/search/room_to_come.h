// Chooses where to gather room for a pod that has waited too long: the node on which enough Jobs end soonest.
#pragma once

#include "search/placement.h"

namespace plimsoll {

// A node for each of these pending pods in turn, until `most` have one; kNoNode for a pod that the end of
// every Job would not help. No node is given twice, nor one that is promised to a pod already.
[[nodiscard]] std::vector<NodeId> soonest_room(Placement& placement, std::span<const PodId> pods,
                                               std::size_t most);

}  // namespace plimsoll
