// What the policy knows of each node: its pool, its forecast demand and overload alarm, and its backlog of
// work. Demand and backlog are plain sums over pods, so a stand-in for many pods counts as they would.
// As a Scorer it is the plain choice, for the pods that no search places.
#pragma once

#include "policies/one_by_one.h"

namespace plimsoll::aco {

// The cluster-autoscaler's mark on a node that it means to remove.
inline constexpr std::string_view kScaleDownMark = "DeletionCandidateOfClusterAutoscaler";

enum class Pool : std::uint8_t { idle, busy, asleep };
inline constexpr std::size_t kPools = 3;

enum class Preference : std::uint8_t { idle_first, busy_first, none };

// 0 for the pool that is tried first.
[[nodiscard]] constexpr std::size_t rank_of(Pool pool, Preference preference) {
  if (preference == Preference::none) return 0;
  return preference == Preference::busy_first && pool != Pool::asleep ? 1 - index(pool) : index(pool);
}

// Holt's forecast for the step after the samples, never negative. Gaps are skipped; empty when all are gaps.
[[nodiscard]] std::optional<double> holt_forecast(std::span<const float> samples, double level_gain,
                                                  double trend_gain);

using Levels = PerMetric<std::int64_t>;  // millicores and mebibytes

struct Task {
  PodId pod{};
  Levels demand{};
  double length = 0;  // seconds on a node of speed 1
  Preference preference = Preference::none;

  // In millicore-seconds.
  [[nodiscard]] double work() const { return length * static_cast<double>(demand.cpu); }
};

// When a node could finish a task: after the work that it holds, spread over all of its CPU.
struct Timetable {
  double ready = 0;     // seconds from now
  double slowness = 1;  // seconds for each second of a task's length
  double per_work = 0;  // seconds for each millicore-second

  [[nodiscard]] double finish(const Task& task) const { return ready + task.length * slowness; }
};

class Hosts final : public Scorer {
 public:
  struct Manner {
    Preference of_jobs = Preference::none;
    Preference of_services = Preference::none;
    bool predicts = false;  // else demand is the requests, and no alarm is raised
    bool sleeps = false;    // else no node is in the pool `asleep`
  };

  // Every node starts empty. The problem must outlive it.
  Hosts(const Problem& problem, Manner manner);

  void score(const Layout& layout, PodId pod, std::span<const NodeId> nodes,
             std::span<Score> scores) override;
  void follow(const Layout& layout, PodId pod, NodeId node, Change change) override;

  // `node` is where the pod is, or kNoNode for one that is to be placed.
  [[nodiscard]] Task task(const Layout& layout, PodId pod, NodeId node = kNoNode) const;
  [[nodiscard]] Pool pool(const Layout& layout, NodeId node) const;
  [[nodiscard]] Timetable timetable(NodeId node) const;
  [[nodiscard]] double share(NodeId node, Metric metric) const;
  // Eq. 3 over CPU and memory, as a mean.
  [[nodiscard]] double utilisation(NodeId node) const {
    return (share(node, Metric::cpu) + share(node, Metric::memory)) / 2;
  }

  [[nodiscard]] bool predicts() const { return manner_.predicts; }
  // Capacity less forecast demand. Below zero is the alarm of Eqs. 11 to 16.
  [[nodiscard]] std::int64_t spare(NodeId node, Metric metric) const {
    return hosts_[node].capacity[metric] - hosts_[node].demand[metric];
  }
  [[nodiscard]] bool alarmed(NodeId node) const {
    return predicts() && (spare(node, Metric::cpu) < 0 || spare(node, Metric::memory) < 0);
  }
  [[nodiscard]] bool overloads(const Task& task, NodeId node) const {
    return predicts() &&
           (task.demand.cpu > spare(node, Metric::cpu) || task.demand.memory > spare(node, Metric::memory));
  }

 private:
  struct Host {
    Levels capacity{};
    Levels demand{};
    std::int64_t work = 0;
    double slowness = 1;
    double per_work = 0;
    bool marked = false;
  };

  const Problem& problem_;
  Manner manner_;
  double level_gain_;
  double trend_gain_;
  IdVector<NodeId, Host> hosts_;
};

}  // namespace plimsoll::aco
