// What a layout costs, term by term, in one integer unit. To add a term, write a class that
// satisfies CostTerm, and list it in search/cost_terms.h.
#pragma once

#include "rules/layout.h"

namespace plimsoll {

using Cost = std::int64_t;

// The exchange rates between the terms.
inline constexpr Cost kMoveCost = 1'000;
inline constexpr Cost kAverageNodeCost = 1'000 * kMoveCost;
inline constexpr Cost kPreferencePointCost = 4;  // so a weight of 100 is worth less than a move

// `pod` goes from `from` to `to`, and `partner`, if there is one, the other way.
// `from` is kNoNode for a pod that is on no node, and such a pod has no partner.
struct Exchange {
  PodId pod{};
  NodeId from = kNoNode;
  NodeId to = kNoNode;
  PodId partner = kNoPod;
};

// delta() prices an exchange without making it. apply() follows a change that the layout has just made.
// recompute() starts from nothing, and always equals total().
template <class Term>
concept CostTerm = requires(Term term, const Term& fixed, const Layout& layout, Exchange exchange) {
  { fixed.delta(layout, exchange) } -> std::same_as<Cost>;
  term.apply(layout, PodId{}, NodeId{}, Change::arrives);
  { fixed.total() } -> std::same_as<Cost>;
  { fixed.recompute(layout) } -> std::same_as<Cost>;
};

}  // namespace plimsoll
