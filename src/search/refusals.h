// Why nodes refuse a pod, counted by reason, as kube-scheduler reports it.
#pragma once

#include "model/assessment.h"
#include "search/placement.h"

namespace plimsoll {

// Asks each of `nodes` other than the pod's own. Fills in who admits it, and the refusals.
[[nodiscard]] PodExplanation survey(Placement& placement, PodId pod, const NodeSet& nodes,
                                    Strictness strictness, Room room);

// "3 insufficient cpu, 2 cordoned".
[[nodiscard]] std::string describe(const std::vector<RefusalCount>& refusals);

// The pending pods that are still on no node, each with its reason.
[[nodiscard]] std::vector<UnplacedPod> unplaced_pods(Placement& placement);

}  // namespace plimsoll
