// Every rule whose answer depends on where other pods are.
#pragma once

#include <span>

#include "rules/rule.h"

namespace plimsoll {

// Returns its rule with no pod on any node.
using RuleFactory = std::unique_ptr<Rule>(Cluster& cluster);

// In the order that refusals are reported.
[[nodiscard]] std::span<RuleFactory* const> rule_factories();

}  // namespace plimsoll
