// What the two policies that search take for one batch of the live loop, compiled, placed and verified, at
// their usual search sizes and beside kube-scheduler's rule.
#include <benchmark/benchmark.h>

#include "planner/batch.h"
#include "policies/policy.h"
#include "testing/cluster_builder.h"

namespace plimsoll {
namespace {

constexpr std::int64_t kPendingForEachNode = 2;
constexpr std::int64_t kReplicasOfService = 5;

std::string zone_of(std::int64_t node, std::int64_t nodes) {
  return "zone-" + std::to_string(3 * node / nodes);
}

// Nodes of 16 cores in three zones, of which nine in ten are already up to half full.
void add_nodes(ClusterBuilder& builder, std::int64_t nodes, Random& random) {
  for (std::int64_t number = 0; number < nodes; ++number) {
    Node& node = builder.node("node-" + std::to_string(100'000 + number), 16'000, 64 * 1024);
    node.labels[kZoneLabel] = zone_of(number, nodes);
    node.speed = 0.5 + random.unit();
    const auto cores = static_cast<std::int64_t>(1 + random.below(8));
    if (number % 10 != 0) builder.pod("on-" + node.name, 1000 * cores, 4096 * cores, node.name);
  }
}

// Half are replicas of services, of which every fifth keeps them on separate nodes. The others are Jobs with
// deadlines. Each workload has a size of its own.
void add_pending(ClusterBuilder& builder, std::int64_t pods, Random& random) {
  const auto draw = [&](std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random.below(static_cast<std::size_t>(most - least)));
  };
  for (std::int64_t service = 0; service < pods / (2 * kReplicasOfService); ++service) {
    const std::string name = "service-" + std::to_string(service);
    const std::int64_t millicores = draw(100, 4000);
    const std::int64_t mebibytes = draw(128, 16 * 1024);
    for (std::int64_t replica = 0; replica < kReplicasOfService; ++replica) {
      PodDraft& draft = builder.pod(name, millicores, mebibytes);
      if (service % 5 == 0) draft.spec.anti_affinity = {app_term(name, kHostnameLabel)};
    }
    for (std::int64_t number = 0; number < kReplicasOfService; ++number) {
      const std::string job = name + "-job-" + std::to_string(number);
      const std::int64_t job_millicores = draw(100, 4000);
      Pod& pod = builder.pod(job, job_millicores, draw(128, 16 * 1024)).pod;
      const Seconds work(draw(60, 3600));
      pod.controller = {"Job", job};
      pod.aims = std::make_shared<const Aims>(Aims{.due_after = work * draw(2, 6), .duration = work});
    }
  }
}

void paper_policy(benchmark::State& state, const char* policy,
                  const decltype(PlanOptions::knobs)& knobs = {}) {
  if (find_policy(policy) == nullptr) return state.SkipWithError("there is no such policy");
  const std::int64_t pending = state.range(0);
  ClusterBuilder builder;
  Random random(Seed{1});
  add_nodes(builder, pending / kPendingForEachNode, random);
  add_pending(builder, pending, random);
  const Snapshot snapshot = builder.build();
  const PlanOptions options{.policy = policy, .knobs = knobs};

  std::set<NodeId> used;
  while (state.KeepRunning()) {
    const Plan plan = plan_batch(snapshot, {}, options);
    if (!plan.unplaced.empty()) return state.SkipWithError("a pod was not placed");
    for (const Action& action : plan.actions) used.insert(action.to);
  }
  state.counters["nodes_used"] = static_cast<double>(used.size());
}

void at_both_sizes(benchmark::internal::Benchmark* runs) {
  runs->ArgName("pods")->Arg(1000)->Arg(10'000)->MeasureProcessCPUTime()->UseRealTime();
  runs->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(paper_policy, whale, "whale")->Apply(at_both_sizes);
BENCHMARK_CAPTURE(paper_policy, dwocp, "whale", {{"hybrid", 0}, {"proposed", 0}})->Apply(at_both_sizes);
BENCHMARK_CAPTURE(paper_policy, aco_drl, "aco-drl")->Apply(at_both_sizes);
BENCHMARK_CAPTURE(paper_policy, least_allocated, "least-allocated")->Apply(at_both_sizes);

}  // namespace
}  // namespace plimsoll
