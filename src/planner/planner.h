// The one pipeline from a snapshot and its history to a verified plan:
// forecast, calibrate, size, search, order into waves, verify. It does no I/O and reads no clock.
#pragma once

#include <functional>

#include "model/assessment.h"
#include "model/history.h"
#include "model/plan_options.h"
#include "model/snapshot.h"
#include "planner/forecasting.h"

namespace plimsoll {

// The planner's view of the outside. Either callback may be empty, and may be called from any thread.
struct PlanMonitor {
  // The share of the allowed time that has passed; 1 or more ends the search. Ordering, verifying
  // and assessing come after that. Without it, a work budget ends the search, repeatably.
  std::function<double()> time_spent;
  std::function<void(std::string_view stage)> progress;
  // Another plan follows soon and goes on from this one, so its search is short.
  bool recurs = false;
  bool only_relieves = false;  // and frees no node
  bool is_late = false;  // there is no time even to search, so no loss is rehearsed unless --survive asks
  bool charts_nodes = false;  // for a page
};

// Throws BrokenPlan (verify/verify.h) rather than return a plan that fails verification.
[[nodiscard]] Assessment make_plan(const Snapshot& snapshot, const History& history,
                                   const PlanOptions& options, const PlanMonitor& monitor = {});

// The same, for a caller that has made the forecast.
[[nodiscard]] Assessment make_plan(const Snapshot& snapshot, const History& history, const Forecast& forecast,
                                   const PlanOptions& options, const PlanMonitor& monitor = {});

[[nodiscard]] PodExplanation explain_pod(const Snapshot& snapshot, const PlanOptions& options, PodId pod);

[[nodiscard]] std::vector<std::string> policy_names();

}  // namespace plimsoll
