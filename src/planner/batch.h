// The small, quick decisions of the live loop, made with the planner's own rules and sequencer.
#pragma once

#include "model/demand.h"
#include "model/plan.h"
#include "model/plan_options.h"
#include "model/snapshot.h"

namespace plimsoll {

// From a shortlist, a pod takes no node that would do only as a last resort.
enum class Choice : std::uint8_t { every_node, shortlist };

// Places the pending pods together, by the options' policy, and moves nothing. Verified; throws BrokenPlan.
// `placed_before` counts the pods of earlier batches, for a policy that takes turns.
[[nodiscard]] Plan plan_batch(const Snapshot& snapshot, const Demand& demand, PlanOptions options,
                              std::size_t placed_before = 0, Choice choice = Choice::every_node);

// Whether the options' policy looks for a tight fit, so that the fullest nodes with room will do for it.
[[nodiscard]] bool packs_tightly(const PlanOptions& options);

// Whether it orders pods by their deadlines and durations, and ages those that wait.
[[nodiscard]] bool orders_by_time(const PlanOptions& options);

// Whether it may charge a container that requests nothing, so that such pods cannot just be added up.
[[nodiscard]] bool counts_missing_requests(const PlanOptions& options);

// Whether it goes by how many pods each node has, so that none can be added up.
[[nodiscard]] bool counts_pods(const PlanOptions& options);

// Those of the moves that can start together now. Each workload may have only one. Verified; throws
// BrokenPlan.
[[nodiscard]] std::vector<Action> startable_moves(const Snapshot& snapshot, const Demand& demand,
                                                  PlanOptions options, const std::vector<Action>& wanted);

}  // namespace plimsoll
