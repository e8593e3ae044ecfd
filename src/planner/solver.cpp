#include "planner/solver.h"

#include <algorithm>

#include "planner/survival/spare_room.h"
#include "search/polish.h"

namespace plimsoll {
namespace {

// Gives up on the nodes to drain that the schedule disturbs without emptying. False when there is none.
bool drop_failed_drains(Problem& problem, const Schedule& schedule) {
  const NodeSet used = nodes_in_use(problem.cluster, schedule.reached);
  NodeSet disturbed = problem.cluster.nodes().none();
  for (const Action& action : schedule.actions) {
    if (action.kind == ActionKind::move) disturbed.insert(action.from);
  }
  return std::erase_if(problem.drain,
                       [&](NodeId node) { return used.contains(node) && disturbed.contains(node); }) > 0;
}

Resizing first_sizes(const Ranges& ranges, Shrinking shrinking) {
  if (shrinking == Shrinking::by_sizer) return as_sizer_wants(ranges);
  return shrinking == Shrinking::pooled ? at_floors(ranges) : without_pooling(ranges);
}

}  // namespace

Standing full_standing_of(const Problem& problem, const Target& layout) {
  Standing standing = standing_of(problem, layout);
  const Goal goal = problem.cluster.options().goal;
  if (goal != Goal::energy && goal != Goal::balance) return standing;
  Placement placement(problem);
  placement.adopt(layout);
  standing.rent = placement.upkeep();
  return standing;
}

Schedule schedule_what_is_reachable(const Problem& problem, const Target& target) {
  constexpr int kMostRetries = 2;
  const WaveStyle style = policy_of(problem.cluster.options()).waves;
  Schedule schedule = order_into_waves(problem, target, style);
  const bool complete = schedule.complete;
  for (int retry = 0; retry < kMostRetries && !schedule.complete; ++retry) {
    Search search(Placement(problem), Seed{});
    search.placement.adopt(schedule.reached);
    send_home(search);
    Schedule shorter = order_into_waves(problem, search.placement.target(), style);
    if (full_standing_of(problem, schedule.reached) < full_standing_of(problem, shorter.reached)) break;
    schedule = std::move(shorter);
  }
  schedule.complete = complete;
  return schedule;
}

NodeSet nodes_in_use(const Cluster& cluster, const Target& layout) {
  NodeSet used = cluster.nodes().none();
  for (const PodId pod : layout.ids()) {
    if (layout[pod] != kNoNode && !cluster.pods().belongs_to_node(pod)) used.insert(layout[pod]);
  }
  return used;
}

Standing standing_of(const Problem& problem, const Target& layout) {
  const Cluster& cluster = problem.cluster;
  const NodeSet used = nodes_in_use(cluster, layout);
  Standing standing;
  for (const NodeId node : used.members()) standing.rent += problem.prices.cost(node);
  if (problem.traffic != nullptr) standing.rent += problem.traffic->price(layout);
  for (const NodeId node : cluster.options().drain) standing.undrained += used.contains(node) ? 1 : 0;
  for (const PodId pod : layout.ids())
    standing.pending += layout[pod] == kNoNode && !cluster.pods().is_reserve(pod) ? 1 : 0;
  return standing;
}

Standing standing_of(const Problem& problem, const Solution& solution) {
  Standing standing = standing_of(problem, solution.schedule.reached);
  standing.rent += solution.spare_rent;
  return standing;
}

Solver::Solver(const Problem& base, const PlanMonitor& monitor)
    : base_(base), monitor_(monitor), policy_(policy_of(base.cluster.options())) {}

Target Solver::search(const Problem& problem, Scope scope, double until) const {
  SearchLimits limits{.scope = monitor_.only_relieves ? Scope::urgent : scope,
                      .seed = problem.cluster.options().seed,
                      .recurs = monitor_.recurs};
  if (monitor_.time_spent) {
    limits.time_spent = [this, until, from = monitor_.time_spent()] {
      return from >= until ? 1 : (monitor_.time_spent() - from) / (until - from);
    };
  }
  return policy_.choose(problem, limits);
}

Solution Solver::attempt(const Problem& base, const Ranges& ranges, Shrinking shrinking, double until) const {
  auto posed = std::make_unique<Posed>(base, first_sizes(ranges, shrinking));
  const Target target = search(posed->problem, Scope::full, until);
  if (shrinking == Shrinking::pooled)
    posed = std::make_unique<Posed>(base, as_room_allows(ranges, posed->problem, target));
  const Problem& problem = posed->problem;
  if (monitor_.progress) monitor_.progress("ordering the moves");
  Schedule schedule = schedule_what_is_reachable(problem, target);

  // What is left of the target may no longer be worth its moves.
  if (!schedule.complete && !problem.draining()) {
    Schedule modest = schedule_what_is_reachable(problem, search(problem, Scope::urgent, until));
    if (full_standing_of(problem, modest.reached) <= full_standing_of(problem, schedule.reached))
      schedule = std::move(modest);
  }
  Solution solution{std::move(posed), std::move(schedule)};
  if (problem.cluster.options().survive == Survive::nothing) return solution;
  if (monitor_.progress) monitor_.progress("keeping room for a loss");
  keep_room(solution, [&] {
    // Not every policy can be told to move only what it must.
    const SearchLimits limits{
        .scope = Scope::urgent, .seed = problem.cluster.options().seed, .recurs = monitor_.recurs};
    return schedule_what_is_reachable(problem, default_policy(problem, limits));
  });
  return solution;
}

Solution Solver::solve(Ranges& ranges, Shrinking shrinking, double until) const {
  // Each round strikes out at least one workload or node, and the later ones strike out more.
  constexpr int kCarefulRounds = 3;
  Problem problem = base_;
  for (int round = 1;; ++round) {
    Solution solution = attempt(problem, ranges, shrinking, until);
    const std::vector<WorkloadId>& unfinished = solution.schedule.unfinished_resizes;
    if (!drop_failed_drains(problem, solution.schedule) && unfinished.empty()) return solution;

    const auto strike = [&](WorkloadId id) { ranges[id] = {.left_alone = "a replica has no room to grow"}; };
    std::ranges::for_each(unfinished, strike);
    if (round < kCarefulRounds || unfinished.empty()) continue;
    const auto grows = [](const ContainerRange& container) {
      return std::ranges::any_of(kMetrics, [&](Metric metric) {
        return container.requests[metric].wanted > container.requests[metric].least;
      });
    };
    for (const WorkloadId id : ranges.ids()) {
      if (std::ranges::any_of(ranges[id].containers, grows)) strike(id);
    }
  }
}

}  // namespace plimsoll
