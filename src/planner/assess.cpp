#include "planner/assess.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "planner/keepers.h"
#include "planner/load_findings.h"
#include "planner/node_charts.h"
#include "planner/survival/spare_room.h"
#include "search/supply.h"

namespace plimsoll {
namespace {

// Over the snapshot's pods only, without DaemonSet and static pods.
IdVector<NodeId, std::size_t> live_tenants(const Cluster& cluster, const Target& layout) {
  IdVector<NodeId, std::size_t> counts(cluster.node_count());
  const Roster& roster = cluster.pods();
  for (const PodId pod : roster.ids()) {
    if (layout[pod] != kNoNode && !roster.is_reserve(pod) && !roster.belongs_to_node(pod))
      ++counts[layout[pod]];
  }
  return counts;
}

std::size_t nodes_over_line(const Placement& placement) {
  std::size_t count = 0;
  for (const NodeId node : placement.cluster().node_ids()) count += placement.lines().over(node) ? 1 : 0;
  return count;
}

// How many steps of the history would have overloaded a node with these pods. Gaps count at the mean.
std::size_t steps_overloaded(const Placement& placement, const History& history, NodeId node,
                             const std::vector<PodId>& pods, Metric metric) {
  std::vector<float> used(history.steps);
  std::int64_t room = placement.lines().capacity(node, metric);
  for (const PodId pod : pods) {
    const Charge charge = placement.lines().charge(placement.layout(), pod, node, metric);
    room -= charge.flat;
    if (charge.series == nullptr) continue;
    const WorkloadHistory& past = history.workloads[charge.workload];
    const auto skew = std::ranges::find(past.skews, pod, &ReplicaSkew::pod);
    const float factor = metric == Metric::cpu && skew != past.skews.end() ? skew->cpu_factor : 1;
    const auto scale = static_cast<float>(kLevelsPerSample[metric]) * factor;
    const auto mean = static_cast<float>(charge.series->mean);
    const std::vector<float>& samples = past.usage[metric];
    for (std::size_t step = 0; step < used.size(); ++step)
      used[step] += is_known(samples[step]) ? samples[step] * scale : mean;
  }
  const double limit = static_cast<double>(room) / static_cast<double>(kLevelUnit[metric]);
  return static_cast<std::size_t>(std::ranges::count_if(used, [&](float level) { return level > limit; }));
}

void replay_history(const Placement& placement, const History& history, UsageFindings& findings) {
  const Cluster& cluster = placement.cluster();
  IdVector<NodeId, std::vector<PodId>> pods(cluster.node_count());
  for (const PodId pod : cluster.pods().ids()) {
    if (placement.node_of(pod) != kNoNode) pods[placement.node_of(pod)].push_back(pod);
  }
  std::vector<NodeId> nodes = cluster.nodes().all().members();
  std::erase_if(nodes, [&](NodeId node) { return placement.layout().tenants(node) == 0; });
  if (nodes.empty()) return;
  PerMetric<std::atomic<std::size_t>> overloaded;
  tbb::parallel_for(std::size_t{0}, nodes.size(), [&](std::size_t position) {
    for (const Metric metric : kMetrics)
      overloaded[metric] +=
          steps_overloaded(placement, history, nodes[position], pods[nodes[position]], metric);
  });
  const auto node_steps = static_cast<double>(nodes.size() * history.steps);
  findings.replayed_cpu_overload = static_cast<double>(overloaded.cpu) / node_steps;
  findings.replayed_memory_overload = static_cast<double>(overloaded.memory) / node_steps;
}

void count_pods(const Placement& placement, UsageFindings& findings) {
  const Cluster& cluster = placement.cluster();
  for (const PodId pod : cluster.pods().ids()) {
    if (index(pod) >= cluster.snapshot().pods.size()) {
      findings.reserved_replicas += placement.node_of(pod) == kNoNode ? 0 : 1;
    } else {
      ++(placement.problem().demand.of(pod, cluster.pods()[pod].workload) != nullptr
             ? findings.pods_with_usage
             : findings.pods_on_requests);
    }
  }
}

NodeOutlook outlook_of(const Placement& placement, NodeId node) {
  const auto requested = [&](Metric metric) {
    return placement.layout().sizes().allocatable(node)[column_of(metric)] -
           placement.layout().room(node)[column_of(metric)];
  };
  const auto peak = [&](Metric metric) {
    return placement.lines().active() ? placement.lines().load(node, metric).line() : requested(metric);
  };
  return {.cpu_requested = {requested(Metric::cpu)},
          .memory_requested = {requested(Metric::memory)},
          .cpu_peak = {peak(Metric::cpu)},
          .memory_peak = {peak(Metric::memory)},
          .hourly_price = placement.problem().prices.hourly(node)};
}

void give_resize_reasons(const Problem& problem, std::vector<Action>& actions) {
  for (Action& action : actions) {
    if (action.kind != ActionKind::resize) continue;
    const KindId kind = problem.cluster.pods().kind_of(action.pod);
    const Row before = problem.sizes[problem.sizes.before(kind).at_home];
    const Row after = problem.sizes[problem.sizes.after(kind).at_home];
    action.reason =
        fmt::format("requests follow usage: cpu {} -> {}, memory {} -> {}",
                    to_quantity(Millicores{before[kCpuColumn]}), to_quantity(Millicores{after[kCpuColumn]}),
                    to_quantity(Bytes{before[kMemoryColumn]}), to_quantity(Bytes{after[kMemoryColumn]}));
  }
}

Footprint footprint_with(const Problem& problem, const Target& layout, Resizes resizes,
                         const std::vector<NodeId>& spares) {
  const Cluster& cluster = problem.cluster;
  const Roster& roster = cluster.pods();
  NodeSet needed = nodes_in_use(cluster, layout);
  for (const NodeId node : spares) needed.insert(node);
  for (const NodeId node : cluster.node_ids()) {
    if (!problem.prices.stays_because(node).empty()) needed.insert(node);
  }
  Footprint footprint;
  for (const NodeId node : needed.members()) {
    ++footprint.nodes;
    footprint.hourly_price += problem.prices.hourly(node);
    footprint.cpu_allocatable += cluster.snapshot().nodes[node].allocatable.cpu;
    footprint.memory_allocatable += cluster.snapshot().nodes[node].allocatable.memory;
  }
  for (const PodId pod : roster.ids()) {
    if (layout[pod] == kNoNode || !needed.contains(layout[pod])) continue;
    const Row request = problem.sizes.on(pod, layout[pod], resizes);
    footprint.cpu_requested += {request[kCpuColumn]};
    footprint.memory_requested += {request[kMemoryColumn]};
  }
  return footprint;
}

}  // namespace

Target homes(const Cluster& cluster) {
  Target layout;
  for (const PodId pod : cluster.pods().ids()) layout.push_back(cluster.pods().home(pod));
  return layout;
}

Plan plan_of(const Cluster& cluster, Schedule& schedule) {
  const auto nodes_used = [&](const Target& layout) {
    return cluster.node_count() -
           static_cast<std::size_t>(std::ranges::count(live_tenants(cluster, layout), 0U));
  };
  return {.actions = std::move(schedule.actions),
          .unplaced = std::move(schedule.unplaced),
          .nodes_before = nodes_used(homes(cluster)),
          .nodes_after = nodes_used(schedule.reached)};
}

Footprint footprint_of(const Problem& problem, const Target& layout, Resizes resizes) {
  const bool keeps_spares = problem.cluster.options().survive != Survive::nothing;
  return footprint_with(
      problem, layout, resizes,
      keeps_spares ? find_spare_room(problem, layout, resizes).nodes.members() : std::vector<NodeId>());
}

namespace {

void add_figures(const Placement& after, const History& history, Assessment& assessment) {
  assessment.usage.nodes_over_line_after = nodes_over_line(after);
  const Supply supply(after);
  assessment.fewest_nodes = supply.fewest_nodes();
  assessment.lowest_hourly_price = supply.lowest_hourly_price();
  count_pods(after, assessment.usage);
  if (after.lines().active()) {
    assessment.usage.span = history.step * static_cast<std::int64_t>(history.steps);
    replay_history(after, history, assessment.usage);
  }
  assess_load(after, history, assessment);
}

Assessment measure(Solution& solution, const History& history, const PlanMonitor& monitor) {
  const Problem& problem = solution.posed->problem;
  const Cluster& cluster = problem.cluster;
  const Target start = homes(cluster);
  const Target& reached = solution.schedule.reached;
  const std::vector<NodeId> kept = solution.survival ? solution.survival->kept : std::vector<NodeId>();
  Assessment assessment{.plan = plan_of(cluster, solution.schedule),
                        .after = footprint_with(problem, reached, Resizes::done, kept),
                        .estimated_prices = problem.prices.estimated(),
                        .survival = solution.survival};
  give_resize_reasons(problem, assessment.plan.actions);

  // Every policy is measured against the same load lines, whether or not it heeds them.
  const Problem measured{cluster,        problem.sizes,       problem.demand,
                         problem.prices, problem.preferences, problem.drain,
                         problem.demand, problem.heeds_lines};
  Placement placement(measured);
  assessment.usage.nodes_over_line_before = nodes_over_line(placement);
  placement.adopt(reached);

  const auto before = live_tenants(cluster, start);
  const auto after = live_tenants(cluster, reached);
  for (const NodeId node : cluster.node_ids()) {
    NodeOutlook& outlook = assessment.nodes.emplace_back(outlook_of(placement, node));
    outlook.pods_before = before[node];
    outlook.pods_after = after[node];
    if (placement.layout().tenants(node) == 0 && problem.prices.stays_because(node).empty() &&
        !std::ranges::binary_search(kept, node))
      assessment.plan.freed_nodes.push_back(node);
  }
  // A live plan is read only for its actions, and for what keeps nodes.
  if (!monitor.recurs) {
    assessment.before = footprint_of(problem, start, Resizes::to_come);
    add_figures(placement, history, assessment);
  }
  if (monitor.charts_nodes) assessment.charts = std::make_shared<NodeCharts>(chart_nodes(placement, history));
  explain_kept_nodes(placement, assessment);
  return assessment;
}

}  // namespace

Assessment assess(Solution& solution, const History& history, const PlanMonitor& monitor) {
  if (solution.survival || monitor.recurs || monitor.is_late) return measure(solution, history, monitor);
  Assessment assessment;
  SpareRoom room;
  tbb::parallel_invoke([&] { assessment = measure(solution, history, monitor); },
                       [&] { room = find_spare_room(solution.posed->problem, solution.schedule.reached); });
  assessment.survival = std::make_shared<const SurvivalFindings>(std::move(room.rehearsed.findings));
  return assessment;
}

}  // namespace plimsoll
