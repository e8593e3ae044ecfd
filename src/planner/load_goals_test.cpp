// --goal energy, --goal balance and --elasticity, from a snapshot to a verified plan.
#include <gtest/gtest.h>

#include "cost/elasticity.h"
#include "model/load_findings.h"
#include "planner/planner.h"
#include "testing/carried_out.h"
#include "testing/cluster_builder.h"
#include "testing/hourly_history.h"
#include "testing/milp.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace {

std::size_t moves_in(const Assessment& assessment) {
  return count_of(assessment.plan.actions, ActionKind::move);
}

// Each node has 4 cores, and each pod is half of a Deployment of two unless it is pending.
class LoadGoals : public testing::Test {
 protected:
  void node(const std::string& name, PowerCurve curve = {}) {
    cluster_.node(name);
    options_.power.push_back({.node = name, .curve = std::move(curve)});
  }
  void pods(const std::string& app, int count, std::int64_t millicores, const std::string& node) {
    for (int made = 0; made < count; ++made) cluster_.pod(app, millicores, 1, node);
  }
  // The millicores requested on each node afterwards.
  std::vector<std::int64_t> plan(const History& history = {}) {
    result_ = make_plan(cluster_.build(), history, options_);
    std::vector<std::int64_t> requested;
    for (const NodeOutlook& outlook : result_.nodes) requested.push_back(outlook.cpu_requested.value);
    return requested;
  }

  using Cores = std::vector<std::int64_t>;
  ClusterBuilder cluster_;
  PlanOptions options_{.keep_spread = false};
  Assessment result_;
};

TEST_F(LoadGoals, EnergyChoosesNodesByIdleLessSleepWattsAndByMarginalWatts) {
  const struct {
    const char* name;
    PowerCurve other;
    bool moves;
    double watts;
  } rows[] = {
      {"a node that idles lower takes over", {{60, 160}}, true, 110},
      {"so does one that idles higher but rises less", {{110, 130}}, true, 120},
      {"and one that saves little by sleeping", {{120, 220}, 90}, true, 170},
      {"one that idles lower but rises steeply does not", {{60, 300}}, false, 150},
      {"nor does an equal one", {{100, 200}}, false, 150},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    cluster_ = {};
    options_ = {.goal = Goal::energy, .keep_spread = false};
    node("a", {{100, 200}});
    node("b", row.other);
    pods("web", 2, 1000, "a");
    EXPECT_EQ(plan(), (row.moves ? Cores{0, 2000} : Cores{2000, 0}));
    EXPECT_DOUBLE_EQ(result_.energy->watts.before, 150 + row.other.asleep);
    EXPECT_DOUBLE_EQ(result_.energy->watts.after, row.watts);
    EXPECT_EQ(result_.energy->listed, 2U);
  }
}

TEST_F(LoadGoals, EnergySteersLoadToTheEfficientNodeButNotForATrifle) {
  options_.goal = Goal::energy;
  node("a", {{100, 300}});
  node("b", {{100, 200}});
  pods("web", 4, 1000, "a");
  pods("web", 2, 1000, "b");
  EXPECT_EQ(plan(), (Cores{2000, 4000}));
  EXPECT_EQ(moves_in(result_), 2U);
  options_.power[1].curve.watts[1] = 298;
  EXPECT_EQ(plan(), (Cores{4000, 2000}));
}

TEST_F(LoadGoals, EnergySwapsABusyPodForAnIdleOneAndReportsMeanUsage) {
  options_.goal = Goal::energy;
  node("a", {{100, 300}});
  node("b", {{100, 200}});
  pods("busy", 2, 1300, "a");
  pods("idle", 3, 1300, "b");
  const Snapshot snapshot = cluster_.build();
  HourlyHistory past(snapshot);
  past.usage("busy", flat(1000), flat(1));
  past.usage("idle", flat(100), flat(1));
  plan(past.history());
  EXPECT_NEAR(result_.energy->watts.before, 200 + 2 * 50 + 3 * 2.5, 1e-6);
  EXPECT_NEAR(result_.energy->watts.after, 200 + 2 * 5 + 2 * 25 + 2.5, 1e-6);
}

