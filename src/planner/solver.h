// Runs a policy and orders its answer, until what comes out is a schedule that can be carried out.
#pragma once

#include "planner/planner.h"
#include "planner/sizing.h"
#include "policies/policy.h"
#include "search/waves.h"

namespace plimsoll {

// Requests, and the problem that is posed with them. It points at itself, so it stays where it is made.
struct Posed {
  Posed(const Problem& base, Resizing requests)
      : resizing(std::move(requests)), sizes(base.cluster, resizing), problem(base.with(sizes)) {}
  Posed(const Posed&) = delete;
  Posed& operator=(const Posed&) = delete;
  ~Posed() = default;

  Resizing resizing;
  Sizes sizes;
  Problem problem;
};

struct Solution {
  std::unique_ptr<Posed> posed;
  Schedule schedule;
  // Only with --survive.
  std::shared_ptr<const SurvivalFindings> survival;
  Cost spare_rent = 0;  // of the empty nodes that it keeps
};

// How good a layout is; less is better.
struct Standing {
  std::size_t undrained = 0;
  std::size_t pending = 0;
  Cost rent = 0;  // with the price of the bytes

  auto operator<=>(const Standing&) const = default;
};
[[nodiscard]] Standing standing_of(const Problem& problem, const Target& layout);
[[nodiscard]] Standing standing_of(const Problem& problem, const Solution& solution);
// The same with all that the goal prices, for choosing between two ways to one goal.
[[nodiscard]] Standing full_standing_of(const Problem& problem, const Target& layout);

[[nodiscard]] NodeSet nodes_in_use(const Cluster& cluster, const Target& layout);

// Where some pods could not reach the target, takes back the moves that were for their sake.
[[nodiscard]] Schedule schedule_what_is_reachable(const Problem& problem, const Target& target);

enum class Shrinking : std::uint8_t { safe, pooled, by_sizer };

class Solver {
 public:
  Solver(const Problem& base, const PlanMonitor& monitor);

  // Each call may use the allowed time up to the share `until`.
  [[nodiscard]] Target search(const Problem& problem, Scope scope, double until) const;
  // Workloads whose resize turns out to have no room are struck from `ranges`, with the reason.
  [[nodiscard]] Solution solve(Ranges& ranges, Shrinking shrinking, double until) const;

 private:
  [[nodiscard]] Solution attempt(const Problem& base, const Ranges& ranges, Shrinking shrinking,
                                 double until) const;

  const Problem& base_;
  const PlanMonitor& monitor_;
  const Policy& policy_;
};

}  // namespace plimsoll
