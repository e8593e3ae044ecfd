#include "policies/dascheduler/dascheduler.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "cost/traffic_testing.h"
#include "planner/batch.h"
#include "planner/planner.h"
#include "planner/setting.h"
#include "policies/dascheduler/zones.h"
#include "testing/cluster_builder.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll::dascheduler {
namespace {

using Knobs = decltype(PlanOptions::knobs);

TEST(DaschedulerMetrics, BalanceHasTheWorkedValues) {
  const struct {
    std::vector<std::size_t> counts;
    double variation, percent;
  } rows[] = {{{10, 10, 10, 10}, 0, 100},
              {{11, 10, 10, 9}, 0.070711, 96.4645},
              {{12, 10, 9, 9}, 0.122474, 93.8763},
              {{20, 20, 0, 0}, 1, 50},
              {{40, 0, 0, 0}, 1.732051, 13.3975},
              {{2, 4}, 1.0 / 3, 76.4298},
              {{0, 0}, 0, 100},
              {{}, 0, 100}};
  for (const auto& row : rows) {
    EXPECT_NEAR(Balance::of(row.counts).variation(), row.variation, 1e-6);
    EXPECT_NEAR(Balance::of(row.counts).percent(), row.percent, 1e-4);
  }
}

TEST(DaschedulerMetrics, CostsHaveTheWorkedValues) {
  const Dependencies table_five{.local = 82 / kEdgesPerDependency, .crossing = 30 / kEdgesPerDependency};
  EXPECT_EQ(table_five.network_cost(), 3820);
  EXPECT_NEAR(table_five.traffic_percent(), 3.410714, 1e-6);
  EXPECT_NEAR(accumulated(0, table_five.traffic_percent(), 10), 34.10714, 1e-5);
  EXPECT_EQ((Dependencies{7, 15}.network_cost()), 3140);
  EXPECT_EQ(Dependencies{}.traffic_percent(), 0);
  EXPECT_NEAR(cut_percent(34.10, 12.01), 64.78, 0.005);
  EXPECT_NEAR(cut_percent(15, 1), 93.33, 0.005);
  EXPECT_EQ(payback_tick(1), 6);

  const Balance lopsided = Balance::of(std::vector<std::size_t>{20, 20, 0, 0});
  EXPECT_EQ(performance({7, 15}, lopsided), 2.0 / 3141);
  EXPECT_EQ(performance({7, 15}, lopsided, 2, 4), 6.0 / 3141);
  EXPECT_EQ(performance({}, {}), std::nullopt);
  EXPECT_EQ(objective({7, 15}, lopsided), 16);
}

struct Call {
  char source;
  char destination;
  double bytes = 1;
};

// Zones a, b and so on each have one node, with a slot for each core.
struct Town {
  std::vector<int> slots;
  // The zone of each of the jobs 0, 1 and so on: '-' for a pending one, and in capitals for one that must
  // stay.
  std::string jobs;
  std::vector<Call> calls;