TEST_F(LoadGoals, APendingPodGoesWhereTheGoalWantsIt) {
  node("tight", {{100, 300}});
  node("efficient", {{100, 150}});
  node("empty");
  pods("web", 3, 1000, "tight");
  pods("web", 2, 1000, "efficient");
  pods("new", 1, 1000, "");
  options_.max_moves = 0;
  EXPECT_EQ(plan(), (Cores{4000, 2000, 0}));
  options_.goal = Goal::energy;
  EXPECT_EQ(plan(), (Cores{3000, 3000, 0}));
  options_.goal = Goal::balance;
  EXPECT_EQ(plan(), (Cores{3000, 2000, 1000}));
}

TEST_F(LoadGoals, BalanceEvensOutSharesInTheFewestMoves) {
  options_.goal = Goal::balance;
  cluster_.node("small", 4000);
  cluster_.node("large", 8000);
  pods("web", 6, 500, "small");
  EXPECT_EQ(plan(), (Cores{1000, 2000}));
  EXPECT_EQ(moves_in(result_), 4U);
  EXPECT_DOUBLE_EQ(result_.balance->spread->before.cpu.highest, 0.75);
  EXPECT_NEAR(result_.balance->spread->before.cpu.deviation, std::sqrt(0.125), 1e-9);
  EXPECT_NEAR(result_.balance->spread->after.cpu.deviation, 0, 1e-6);
  options_.max_moves = 1;
  EXPECT_EQ(plan(), (Cores{2500, 500}));
}

TEST_F(LoadGoals, BalanceGoesByUsageWhereThereIsAny) {
  options_.goal = Goal::balance;
  node("a");
  node("b");
  pods("busy", 2, 500, "a");
  pods("idle", 2, 500, "b");
  plan();
  EXPECT_EQ(moves_in(result_), 0U);
  const Snapshot snapshot = cluster_.build();
  HourlyHistory past(snapshot);
  past.usage("busy", flat(1200), flat(1));
  past.usage("idle", flat(10), flat(1));
  EXPECT_EQ(plan(past.history()), (Cores{500, 1500}));
}

// Past a size, candidates come from a scan instead of from pricing every exchange.
TEST_F(LoadGoals, BothGoalsReachTheOptimumOfALargeCluster) {
  constexpr int kPairs = 70;
  for (int pair = 0; pair < kPairs; ++pair) {
    const std::string number = std::to_string(pair);
    node("steep-" + number, {{100, 300}, 100});
    node("flat-" + number, {{100, 200}, 100});
    pods("app-" + number, 4, 1000, "steep-" + number);
  }
  for (const auto& [goal, on_steep] : {std::pair(Goal::balance, 2), {Goal::energy, 0}}) {
    options_.goal = goal;
    const Cores cores = plan();
    for (std::size_t steep = 0; steep < cores.size(); steep += 2) ASSERT_EQ(cores[steep], 1000 * on_steep);
    EXPECT_EQ(moves_in(result_), static_cast<std::size_t>(kPairs * (4 - on_steep)));
  }
}

TEST_F(LoadGoals, TheFloorLimitsPackingAndRelievesNodesUnderAnyGoal) {
  node("a");
  node("b");
  node("c");
  pods("web", 8, 500, "a");
  options_.elasticity = elasticity_at(0.51);
  for (const Goal goal : {Goal::cost, Goal::nodes, Goal::traffic, Goal::energy, Goal::balance}) {
    options_.goal = goal;
    EXPECT_LE(std::ranges::max(plan()), 2000);
    EXPECT_EQ(result_.plan.nodes_after, goal == Goal::balance ? 3U : 2U);
    EXPECT_EQ(result_.balance->elasticity->before.nodes_under_floor, 1U);
    EXPECT_GE(result_.balance->elasticity->after.least, options_.elasticity);
  }
  options_ = {.keep_spread = false, .elasticity = elasticity_at(0.49)};
  EXPECT_EQ(std::ranges::max(plan()), 1500);
}

