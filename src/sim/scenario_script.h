// Draws a script from a scenario. Each group has numbers of its own, so adding one leaves the rest as they
// were.
#pragma once

#include "model/scenario.h"
#include "sim/script.h"

namespace plimsoll {

[[nodiscard]] Script scenario_script(const Scenario& scenario, Seed seed);

// What policies are told of the nodes' prices.
[[nodiscard]] PriceList scenario_prices(const Scenario& scenario);

}  // namespace plimsoll
