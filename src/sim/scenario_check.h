// Refuses a scenario that cannot be played, before any of it is drawn.
#pragma once

#include "model/scenario.h"

namespace plimsoll {

// Throws InputError for a scenario that is too large, or whose names collide.
void check_scenario(const Scenario& scenario);

}  // namespace plimsoll
