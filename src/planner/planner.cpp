#include "planner/planner.h"

#include <algorithm>

#include "forecast/demand_forecast.h"
#include "planner/assess.h"
#include "planner/assess_traffic.h"
#include "planner/setting.h"
#include "rules/requests.h"
#include "search/refusals.h"
#include "verify/verify.h"

namespace plimsoll {
namespace {

std::vector<ExpectedReplicas> expected_replicas(const Snapshot& snapshot, const History& history) {
  std::vector<ExpectedReplicas> expected;
  for (const WorkloadId id : history.workloads.ids()) {
    const Workload& workload = snapshot.workloads[id];
    // These do not scale with demand.
    if (workload.kind == "DaemonSet" || workload.kind == "Job" || workload.kind == "Pod") continue;
    const auto present = static_cast<std::size_t>(
        std::ranges::count_if(workload.pods, [&](PodId pod) { return !snapshot.pods[pod].terminating; }));
    const std::size_t peak = peak_replicas(history.workloads[id], history.step);
    if (peak > present) expected.push_back({id, peak - present});
  }
  return expected;
}

void report(const PlanMonitor& monitor, std::string_view stage) {
  if (monitor.progress) monitor.progress(stage);
}

std::vector<WorkloadSizing> list_sizes(const Snapshot& snapshot, const Ranges& used, const Solution& solution,
                                       const Resizing& patches) {
  std::vector<WorkloadSizing> sizes;
  for (const WorkloadId id : snapshot.workloads.ids()) {
    if (!snapshot.workloads[id].pods.empty())
      sizes.push_back({id, used[id].left_alone, solution.posed->resizing[id], patches[id]});
  }
  return sizes;
}

// Only the load lines make pooling safe, so a policy that does not heed them has one set of sizes, and one
// search.
Assessment plan_without_pooling(const Problem& problem, const History& history, const PlanMonitor& monitor) {
  const Snapshot& snapshot = problem.cluster.snapshot();
  const PlanOptions& options = problem.cluster.options();
  Ranges ranges = find_request_ranges(snapshot, history, options);
  const Resizing patches = safe_anywhere(ranges);
  report(monitor, "searching");
  const Shrinking shrinking = policy_of(options).sizer == nullptr ? Shrinking::safe : Shrinking::by_sizer;
  Solution solution = Solver(problem, monitor).solve(ranges, shrinking, 1);
  Assessment assessment = assess(solution, history, monitor);
  assessment.sizing = list_sizes(snapshot, ranges, solution, patches);
  return assessment;
}

// Requests go below their safe size only for a gain. No safe plan is expected to beat `safe_at_best`.
Solution solve_with_resizing(const Solver& solver, const Problem& problem, Ranges& ranges,
                             Standing safe_at_best) {
  Ranges raised = ranges;
  Solution solution = solver.solve(ranges, Shrinking::pooled, 0.9);
  const Standing pooled = standing_of(problem, solution);
  if (pooled < safe_at_best) return solution;
  Solution cautious = solver.solve(raised, Shrinking::safe, 1);
  if (standing_of(problem, cautious) > pooled) return solution;
  ranges = std::move(raised);
  return cautious;
}

Assessment plan_with_resizing(const Problem& problem, const History& history, const PlanMonitor& monitor) {
  if (!problem.heeds_lines || policy_of(problem.cluster.options()).sizer != nullptr)
    return plan_without_pooling(problem, history, monitor);
  const Solver solver(problem, monitor);
  const Snapshot& snapshot = problem.cluster.snapshot();
  Ranges ranges = find_request_ranges(snapshot, history, problem.cluster.options());
  if (monitor.recurs) {
    // Nobody reads a live plan's estimates, and they would take half of its time.
    Solution solution = solve_with_resizing(solver, problem, ranges, {});
    return assess(solution, history, monitor);
  }

  report(monitor, "searching with moves alone");
  const Target moves_alone = solver.search(problem, Scope::node_count, 0.2);
  report(monitor, "searching with patched requests");
  const Posed patched(problem, safe_anywhere(ranges));
  const Target patched_layout = solver.search(patched.problem, Scope::node_count, 0.35);

  report(monitor, "searching with pooled requests");
  Ranges used = ranges;
  Solution solution =
      solve_with_resizing(solver, problem, used,
                          std::min(standing_of(problem, moves_alone), standing_of(problem, patched_layout)));

  Assessment assessment = assess(solution, history, monitor);
  const bool resizes = count_of(assessment.plan.actions, ActionKind::resize) > 0;
  assessment.moves_alone = resizes ? footprint_of(problem, moves_alone) : assessment.after;
  // Without a patch, any difference would be the luck of two searches.
  const bool patches = !std::ranges::all_of(patched.resizing, &std::vector<ContainerRequests>::empty);
  assessment.patched = patches ? footprint_of(patched.problem, patched_layout) : assessment.moves_alone;
  assessment.sizing = list_sizes(snapshot, used, solution, patched.resizing);
  return assessment;
}

Assessment plan_moves(const Problem& problem, const History& history, const PlanMonitor& monitor) {
  report(monitor, "searching");
  Ranges none;
  Solution solution = Solver(problem, monitor).solve(none, Shrinking::safe, 1);
  return assess(solution, history, monitor);
}

}  // namespace

Assessment make_plan(const Snapshot& snapshot, const History& history, const PlanOptions& options,
                     const PlanMonitor& monitor) {
  report(monitor, "forecasting");
  return make_plan(snapshot, history, make_forecast(snapshot, history, options), options, monitor);
}

Assessment make_plan(const Snapshot& snapshot, const History& history, const Forecast& forecast,
                     const PlanOptions& options, const PlanMonitor& monitor) {
  report(monitor, "reading the rules");
  const Setting setting(snapshot, options, forecast.demand, expected_replicas(snapshot, history), history);
  const Problem& problem = setting.problem;
  Assessment assessment =
      options.resize ? plan_with_resizing(problem, history, monitor) : plan_moves(problem, history, monitor);
  assessment.usage.heeded = problem.heeds_lines;
  if (problem.heeds_lines) assessment.usage.backtest = forecast.backtest;
  if (!monitor.recurs) assessment.traffic = assess_traffic(snapshot, options.network, assessment.plan);

  report(monitor, "verifying");
  verify(snapshot, history, options, assessment.plan);
  return assessment;
}

PodExplanation explain_pod(const Snapshot& snapshot, const PlanOptions& options, PodId pod) {
  const Demand no_usage;
  const Setting setting(snapshot, options, no_usage);
  const Cluster& cluster = setting.cluster;
  PodExplanation explanation;
  if (cluster.holds().is_held(pod)) {
    explanation.held_because = cluster.holds().why(pod).cause;
  } else {
    Placement placement(setting.problem);
    explanation = survey(placement, pod, cluster.nodes().all(), Strictness::filters, Room::counted);
  }
  explanation.request = effective_request(*snapshot.pods[pod].spec, snapshot.pods[pod].resize_infeasible);
  return explanation;
}

std::vector<std::string> policy_names() { return known_policies(); }

}  // namespace plimsoll
