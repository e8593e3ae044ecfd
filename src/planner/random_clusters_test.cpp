#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <numeric>

#include "cost/traffic_testing.h"
#include "planner/planner.h"
#include "policies/policy.h"
#include "testing/carried_out.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace {

// The default policy has far more ways to go wrong than the others, so it gets more seeds.
class RandomClusters : public testing::TestWithParam<std::string> {
 protected:
  template <class Property>
  static void for_each_cluster(std::uint64_t seeds, Property property) {
    for_each_seed(GetParam() == "default" ? seeds : seeds / 10, [&](Seed seed) {
      RandomCluster cluster = random_cluster(seed);
      cluster.options.policy = GetParam();
      // Annealing takes far longer than the rest of a plan, so only some clusters have flows.
      const std::size_t turn = index(seed) % 16;
      if (turn == 1 || turn == 3 || turn == 7) add_random_traffic(cluster, seed);
      if (turn == 1) cluster.options.goal = Goal::traffic;
      if (turn == 6 || turn == 7) cluster.options.goal = turn == 6 ? Goal::balance : Goal::energy;
      // Training a network, or trees for every horizon, for each cluster would take most of the time.
      if (!find_policy(GetParam())->outlook.model.empty()) cluster.options.model = "last";
      if (find_policy(GetParam())->learn != nullptr) cluster.options.knobs["omega"] = 1;
      property(cluster);
    });
  }
};

INSTANTIATE_TEST_SUITE_P(EveryPolicy, RandomClusters, testing::ValuesIn(policy_names()),
                         [](const testing::TestParamInfo<std::string>& policy) {
                           std::string name = policy.param;
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

Assessment plan(const RandomCluster& cluster) {
  return make_plan(cluster.snapshot, cluster.history, cluster.options);
}

std::size_t count(const Plan& plan, ActionKind kind) { return count_of(plan.actions, kind); }

// The zones' counts of pods, squared and summed, which falls as they even out.
std::size_t unevenness(const Snapshot& snapshot) {
  const Fabric fabric({}, snapshot.nodes);
  IdVector<AreaId, std::size_t> counts(fabric.count(Tier::zone));
  for (const Pod& pod : snapshot.pods) {
    if (pod.node != kNoNode && !pod.terminating && !pod.belongs_to_node())
      ++counts[fabric.area(Tier::zone, pod.node)];
  }
  return std::inner_product(counts.begin(), counts.end(), counts.begin(), std::size_t{0});
}

// Whether the plan lowers the bytes that cross some tier.
bool saves_bytes(const RandomCluster& cluster, const Plan& plan) {
  const PerTier<double> before = bytes_crossing(cluster.snapshot, cluster.options.network);
  const PerTier<double> after = bytes_crossing(carried_out(cluster.snapshot, plan), cluster.options.network);
  return std::ranges::any_of(kTiers, [&](Tier tier) { return after[tier] < before[tier] * (1 - 1e-9); });
}

// make_plan throws when the verifier refuses its plan.
TEST_P(RandomClusters, EveryPlanPassesTheVerifier) {
  std::size_t moves = 0;
  std::size_t resizes = 0;
  std::size_t placements = 0;
  for_each_cluster(150, [&](const RandomCluster& cluster) {
    const Assessment assessment = plan(cluster);
    EXPECT_LE(assessment.fewest_nodes, assessment.after.nodes);
    EXPECT_LE(assessment.lowest_hourly_price, assessment.after.hourly_price + 1e-9);
    moves += count(assessment.plan, ActionKind::move);
    resizes += count(assessment.plan, ActionKind::resize);
    placements += count(assessment.plan, ActionKind::place);
  });
  EXPECT_GT(moves, 0U);
  EXPECT_GT(resizes, 0U);
  EXPECT_GT(placements, 0U);
}

TEST_P(RandomClusters, PlanningAgainMovesNothingWithoutAGain) {
  for_each_cluster(80, [](RandomCluster& cluster) {
    // What these two gain is held to in load_goals_test.cpp.
    if (cluster.options.goal == Goal::energy || cluster.options.goal == Goal::balance)
      cluster.options.goal = Goal::cost;
    cluster.snapshot = carried_out(cluster.snapshot, plan(cluster).plan);
    const Assessment again = plan(cluster);
    const bool gains =
        again.after.nodes < again.before.nodes || again.after.hourly_price < again.before.hourly_price ||
        count(again.plan, ActionKind::place) > 0 || count(again.plan, ActionKind::resize) > 0 ||
        again.usage.nodes_over_line_before > 0 || !cluster.options.drain.empty();
    const bool evens_zones =
        cluster.options.policy == "dascheduler" &&
        unevenness(carried_out(cluster.snapshot, again.plan)) < unevenness(cluster.snapshot);
    EXPECT_TRUE(gains || evens_zones || saves_bytes(cluster, again.plan) ||
                count(again.plan, ActionKind::move) == 0);
  });
}

TEST_P(RandomClusters, PlansThatMayRefusePodsPassTheVerifier) {
  for_each_cluster(30, [](RandomCluster& cluster) {
    cluster.options.may_refuse = true;
    std::ignore = plan(cluster);
  });
}

TEST_P(RandomClusters, ThreadCountDoesNotChangeThePlan) {
  const tbb::global_control allow_more_than_the_cores(tbb::global_control::max_allowed_parallelism, 8);
  for_each_cluster(20, [](const RandomCluster& cluster) {
    const auto plan_on = [&](int threads) {
      return tbb::task_arena(threads).execute([&] { return plan(cluster).plan.actions; });
    };
    EXPECT_TRUE(plan_on(1) == plan_on(8));
  });
}

}  // namespace
}  // namespace plimsoll
