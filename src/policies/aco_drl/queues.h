// The order of dispatch: tasks are split at the median deadline, and each half is ordered by its weights.
// Priority still comes first, tasks that have waited long come next, and those without a deadline last.
#pragma once

#include <span>

#include "rules/cluster.h"

namespace plimsoll::aco {

// In seconds, on a node of speed 1. A pod that has no duration gets the nominal length.
[[nodiscard]] double length_of(const Pod& pod, const PlanOptions& options);

// The mean of the middle pair for an even count. There must be at least one.
[[nodiscard]] double median_of(std::vector<double> deadlines);

struct Urgency {
  double length = 0;
  double tardiness = 0;
  double makespan = 0;
  double slack = 0;
};

// Tardiness and slack start at 1, so that their product never vanishes.
[[nodiscard]] Urgency urgency_of(double length, double time_left);
// Each task's term of Eq. 2, which prints only their sum.
[[nodiscard]] std::vector<double> weights_of(std::span<const Urgency> tasks);

// Both keep the order among equals.
[[nodiscard]] std::vector<PodId> by_arrival(const Cluster& cluster, std::vector<PodId> pods);
[[nodiscard]] std::vector<PodId> by_queues(const Cluster& cluster, std::vector<PodId> pods);

}  // namespace plimsoll::aco
