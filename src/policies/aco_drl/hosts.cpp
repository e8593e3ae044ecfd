#include "policies/aco_drl/hosts.h"

#include "cost/load_lines.h"
#include "model/history.h"
#include "policies/aco_drl/aco_drl.h"
#include "policies/aco_drl/queues.h"

namespace plimsoll::aco {

std::optional<double> holt_forecast(std::span<const float> samples, double level_gain, double trend_gain) {
  std::optional<double> level;
  double trend = 0;
  for (const float sample : samples) {
    if (!is_known(sample)) continue;
    const double before = level.value_or(sample);
    const double after = level_gain * sample + (1 - level_gain) * (before + trend);
    trend = trend_gain * (after - before) + (1 - trend_gain) * trend;
    level = after;
  }
  if (!level) return std::nullopt;
  return std::max(*level + trend, 0.0);
}

Hosts::Hosts(const Problem& problem, Manner manner)
    : problem_(problem),
      manner_(manner),
      level_gain_(kLevel.in(problem.cluster.options())),
      trend_gain_(kTrend.in(problem.cluster.options())),
      hosts_(problem.cluster.node_count()) {
  for (const NodeId id : hosts_.ids()) {
    const Node& node = problem.cluster.snapshot().nodes[id];
    Host& host = hosts_[id];
    for (const Metric metric : kMetrics)
      host.capacity[metric] = problem.sizes.allocatable(id)[column_of(metric)] / kLevelUnit[metric];
    host.slowness = 1 / node.speed;
    host.per_work = host.slowness / static_cast<double>(std::max<std::int64_t>(host.capacity.cpu, 1));
    host.marked = manner.sleeps && std::ranges::count(node.taints, kScaleDownMark, &Taint::key) > 0;
  }
}

Task Hosts::task(const Layout& layout, PodId id, NodeId node) const {
  const Pod& pod = problem_.cluster.pods()[id];
  const bool ends = pod.duration > Seconds(0) || pod.deadline != kNoDeadline || pod.controller.kind == "Job";
  Task task{.pod = id,
            .length = length_of(pod, problem_.cluster.options()),
            .preference = ends ? manner_.of_jobs : manner_.of_services};
  const Profile* profile = predicts() ? problem_.demand.of(id, pod.workload) : nullptr;
  for (const Metric metric : kMetrics) {
    const std::optional<double> forecast =
        profile == nullptr ? std::nullopt
                           : holt_forecast((*profile)[metric].recent, level_gain_, trend_gain_);
    // Requests round down, so that those which fit never raise an alarm.
    const std::int64_t request = layout.size_on(id, node)[column_of(metric)] / kLevelUnit[metric];
    task.demand[metric] = to_level(std::round(forecast.value_or(static_cast<double>(request))));
  }
  if (node != kNoNode && node == pod.node && pod.duration > Seconds(0) && pod.started != Timestamp()) {
    // A task that has overrun is still there, so some of it is always left.
    constexpr double kLeastLeft = 0.1;
    const double elapsed = in_seconds(problem_.cluster.snapshot().now - pod.started);
    task.length =
        std::clamp(task.length - elapsed / hosts_[node].slowness, kLeastLeft * task.length, task.length);
  }
  return task;
}

void Hosts::follow(const Layout& layout, PodId pod, NodeId node, Change change) {
  const Task own = task(layout, pod, node);
  Host& host = hosts_[node];
  for (const Metric metric : kMetrics) host.demand[metric] += sign(change) * own.demand[metric];
  host.work += sign(change) * static_cast<std::int64_t>(own.work());
}

Pool Hosts::pool(const Layout& layout, NodeId node) const {
  if (layout.tenants(node) > 0) return Pool::busy;
  return hosts_[node].marked ? Pool::asleep : Pool::idle;
}

Timetable Hosts::timetable(NodeId node) const {
  const Host& host = hosts_[node];
  return {static_cast<double>(host.work) * host.per_work, host.slowness, host.per_work};
}

double Hosts::share(NodeId node, Metric metric) const {
  return static_cast<double>(hosts_[node].demand[metric]) /
         static_cast<double>(std::max<std::int64_t>(hosts_[node].capacity[metric], 1));
}

void Hosts::score(const Layout& layout, PodId pod, std::span<const NodeId> nodes, std::span<Score> scores) {
  const Task own = task(layout, pod);
  // Only where a pod may wait: a refusal would also make the spread limits give way.
  const bool may_wait = problem_.cluster.options().may_refuse;
  std::ranges::transform(nodes, scores.begin(), [&](NodeId node) -> Score {
    if (overloads(own, node)) {
      const double peak = std::max(share(node, Metric::cpu), share(node, Metric::memory));
      return {-static_cast<double>(kPools) - peak, may_wait};
    }
    return {1 / (1 + timetable(node).finish(own)) -
            static_cast<double>(rank_of(pool(layout, node), own.preference))};
  });
}

}  // namespace plimsoll::aco
