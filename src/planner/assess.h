// Measures a solution: what it saves, and how the history would have fared on it.
#pragma once

#include "planner/solver.h"

namespace plimsoll {

// Where the pods are now.
[[nodiscard]] Target homes(const Cluster& cluster);

// Takes the schedule's actions and unplaced pods, and counts the nodes.
[[nodiscard]] Plan plan_of(const Cluster& cluster, Schedule& schedule);

// The nodes that the layout uses, those that may not be removed even when empty, and those that --survive
// needs.
[[nodiscard]] Footprint footprint_of(const Problem& problem, const Target& layout,
                                     Resizes resizes = Resizes::done);

// Everything in an assessment that depends on the one solution alone.
[[nodiscard]] Assessment assess(Solution& solution, const History& history, const PlanMonitor& monitor);

}  // namespace plimsoll