TEST_F(LoadGoals, TheFloorAlsoLimitsTheForecast) {
  node("a");
  node("b");
  pods("web", 2, 100, "a");
  const Snapshot snapshot = cluster_.build();
  HourlyHistory past(snapshot);
  past.usage("web", flat(1300), flat(1));
  EXPECT_EQ(plan(past.history()), (Cores{200, 0}));
  options_.elasticity = 0.5;
  EXPECT_EQ(plan(past.history()), (Cores{100, 100}));
  options_.elasticity = elasticity_at(0.66);
  EXPECT_EQ(plan(past.history()), (Cores{200, 0})) << "surges may use what the floor keeps free";
}

TEST_F(LoadGoals, APendingPodPassesTheFloorOnlyWhereItMust) {
  options_.elasticity = 0.5;
  node("a");
  node("b");
  pods("web", 2, 1000, "a");
  pods("new", 1, 1000, "");
  EXPECT_EQ(plan(), (Cores{2000, 1000}));
  pods("huge", 1, 3900, "");
  EXPECT_EQ(plan(), (Cores{3000, 3900}));
  EXPECT_EQ(result_.balance->elasticity->after.nodes_under_floor, 2U);
}

TEST(LoadGoalsOnRandomClusters, NoMovePassesTheFloorAndPlanningAgainMovesNothingWithoutAGain) {
  std::size_t moves = 0;
  for_each_seed(24, [&](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    PlanOptions& options = cluster.options;
    Random random(seed);
    options.goal = random.chance(0.5) ? Goal::energy : Goal::balance;
    options.elasticity = random.chance(0.5) ? 0.3 : 0;
    for (const Node& node : cluster.snapshot.nodes)
      options.power.push_back(
          {.node = node.name, .curve = {{50 + 100 * random.unit(), 150 + 200 * random.unit()}}});
    const Assessment first = make_plan(cluster.snapshot, cluster.history, options);
    moves += moves_in(first);
    const bool only_moves = moves_in(first) == first.plan.actions.size();
    for (const Action& action : first.plan.actions) {
      if (!only_moves || options.elasticity == 0) break;
      EXPECT_LE(
          static_cast<double>(first.nodes[action.to].cpu_requested.value),
          utilisation_at(0.3) * static_cast<double>(cluster.snapshot.nodes[action.to].allocatable.cpu.value));
    }

    // With usage, a report's watts are of the past and the search's of the forecast.
    const Assessment again = make_plan(carried_out(cluster.snapshot, first.plan), {}, options);
    if (moves_in(again) == 0 || moves_in(again) < again.plan.actions.size() || !options.drain.empty()) return;
    if (options.elasticity > 0 && again.balance->elasticity->before.nodes_under_floor > 0) return;
    if (options.goal == Goal::energy) {
      EXPECT_LT(again.energy->watts.after, again.energy->watts.before);
    } else {
      const auto& [before, after] = *again.balance->spread;
      EXPECT_TRUE(after.cpu.deviation < before.cpu.deviation ||
                  after.memory.deviation < before.memory.deviation);
    }
  });
  EXPECT_GT(moves, 0U);
}

// Five unlike nodes, about half full of three workloads that start out at random.
struct SmallCase {
  static constexpr std::size_t kNodes = 5;
  static constexpr std::size_t kApps = 3;
  static constexpr int kReplicas = 5;

