// The allocation manager: moves pods off the nodes whose forecast demand exceeds their capacity. It takes the
// pod with the least memory that clears the alarm, or else the one that adds most to it, and repeats.
#pragma once

#include "policies/aco_drl/hosts.h"

namespace plimsoll::aco {

// One pass over the alarms. Returns whether it moved anything, which may have made room for more.
bool answer_alarms(OneByOne& frame, const Hosts& hosts);

}  // namespace plimsoll::aco
