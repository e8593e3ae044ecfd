#include "policies/aco_drl/queues.h"

#include <cmath>

#include "model/ordering.h"
#include "policies/aco_drl/aco_drl.h"

namespace plimsoll::aco {
namespace {

enum class Queue : std::uint8_t { promoted, short_deadline, long_deadline, no_deadline };

}  // namespace

double length_of(const Pod& pod, const PlanOptions& options) {
  // Over 30 years, and little enough for a node's work to fit in 64 bits.
  constexpr double kLongest = 1e9;
  return pod.duration > Seconds(0) ? std::min(in_seconds(pod.duration), kLongest) : kLength.in(options);
}

double median_of(std::vector<double> deadlines) {
  std::ranges::sort(deadlines);
  return (deadlines[(deadlines.size() - 1) / 2] + deadlines[deadlines.size() / 2]) / 2;
}

Urgency urgency_of(double length, double time_left) {
  const double spare = time_left - length;
  return {length, 1 + std::max(0.0, -spare), length, 1 + std::max(0.0, spare)};
}

std::vector<double> weights_of(std::span<const Urgency> tasks) {
  Urgency sums;
  for (const auto& [length, tardiness, makespan, slack] : tasks) {
    sums.tardiness += length * tardiness * tardiness;
    sums.makespan += length * makespan * makespan;
    sums.slack += length * slack * slack;
  }
  const double divisor = std::sqrt(sums.makespan * sums.tardiness * sums.slack);
  std::vector<double> weights;
  weights.reserve(tasks.size());
  for (const auto& [length, tardiness, makespan, slack] : tasks)
    weights.push_back(length * tardiness * makespan * slack / divisor);
  return weights;
}

std::vector<PodId> by_arrival(const Cluster& cluster, std::vector<PodId> pods) {
  stable_sort_by(pods, std::less(), [&](PodId pod) { return cluster.pods()[pod].created; });
  return pods;
}

std::vector<PodId> by_queues(const Cluster& cluster, std::vector<PodId> pods) {
  const Roster& roster = cluster.pods();
  const Timestamp now = cluster.snapshot().now;
  std::vector<PodId> dated;
  std::vector<double> times_left;
  std::vector<Urgency> urgencies;
  for (const PodId pod : pods) {
    if (roster[pod].deadline == kNoDeadline) continue;
    dated.push_back(pod);
    times_left.push_back(in_seconds(roster[pod].deadline - now));
    urgencies.push_back(urgency_of(length_of(roster[pod], cluster.options()), times_left.back()));
  }
  if (dated.empty()) return by_arrival(cluster, std::move(pods));

  using Place = std::pair<Queue, double>;
  IdVector<PodId, Place> places(roster.size(), {Queue::no_deadline, 0});
  const double median = median_of(times_left);
  const std::vector<double> weights = weights_of(urgencies);
  for (std::size_t at = 0; at < dated.size(); ++at)
    places[dated[at]] = {times_left[at] < median ? Queue::short_deadline : Queue::long_deadline, weights[at]};

  const double patience = kPromoteAfter.in(cluster.options());
  // The paper's in-order walk of a search tree is a stable sort.
  stable_sort_by(pods, std::less(), [&](PodId pod) {
    const Timestamp created = roster[pod].created;
    const bool promoted = created != Timestamp() && in_seconds(now - created) >= patience;
    return std::pair(promoted ? Place(Queue::promoted, 0) : places[pod], created);
  });
  return pods;
}

}  // namespace plimsoll::aco