  [[nodiscard]] Snapshot snapshot() const {
    ClusterBuilder cluster;
    for (std::size_t zone = 0; zone < slots.size(); ++zone) {
      const std::string name(1, static_cast<char>('a' + zone));
      cluster.node(name, std::int64_t{1000} * slots[zone], std::int64_t{1024} * slots[zone])
          .labels[kZoneLabel] = name;
    }
    for (std::size_t job = 0; job < jobs.size(); ++job) {
      const std::string node =
          jobs[job] == '-' ? "" : std::string(1, static_cast<char>(std::tolower(jobs[job])));
      cluster.pod("c" + std::to_string(job), 1000, 1024, node).pod.consent =
          std::isupper(jobs[job]) != 0 ? EvictionConsent::refused : EvictionConsent::given;
    }
    Snapshot built = cluster.build();
    for (const auto& [source, destination, bytes] : calls) {
      built.flows.push_back({workload_named(built, std::string("c") + source),
                             workload_named(built, std::string("c") + destination), bytes});
    }
    return built;
  }
};

Plan planned(const Snapshot& snapshot, const Knobs& knobs = {}, const char* policy = "dascheduler") {
  return make_plan(snapshot, {}, {.policy = policy, .knobs = knobs}).plan;
}

std::string zones_after(const Snapshot& snapshot, const Plan& plan) {
  std::string zones;
  for (const Pod& pod : snapshot.pods) zones += pod.pending() ? "-" : pod.node_name;
  for (const Action& action : plan.actions) zones[index(action.pod)] = snapshot.nodes[action.to].name[0];
  return zones;
}

TEST(Dascheduler, FollowsTheWorkedExample) {
  const std::vector<Call> calls{{'0', '1'}, {'2', '3'}};
  const auto step = [&](const std::string& jobs, double cost, double balance, std::size_t most_moves) {
    const Snapshot snapshot = Town{{6, 6}, jobs, calls}.snapshot();
    const PlanOptions options{.policy = "dascheduler", .max_moves = most_moves};
    const Demand none;
    const Setting setting(snapshot, options, none);
    const Monitor monitor(setting.cluster, Fabric({}, snapshot.nodes), Placement(setting.problem).target());
    EXPECT_EQ(monitor.dependencies().network_cost(), cost) << jobs;
    EXPECT_NEAR(monitor.balance().percent(), balance, 1e-4) << jobs;
    return zones_after(snapshot, make_plan(snapshot, {}, options).plan);
  };
  EXPECT_EQ(step("------", 0, 100, 9), "ababab");
  EXPECT_EQ(step("ababab", 400, 100, 1), "bbabab");
  EXPECT_EQ(step("bbabab", 220, 76.4298, 1), "bbaaab");
  EXPECT_EQ(step("bbaaab", 40, 100, 9), "bbaaab");

  const Plan whole = planned(Town{{6, 6}, "ababab", calls}.snapshot());
  ASSERT_EQ(kMigrationCost * static_cast<double>(whole.actions.size()), 2000);
  EXPECT_EQ(whole.actions.front().reason, "joins its dependencies in zone b");
}

TEST(Dascheduler, DealsGroupsAndEvensOut) {
  const std::vector<Call> pair{{'0', '1'}};
  const std::vector<Call> torn{{'0', '1', 1}, {'0', '2', 9}};
  const struct {
    const char* name;
    Town town;
    const char* after;
    Knobs knobs;
  } rows[] = {
      {"the smallest zone is dealt to first", {{9, 4, 6}, "----"}, "bcab"},
      {"a full zone is passed over", {{1, 6, 6}, "-------"}, "acbcbcb"},
      {"dealing goes on after the pods that run", {{6, 6, 6}, "AB--"}, "abca"},
      {"dealing ignores dependencies", {{6, 6}, "--", pair}, "ab"},
      {"a zone at the threshold is passed over", {{2, 6}, "----"}, "abbb", {{"threshold", 0.5}}},
      {"the threshold leaves no pod pending", {{1}, "-"}, "a", {{"threshold", 0.5}}},
      {"a pair unites in the roomier zone", {{8, 4}, "ab", pair}, "aa"},
      {"or in the neighbour's on a tie", {{4, 4}, "ab", pair}, "bb"},
      {"or in the other when one must stay", {{8, 4}, "aB", pair}, "bb"},
      {"full zones keep it apart", {{1, 1}, "ab", pair}, "ab"},
      {"and so does the threshold", {{4, 4}, "ab", pair}, "ab", {{"threshold", 0.49}}},
      {"which may be reached", {{4, 4}, "ab", pair}, "bb", {{"threshold", 0.5}}},
      {"a call to itself is no dependency", {{4, 4}, "aA", {{'0', '0'}}}, "ba"},
      {"the heavier dependency wins", {{4, 4}, "aAB", torn}, "bab"},
      {"unweighted, splitting one to unite one is no gain", {{4, 4}, "aAB", torn}, "aab", {{"weighted", 0}}},
      {"calls both ways are one dependency",
       {{4, 4}, "aAB", {{'0', '1'}, {'0', '2'}, {'2', '0'}}},
       "aab",
       {{"weighted", 0}}},
      {"a move repays itself on tick 6", {{4, 4}, "ab", pair}, "bb", {{"payback", 6}}},
      {"and not on tick 5", {{4, 4}, "ab", pair}, "ab", {{"payback", 5}}},
      {"LB may fall to the guard", {{6, 6}, "aBAABB", pair}, "bbaabb", {{"least-balance", 76.4}}},
      {"and not under it", {{6, 6}, "aBAABB", pair}, "abaabb", {{"least-balance", 76.5}}},
      {"an independent job makes up for a grouped one", {{6, 6}, "aBAb", pair}, "bbaa"},
      {"unless that is off", {{6, 6}, "aBAb", pair}, "bbab", {{"even-out", 0}}},
      {"a difference of one is even", {{6, 6}, "aab"}, "aab"},
      {"dependent jobs are not split for balance", {{6, 6}, "aa", pair}, "aa"},
      {"the emptiest zone is passed over when it is full", {{6, 1, 6}, "aaaaabcc"}, "aaaacbcc"},
      {"evening out makes room for grouping", {{1, 3, 3}, "aBbb", pair}, "bbac"},
  };
  for (const auto& row : rows) {
    const Snapshot snapshot = row.town.snapshot();
    EXPECT_EQ(zones_after(snapshot, planned(snapshot, row.knobs)), row.after) << row.name;
  }
}

TEST(Dascheduler, ABatchGoesOnFromTheLast) {
  const Snapshot snapshot = Town{{6, 6, 6}, "--"}.snapshot();
  EXPECT_EQ(zones_after(snapshot, plan_batch(snapshot, {}, {.policy = "dascheduler"}, 5)), "ca");
}

TEST(Dascheduler, TakesTheLeastAllocatedNodeOfAZone) {
  ClusterBuilder cluster;
  for (const std::string name : {"a", "b", "x", "y"})
    cluster.node(name).labels[kZoneLabel] = name < "x" ? "1" : "2";
  for (const char* node : {"a", "a", "x"})
    cluster.pod("fixed", 500, 512, node).pod.consent = EvictionConsent::refused;
  cluster.pod("free", 100, 128, "a");
  cluster.pod("new", 100, 128);
  const Snapshot snapshot = cluster.build();
  const Plan plan = planned(snapshot);
  EXPECT_EQ(zones_after(snapshot, plan), "aaxyb");
  EXPECT_EQ(plan.actions.back().reason, "fills up zone 2");
}

TEST(Dascheduler, ReplicasThatMustShareAZoneStillSpreadOverItsNodes) {
  ClusterBuilder cluster;
  for (const std::string name : {"a", "b", "x"})
    cluster.node(name).labels[kZoneLabel] = name < "x" ? "1" : "2";
  cluster.pod("store", 2000, 4096, "a").pod.consent = EvictionConsent::refused;
  for (int replica = 0; replica < 2; ++replica)
    cluster.pod("web", 100, 128).spec.affinity = {app_term("store", kZoneLabel)};
  const Snapshot snapshot = cluster.build();
  EXPECT_EQ(zones_after(snapshot, planned(snapshot)), "aba");
}

TEST(Dascheduler, TwoMovesRestoreThePapersBalance) {
  const std::string jobs =
      std::string(12, 'a') + std::string(10, 'b') + std::string(9, 'c') + std::string(9, 'd');
  EXPECT_EQ(planned(Town{{20, 20, 20, 20}, jobs}.snapshot()).actions.size(), 2);
}

TEST(Dascheduler, MigratesInBatches) {
  const Snapshot fourteen_to_move = Town{{40, 40}, std::string(28, 'a')}.snapshot();
  const auto waves = [&](const Knobs& knobs) {
    std::vector<int> sizes;
    for (const Action& action : planned(fourteen_to_move, knobs).actions) {
      sizes.resize(static_cast<std::size_t>(action.wave));
      ++sizes.back();
    }
    return sizes;
  };
  EXPECT_EQ(waves({}), std::vector(7, 2));
  EXPECT_EQ(waves({{"batch-size", 4}}), (std::vector{4, 4, 4, 2}));
  EXPECT_EQ(waves({{"batch", 1}}), std::vector{14});
  EXPECT_EQ(batch_size({}, 22), 4);
  EXPECT_EQ(batch_size({}, 4), 1);
  EXPECT_EQ(batch_size({.knobs = {{"batch", 0.29}}}, 100), 29);
}

TEST(Zhao, FillsZonesInOrderUnlessBalanceCounts) {
  const Snapshot snapshot = Town{{8, 8}, "abab", {{'0', '1'}, {'2', '3'}}}.snapshot();
  EXPECT_EQ(zones_after(snapshot, planned(snapshot, {}, "zhao")), "aaaa");
  EXPECT_EQ(zones_after(snapshot, planned(snapshot, {{"beta", 0.4}}, "zhao")), "aabb");
}

void add_random_calls(Snapshot& snapshot, Random random) {
  snapshot.flows.clear();
  for (const WorkloadId source : snapshot.workloads.ids()) {
    for (const WorkloadId destination : snapshot.workloads.ids()) {
      if (source != destination && random.below(snapshot.workloads.size()) == 0)
        snapshot.flows.push_back(
            {source, destination, random.unit(), random.chance(0.5) ? Routing::local : Routing::random});
    }
  }
}

// Worked out by the traffic report's own code, which shares nothing with the monitor.
double bytes_between_zones(const Snapshot& snapshot, const Target& layout) {
  return bytes_crossing(snapshot, {.routing = Routing::random}, layout).zone;
}

// The verifier, inside make_plan, checks capacity and every promise.
TEST(Dascheduler, GroupingLowersTrafficAndEveningOutLeavesIt) {
  std::size_t grouped = 0;
  std::size_t evened = 0;
  for_each_seed(60, [&](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    Snapshot& snapshot = cluster.snapshot;
    add_random_calls(snapshot, Random(seed));
    std::ignore = make_plan(snapshot, cluster.history, {.policy = "zhao"});
    Target layout;
    for (const Pod& pod : snapshot.pods) layout.push_back(pod.node);
    Target moved = layout;
    bool groups = false;
    for (const Action& action :
         make_plan(snapshot, cluster.history, {.policy = "dascheduler"}).plan.actions) {
      moved[action.pod] = action.to;
      if (action.kind == ActionKind::place) layout[action.pod] = action.to;
      groups |= action.reason.starts_with("joins");
    }
    const double saved = bytes_between_zones(snapshot, layout) - bytes_between_zones(snapshot, moved);
    EXPECT_GE(saved, -1e-12);
    EXPECT_EQ(saved > 1e-12, groups);
    (groups ? grouped : evened) += moved == layout ? 0 : 1;
  });
  EXPECT_GT(grouped, 0U);
  EXPECT_GT(evened, 0U);
}

TEST(DaschedulerMonitor, ForetellsWhatARecountFinds) {
  for_each_seed(20, [](Seed seed) {
    Snapshot snapshot = random_cluster(seed).snapshot;
    Random random(seed);
    add_random_calls(snapshot, random);
    const PlanOptions options;
    const Demand none;
    const Setting setting(snapshot, options, none);
    const Fabric fabric({}, snapshot.nodes);
    Target layout = Placement(setting.problem).target();
    Monitor monitor(setting.cluster, fabric, layout);
    for (const PodId pod : snapshot.pods.ids()) {
      if (layout[pod] == kNoNode || setting.cluster.holds().is_held(pod)) continue;
      const AreaId from = fabric.area(Tier::zone, layout[pod]);
      layout[pod] = id_at<NodeId>(random.below(snapshot.nodes.size()));
      const AreaId to = fabric.area(Tier::zone, layout[pod]);
      if (from == to) continue;
      const Monitor recount(setting.cluster, fabric, layout);
      const double gain = monitor.dependencies().crossing - recount.dependencies().crossing;
      EXPECT_NEAR(monitor.gain(snapshot.pods[pod].workload, from, to), std::max(gain, 0.0), 1e-7);
      EXPECT_EQ(monitor.balance_after(from, to).squares, recount.balance().squares);
      monitor.apply(pod, from, Change::leaves);
      monitor.apply(pod, to, Change::arrives);
    }
  });
}

}  // namespace
}  // namespace plimsoll::dascheduler
