// Docker Swarm's spread rule: the node with the fewest pods of the same workload, and then with the fewest in
// all. It looks at neither sizes nor load.
#include <absl/container/flat_hash_map.h>

#include <algorithm>

#include "policies/baselines/baselines.h"
#include "policies/one_by_one.h"

namespace plimsoll::baselines {
namespace {

class SwarmScorer final : public Scorer {
 public:
  explicit SwarmScorer(const Cluster& cluster)
      : Scorer({.random_ties = true}),
        tasks_(cluster.node_count()),
        replicas_(cluster.snapshot().workloads.size()) {}

  void score(const Layout& layout, PodId pod, std::span<const NodeId> nodes,
             std::span<Score> scores) override {
    const Roster& roster = layout.cluster().pods();
    const auto& replicas = replicas_[roster[pod].workload];
    const auto more_than_any_node_has = static_cast<double>(roster.size());
    std::ranges::transform(nodes, scores.begin(), [&](NodeId node) {
      const auto own = replicas.find(node);
      return Score{-(own == replicas.end() ? 0 : own->second) * more_than_any_node_has - tasks_[node]};
    });
  }

  void follow(const Layout& layout, PodId id, NodeId node, Change change) override {
    const Pod& pod = layout.cluster().pods()[id];
    if (pod.terminating) return;
    tasks_[node] += sign(change);
    replicas_[pod.workload][node] += sign(change);
  }

 private:
  IdVector<NodeId, std::int32_t> tasks_;
  IdVector<WorkloadId, absl::flat_hash_map<NodeId, std::int32_t>> replicas_;
};

}  // namespace

Target swarm(const Problem& problem, const SearchLimits& limits) {
  SwarmScorer scorer(problem.cluster);
  return OneByOne(problem, scorer, limits.seed).finish();
}

}  // namespace plimsoll::baselines
