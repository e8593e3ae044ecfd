// A policy chooses where pods should be. The planner orders the way there and verifies it, so no policy
// can break a promise. To add one, write its file and list it in policy.cpp.
#pragma once

#include <functional>
#include <span>

#include "model/random.h"
#include "search/waves.h"

namespace plimsoll {

struct History;

enum class Scope : std::uint8_t {
  full,
  node_count,  // only the nodes that the answer uses will be looked at
  urgent,      // place pending pods, drain and relieve, but do not consolidate
};

struct SearchLimits {
  Scope scope = Scope::full;
  Seed seed{1};
  // The share of this search's time that has passed. When empty, work budgets end the search.
  std::function<double()> time_spent;
  bool recurs = false;  // see PlanMonitor
  // In a batch of the live loop, how many pods its earlier batches have placed freely.
  std::optional<std::size_t> placed_before;
};

// What a policy reads from each Series besides its levels.
struct OutlookNeed {
  std::string_view model;  // that fills `ahead`, unless the options name another
  std::size_t recent_steps = 0;
  std::size_t steps_ahead = 0;
};

// One resource's history, of a container or of a whole pod.
struct UsageToSize {
  std::span<const float> samples;  // cores or bytes, with gaps
  Metric metric = Metric::cpu;
  Seconds step{0};
  std::size_t containers = 1;  // of the pod, when the samples are of one of them
  double busiest = 1;          // the most that a replica's CPU is of the samples
};

// A number that --policy-option may set.
struct Knob {
  std::string_view name;
  double usual = 0;
  double least = 0;
  double most = 0;
  bool whole = false;  // a count, or from 0 to 1 a switch

  [[nodiscard]] double in(const PlanOptions& options) const {
    const auto given = options.knobs.find(name);
    return given == options.knobs.end() ? usual : given->second;
  }
};

struct Policy {
  std::string_view name;
  Target (*choose)(const Problem& problem, const SearchLimits& limits) = nullptr;
  OutlookNeed outlook;
  // False for a policy with its own view of load. plimsoll's forecast and headroom then have no say in its
  // placing, its waves or the live loop's checks, and no room is kept for replicas that may return.
  bool heeds_lines = true;
  // With --resize, the request that it wants, in the samples' unit. The planner keeps that within the
  // promises. Without a sizer, a policy that does not heed the lines gets sizes that need no pooling.
  double (*sizer)(const UsageToSize& usage) = nullptr;
  std::span<const Knob> knobs;
  WaveStyle waves;
  // Trains what goes into Demand::learned. A loop keeps that with its other lessons, and asks again at each
  // survey only while the answer is null.
  std::shared_ptr<const Learned> (*learn)(const Snapshot& snapshot, const History& history,
                                          const PlanOptions& options) = nullptr;
  // It lowers the cost terms. It is then given the traffic graph, and its moves must pay by those terms.
  bool follows_costs = false;
  // Unless the goal spreads load, it looks for a tight fit, so the fullest nodes with room will do for it.
  bool packs_tightly = false;
  // It orders pods by their deadlines and durations, and ages those that wait.
  bool orders_by_time = false;
  // It goes by how many pods each node has, so the live loop may not add any up.
  bool counts_pods = false;
};

// Null for an unknown name.
[[nodiscard]] const Policy* find_policy(std::string_view name);
// Throws InputError for an unknown name.
[[nodiscard]] const Policy& policy_of(const PlanOptions& options);
[[nodiscard]] std::vector<std::string> known_policies();

Target default_policy(const Problem& problem, const SearchLimits& limits);

inline constexpr Policy kDefaultPolicy{.name = kDefaultPolicyName,
                                       .choose = default_policy,
                                       .follows_costs = true,
                                       .packs_tightly = true,
                                       .orders_by_time = true};

}  // namespace plimsoll