  SmallCase(Seed seed, Goal goal) : options{.goal = goal, .keep_spread = false} {
    Random random(seed);
    for (std::size_t node = 0; node < kNodes; ++node) {
      capacity[node] = 4000 * static_cast<std::int64_t>(1 + random.below(3));
      const double idle = 40 + 80 * random.unit();
      const double rise = static_cast<double>(capacity[node]) / 1000 * (5 + 20 * random.unit());
      cluster.node(std::to_string(node), capacity[node]);
      options.power.push_back(
          {.node = std::to_string(node), .curve = {{idle, idle + rise}, 10 * random.unit()}});
    }
    std::array<std::int64_t, kNodes> room = capacity;
    for (std::size_t app = 0; app < kApps; ++app) {
      size[app] = 100 * static_cast<std::int64_t>(3 + random.below(12));
      for (int replica = 0; replica < kReplicas; ++replica) {
        std::size_t node = random.below(kNodes);
        if (room[node] < size[app])
          node = static_cast<std::size_t>(std::ranges::max_element(room) - room.begin());
        room[node] -= size[app];
        cluster.pod("app" + std::to_string(app), size[app], 0, std::to_string(node));
      }
    }
  }

  // Adds a count for each workload and node, and returns each node's millicores.
  std::array<Milp::Sum, kNodes> pose(Milp& milp, const std::array<double, kNodes>& millicore_cost) const {
    std::array<Milp::Sum, kNodes> loads;
    for (const std::int64_t millicores : size) {
      Milp::Sum replicas;
      for (std::size_t node = 0; node < kNodes; ++node) {
        const auto each = static_cast<double>(millicores);
        replicas.push_back({milp.integer(0, kReplicas, each * millicore_cost[node])});
        loads[node].push_back({replicas.back().variable, each});
      }
      milp.equal(replicas, kReplicas);
    }
    return loads;
  }

  ClusterBuilder cluster;
  PlanOptions options;
  std::array<std::int64_t, kNodes> capacity{};
  std::array<std::int64_t, kApps> size{};
};

// The mean of how far each plan is from the optimum, which none may beat.
template <class Gap>
double mean_gap(Gap gap_of) {
  double total = 0;
  double cases = 0;
  for_each_seed(8, [&](Seed seed) {
    const double gap = gap_of(seed);
    EXPECT_GE(gap, -1e-6);
    total += gap;
    ++cases;
  });
  return total / cases;
}

TEST(LoadGoalsAgainstCbc, EnergyIsNearTheFewestWatts) {
  const double gap = mean_gap([](Seed seed) {
    const SmallCase small(seed, Goal::energy);
    Milp milp;
    std::array<double, SmallCase::kNodes> slopes{};
    double asleep = 0;
    for (std::size_t node = 0; node < slopes.size(); ++node) {
      const PowerCurve& curve = small.options.power[node].curve;
      slopes[node] = (curve.at(1) - curve.at(0)) / static_cast<double>(small.capacity[node]);
      asleep += curve.asleep;
    }
    auto loads = small.pose(milp, slopes);
    for (std::size_t node = 0; node < loads.size(); ++node) {
      const PowerCurve& curve = small.options.power[node].curve;
      loads[node].push_back(
          {milp.integer(0, 1, curve.at(0) - curve.asleep), -static_cast<double>(small.capacity[node])});
      milp.at_most(loads[node], 0);
    }
    return make_plan(small.cluster.build(), {}, small.options).energy->watts.after /
               (milp.minimum() + asleep) -
           1;
  });
  EXPECT_LE(gap, 0.01);
}

TEST(LoadGoalsAgainstCbc, BalanceIsNearTheLowestPeak) {
  const double gap = mean_gap([](Seed seed) {
    const SmallCase small(seed, Goal::balance);
    Milp milp;
    auto loads = small.pose(milp, {});
    const Milp::Variable peak = milp.real(0, 1, 1);
    for (std::size_t node = 0; node < loads.size(); ++node) {
      loads[node].push_back({peak, -static_cast<double>(small.capacity[node])});
      milp.at_most(loads[node], 0);
    }
    return make_plan(small.cluster.build(), {}, small.options).balance->spread->after.cpu.highest -
           milp.minimum();
  });
  EXPECT_LE(gap, 0.05);
}

}  // namespace
}  // namespace plimsoll
