// The machines of a scenario, with their outages and the network between them.
#pragma once

#include "model/scenario.h"
#include "sim/script.h"

namespace plimsoll {

// Set the script's seed and duration first.
void add_fleet(const Scenario& scenario, Script& script);

}  // namespace plimsoll
