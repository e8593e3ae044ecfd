// The order in which the default policy serves pending pods, once any of them has a deadline or a duration.
// Within a priority come services, then overdue pods, then Jobs that can still meet their deadlines, and
// then the rest: least work first, but for any so long that they would end after the whole queue.
//
// Earliest deadline first would spend an overloaded cluster on the Jobs least likely to make it. So those
// Jobs are ranked by apparent tardiness cost (Vepsalainen and Morton): least work first, with a discount
// that grows exponentially with a Job's slack.
#pragma once

#include "search/placement.h"

namespace plimsoll {

// Equals keep their order, and so does a queue in which no pod is timed.
[[nodiscard]] std::vector<PodId> by_urgency(const Placement& placement, std::vector<PodId> pods);

}  // namespace plimsoll
