#include "policies/whale/whale.h"

#include <gtest/gtest.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "planner/batch.h"
#include "planner/planner.h"
#include "planner/setting.h"
#include "policies/whale/feasibility.h"
#include "policies/whale/hunt.h"
#include "search/pending.h"
#include "testing/cluster_builder.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll::whale {
namespace {

using Entries = std::vector<Entry>;
using Knobs = decltype(PlanOptions::knobs);
using Counts = std::vector<int>;

TEST(WhaleMoves, GiveTheWorkedValues) {
  const Whale own{{1, 2, 3, 1}, {1, 2, 3, 1}};
  const Whale leader{{2, 2, 1, 3}, {2, 2, 1, 3}};
  const Whale stranger{{3, 1, 2, 2}, {3, 1, 2, 2}};
  const struct {
    const char* name;
    double a;
    Dice dice;
    bool printed;
    std::vector<double> raw;
    Entries wrapped;
  } rows[] = {
      {"encircling", 1, {0.8, 0.7, 0.49}, false, {0.92, 1.52, 0.04, 1.08}, {1, 2, 3, 1}},
      {"encircling as printed", 1, {0.8, 0.7}, true, {0.08, 1.64, 0.88, 1.92}, {3, 2, 1, 2}},
      {"exploring", 2, {0.9, 0.7}, false, {-2.12, 0.04, 1.68, -0.88}, {1, 3, 2, 2}},
      {"exploring begins at |A| = 1", 2, {0.25, 0.5}, false, {5, 2, 3, 3}, {2, 2, 3, 3}},
      {"half a turn", 1, {.p = 0.5, .z = 0.5}, false, {0.35128, 2, -2.29744, -0.29744}, {3, 2, 1, 3}},
      {"a quarter turn ends on the leader", 1, {.p = 0.9, .z = 0.25}, true, {2, 2, 1, 3}, {2, 2, 1, 3}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const Move move = choose_move(row.a, row.dice, {.printed = row.printed});
    const auto of = [&](Guide guide) { return guide == Guide::leader ? leader.vms : stranger.vms; };
    for (std::size_t at = 0; at < row.raw.size(); ++at)
      EXPECT_NEAR(move.from(own.vms[at], of(move.base)[at], of(move.mark)[at]), row.raw[at], 1e-5);
    Whale moved;
    swim({4, 3, 3}, move, own, leader, stranger, moved);
    EXPECT_EQ(moved.vms, row.wrapped);
    EXPECT_EQ(moved.pms, row.wrapped);
  }
  EXPECT_NEAR(choose_move(1, {.p = 0.5, .z = 0.5}, {.b = 2}).stride, -2.718282, 1e-5);
}

TEST(WhaleMoves, GrowTimid) {
  EXPECT_EQ(boldness(0, 100), 2);
  EXPECT_EQ(boldness(25, 100), 1.5);
  EXPECT_EQ(boldness(50, 100), 1);
  EXPECT_EQ(choose_move(boldness(50, 100), {}, {}).base, Guide::stranger);
  EXPECT_EQ(choose_move(boldness(51, 100), {}, {}).base, Guide::leader);
}

TEST(WhaleRepairs, WrapIntoTheRange) {
  const std::map<double, Entry> wrapped{{-3, 3},   {-1, 2},  {-0.5, 2}, {-0.49, 3}, {0, 3}, {3, 3},
                                        {3.49, 3}, {3.5, 1}, {4, 1},    {6, 3},     {7, 1}};
  for (const auto& [raw, entry] : wrapped) EXPECT_EQ(wrap(raw, 3), entry) << raw;
}

TEST(WhaleRepairs, KeepEachVmOnOnePm) {
  const Sea sea{5, 3, 3};
  Whale whale{{1, 2, 1, 3, kWaits}, {2, 1, 3, 1, 3}};
  make_consistent(sea, whale);
  EXPECT_EQ(whale.pms, (Entries{2, 1, 2, 1, 3}));
  EXPECT_EQ(fitness_of(sea, whale), (Fitness{.waiting = 1, .vms = 3, .pms = 2}));
  EXPECT_EQ(fitness_of({5, 3}, {whale.vms}), (Fitness{.waiting = 1, .vms = 3, .pms = 3}));
}

TEST(WhaleFitness, ChoosesTheLeader) {
  const struct {
    const char* name;
    std::vector<Fitness> population;
    std::size_t incumbent, compact, spread;
  } rows[] = {
      {"the worked population", {{0, 3, 1}, {0, 2, 2}, {0, 3, 3}}, 1, 0, 2},
      {"fewest waiting comes first for both", {{1, 1, 1}, {0, 2, 2}, {1, 3, 3}}, 0, 1, 1},
      {"a tie keeps the incumbent", {{0, 2, 2}, {0, 2, 2}}, 1, 1, 1},
      {"and else goes to the first", {{0, 2, 2}, {0, 2, 2}, {1, 2, 2}}, 2, 0, 0},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    EXPECT_EQ(fittest(row.population, Taste::compact, row.incumbent), row.compact);
    EXPECT_EQ(fittest(row.population, Taste::spread, row.incumbent), row.spread);
  }
}

TEST(WhaleHunt, ImprovesBothRowsAndSpreadsUnderTheProposedLeader) {
  const Sea sea{.containers = 20, .vms = 10, .pms = 6};
  std::array<int, 3> totals{};
  for_each_seed(5, [&](Seed seed) {
    const auto used = [&](Taste leader, std::size_t iterations) {
      const Whale best = best_whale({sea, leader, {}, 10, iterations, seed}, [](std::span<Entry>) {});
      Whale again = best;
      make_consistent(sea, again);
      EXPECT_EQ(again.pms, best.pms);
      EXPECT_LE(std::ranges::max(best.pms), sea.pms);
      return fitness_of(sea, best).vms + fitness_of(sea, best).pms;
    };
    totals[0] += used(Taste::compact, 30);
    totals[1] += used(Taste::compact, 0);
    totals[2] += used(Taste::spread, 30);
  });
  EXPECT_LT(totals[0], totals[1]);
  EXPECT_LT(totals[1], totals[2]);
}

TEST(WhaleHunt, StopsWhenTimeIsUp) {
  int repairs = 0;
  const Hunt hunt{
      .sea = {4, 3}, .whales = 5, .iterations = 100, .time_spent = [&] { return repairs / 13.0; }};
  std::ignore = best_whale(hunt, [&](std::span<Entry>) { ++repairs; });
  EXPECT_EQ(repairs, 5 + 4 + 4) << "the leader never moves";
}

// Without rules that relent, the repair must agree with asking the layout about one node after another.
TEST(WhaleFeasibility, TakesTheNextNodeThatPassesTheFilters) {
  std::size_t sent_on = 0;
  for_each_seed(30, [&](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    Random random(seed);
    for (Pod& pod : cluster.snapshot.pods) {
      pod.nominated_node_name.clear();
      if (!pod.mirror && random.chance(0.5)) pod.node_name.clear();
    }
    link(cluster.snapshot);
    const Demand demand;
    const Setting setting(cluster.snapshot, cluster.options, demand);
    const Placement placement(setting.problem);
    const std::vector<NodeId> ring = ring_of(setting.cluster);
    std::vector<PodId> waiting = waiting_pods(placement);
    std::erase_if(waiting, [&](PodId pod) { return !cluster.snapshot.pods[pod].spec->spread.empty(); });
    Feasibility repair(placement.layout(), ring, waiting);
    const std::vector<PodId> pods = repair.pods();
    for (int round = 0; round < 3; ++round) {
      Layout layout = placement.layout();
      Entries row;
      Entries expected(pods.size(), kWaits);
      for (std::size_t at = 0; at < pods.size(); ++at) {
        row.push_back(static_cast<Entry>(1 + random.below(ring.size())));
        for (std::size_t step = 0; step < ring.size() && expected[at] == kWaits; ++step) {
          const std::size_t place = (index(row[at] - 1) + step) % ring.size();
          if (!layout.admits(pods[at], kNoNode, ring[place], Strictness::filters)) continue;
          layout.put(pods[at], ring[place]);
          expected[at] = static_cast<Entry>(place + 1);
          sent_on += step > 0 ? 1 : 0;
        }
      }
      repair(row);
      EXPECT_EQ(row, expected);
    }
  });
  EXPECT_GT(sent_on, 100U);
}

TEST(WhaleFeasibility, GivesUpOnEndlessRefusalsButThePodsArePlaced) {
  constexpr int kPairs = 100;
  ClusterBuilder builder;
  for (int pair = 0; pair < kPairs; ++pair) {
    const std::string name = builder.node("n" + std::to_string(pair)).name;
    builder.pod(name, 10, 10, name);
    builder.pod("beside-" + name, 10, 10).spec.affinity = {app_term(name, kHostnameLabel)};
  }
  const Snapshot snapshot = builder.build();
  const PlanOptions options{.policy = "whale", .knobs = {{"whales", 2}, {"iterations", 1}}};
  const Demand demand;
  const Setting setting(snapshot, options, demand);
  const Placement placement(setting.problem);
  Entries row(kPairs, 1);
  Feasibility(placement.layout(), ring_of(setting.cluster), waiting_pods(placement))(row);
  EXPECT_NE(row[10], kWaits);
  EXPECT_EQ(row.back(), kWaits);
  EXPECT_EQ(std::ranges::count(by_whales(setting.problem, {}), kNoNode), 0);
}

TEST(WhaleFeasibility, ZonesTakeTurnsOnTheRing) {
  ClusterBuilder builder;
  for (const std::string name : {"a2", "a1", "b1", "b2", "b3"})
    builder.node(name).labels[kZoneLabel] = name.substr(0, 1);
  builder.node("a0").cordoned = true;
  const Snapshot snapshot = builder.build();
  const PlanOptions options;
  std::string names;
  for (const NodeId node : ring_of(Cluster(snapshot, options))) names += snapshot.nodes[node].name;
  EXPECT_EQ(names, "a1b1a2b2b3");
}

ClusterBuilder three_nodes_and(int requests) {
  ClusterBuilder builder;
  for (const char* name : {"a", "b", "c"}) builder.node(name);
  for (int number = 0; number < requests; ++number) builder.pod("request" + std::to_string(number), 10, 10);
  return builder;
}

Counts arrivals(const ClusterBuilder& builder, const char* policy, const Knobs& knobs = {}) {
  const Snapshot snapshot = builder.build();
  Counts counts(snapshot.nodes.size());
  for (const Action& action : plan_batch(snapshot, {}, {.policy = policy, .knobs = knobs}).actions)
    ++counts[index(action.to)];
  return counts;
}

Counts largest_first(Counts counts) {
  std::ranges::sort(counts, std::greater());
  return counts;
}

TEST(WhalePolicy, SharesTwelveRequestsByItsVariant) {
  const ClusterBuilder builder = three_nodes_and(12);
  EXPECT_EQ(arrivals(builder, "swarm"), (Counts{4, 4, 4}));
  EXPECT_EQ(largest_first(arrivals(builder, "whale", {{"hybrid", 0}, {"proposed", 0}})), (Counts{12, 0, 0}));
  EXPECT_EQ(largest_first(arrivals(builder, "whale", {{"proposed", 0}})), (Counts{10, 1, 1}));
  EXPECT_LT(std::ranges::max(arrivals(builder, "whale")), 10);
}

TEST(WhalePolicy, EachKnobChangesTheSearch) {
  ClusterBuilder builder = three_nodes_and(30);
  for (int number = 0; number < 9; ++number) builder.node("n" + std::to_string(number));
  const Knobs small{{"whales", 6}, {"iterations", 6}};
  const Counts usual = arrivals(builder, "whale", small);
  for (const auto& [name, value] :
       Knobs{{"hybrid", 0}, {"whales", 9}, {"iterations", 9}, {"b", 3}, {"printed", 1}}) {
    Knobs knobs = small;
    knobs[name] = value;
    EXPECT_NE(arrivals(builder, "whale", knobs), usual) << name;
  }
}

TEST(WhalePolicy, EmptyNodesGoByNameToTheOldestPods) {
  ClusterBuilder builder;
  for (const char* name : {"d", "c", "b", "a"}) builder.node(name);
  builder.pod("tenant", 10, 10, "a");
  builder.pod("agent", 10, 10, "b").pod.controller = {"DaemonSet", "agent"};
  builder.pod("young", 10, 10).pod.created += Seconds(2);
  builder.pod("old", 10, 10).pod.created += Seconds(1);
  const Snapshot snapshot = builder.build();
  std::map<std::string, std::string> nodes;
  for (const Action& action : plan_batch(snapshot, {}, {.policy = "whale"}).actions)
    nodes[snapshot.pods[action.pod].name] = snapshot.nodes[action.to].name;
  EXPECT_EQ(nodes, (decltype(nodes){{"old-0", "b"}, {"young-0", "c"}}));
}

TEST(WhalePolicy, GpusAndTheirMemoryBindEveryVariant) {
  const struct {
    const char* resource;
    std::int64_t on_b, on_c, asked;
    Counts placed;
  } rows[] = {
      {"nvidia.com/gpu", 1, 4, 1, {0, 1, 4}},
      {"nvidia.com/gpumem", 4096, 6143, 2048, {0, 2, 2}},
      {"nvidia.com/gpumem", 2047, 6144, 2048, {0, 0, 3}},
  };
  for (const auto& row : rows) {
    ClusterBuilder builder;
    builder.node("a");
    builder.node("b").allocatable.others[row.resource] = row.on_b;
    builder.node("c").allocatable.others[row.resource] = row.on_c;
    for (int number = 0; number < 6; ++number)
      builder.pod("model" + std::to_string(number), 10, 10).app().requests.others[row.resource] = row.asked;
    for (const double variant : {0, 1}) {
      const Knobs knobs{{"hybrid", variant}, {"proposed", variant}, {"iterations", 5}};
      EXPECT_EQ(arrivals(builder, "whale", knobs), row.placed) << row.resource;
    }
    EXPECT_EQ(arrivals(builder, "swarm"), row.placed) << row.resource;
  }
}

// First come, first served on the first node with room would leave the last pod waiting.
TEST(WhalePolicy, TheSearchLeavesFewestWaiting) {
  ClusterBuilder builder;
  for (const char* name : {"a", "b"}) builder.node(name).allocatable.others["nvidia.com/gpumem"] = 10;
  int number = 0;
  for (const std::int64_t asked : {3, 3, 7, 7})
    builder.pod("model" + std::to_string(number++), 10, 10).app().requests.others["nvidia.com/gpumem"] =
        asked;
  EXPECT_EQ(arrivals(builder, "whale", {{"hybrid", 0}, {"proposed", 0}}), (Counts{2, 2}));
}

TEST(WhalePolicy, CompactnessYieldsToTheSpreadLimits) {
  ClusterBuilder builder = three_nodes_and(0);
  for (int replica = 0; replica < 6; ++replica) builder.pod("web", 10, 10);
  EXPECT_EQ(arrivals(builder, "whale", {{"hybrid", 0}, {"proposed", 0}, {"iterations", 20}}),
            (Counts{2, 2, 2}));
}

TEST(WhalePolicy, LonePodsOfLaterBatchesGoToOtherNodes) {
  const Snapshot snapshot = three_nodes_and(1).build();
  std::set<NodeId> chosen;
  for (std::size_t before = 0; before < 12; ++before)
    chosen.insert(
        plan_batch(snapshot, {}, {.policy = "whale", .knobs = {{"hybrid", 0}}}, before).actions.at(0).to);
  EXPECT_EQ(chosen.size(), 3U);
}

TEST(WhalePolicy, MovesOnlyToDrain) {
  ClusterBuilder builder = three_nodes_and(0);
  builder.node("d");
  for (const char* app : {"x", "y", "z"}) {
    builder.pod(app, 10, 10, "d");
    builder.pod(app, 10, 10, "a");
  }
  const Snapshot snapshot = builder.build();
  const auto destinations = [&](const PlanOptions& options) {
    std::string names;
    for (const Action& action : make_plan(snapshot, {}, options).plan.actions)
      names += snapshot.nodes[action.to].name;
    std::ranges::sort(names);
    return names;
  };
  EXPECT_EQ(destinations({.policy = "whale"}), "");
  EXPECT_EQ(destinations({.policy = "whale", .drain = {NodeId{3}}}), "bbc");
  EXPECT_EQ(destinations({.policy = "whale", .drain = {NodeId{3}}, .knobs = {{"hybrid", 0}}}), "bbb");
}

TEST(WhalePolicy, ThreadsDoNotChangeALargeBatch) {
  ClusterBuilder builder;
  for (int number = 0; number < 70; ++number) builder.node("n" + std::to_string(number));
  for (int number = 0; number < 240; ++number) {
    const std::string app = "app" + std::to_string(number / 4);
    builder.pod(app, 500 + 10 * (number / 4), 100).spec.anti_affinity = {app_term(app, kHostnameLabel)};
  }
  const Snapshot snapshot = builder.build();
  const PlanOptions options{.policy = "whale", .knobs = {{"hybrid", 0}, {"whales", 8}, {"iterations", 6}}};
  const tbb::global_control allow_more_than_the_cores(tbb::global_control::max_allowed_parallelism, 5);
  const auto plan_on = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return plan_batch(snapshot, {}, options).actions; });
  };
  EXPECT_TRUE(plan_on(1) == plan_on(5));
}

TEST(SwarmBaseline, CountsTheWorkloadsOwnPodsAndThenAll) {
  const auto arrival_of = [](const char* app) {
    ClusterBuilder builder = three_nodes_and(0);
    builder.pod("web", 3000, 10, "a");
    builder.pod("leaving", 10, 10, "a").pod.terminating = true;
    for (const char* node : {"b", "b", "c", "c", "c"}) builder.pod("other", 10, 10, node);
    builder.pod(app, 10, 10);
    const Snapshot snapshot = builder.build();
    const Plan plan = plan_batch(snapshot, {}, {.policy = "swarm", .keep_spread = false});
    return snapshot.nodes[plan.actions.at(0).to].name;
  };
  EXPECT_EQ(arrival_of("new"), "a");
  EXPECT_EQ(arrival_of("web"), "b");
}

}  // namespace
}  // namespace plimsoll::whale
