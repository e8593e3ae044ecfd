// The terms of a layout's cost. To add one, write a class that satisfies CostTerm and is made from a Layout,
// and list it here.
#pragma once

#include <tuple>

#include "cost/disruption.h"
#include "cost/load_cost.h"
#include "cost/load_lines.h"
#include "cost/node_prices.h"
#include "cost/preferences.h"
#include "cost/traffic.h"

namespace plimsoll {

template <CostTerm... Term>
using TermList = std::tuple<Term...>;

using CostTerms = TermList<Rent, Disruption, Preferences, LoadLines, LoadCost, Traffic>;

// Upkeep is what a layout costs to run, and so what emptying a node must lower. Moves, preferences and risk
// only choose among layouts.
template <class Term>
inline constexpr bool kIsUpkeep =
    !std::same_as<Term, Disruption> && !std::same_as<Term, Preferences> && !std::same_as<Term, LoadLines>;

}  // namespace plimsoll
