// Flows in the default policy, from a snapshot to a verified plan.
#include <gtest/gtest.h>

#include "cost/traffic_testing.h"
#include "model/flows.h"
#include "planner/planner.h"
#include "testing/carried_out.h"
#include "testing/cluster_builder.h"
#include "testing/milp.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace {

std::size_t moves_of(const Plan& plan) { return count_of(plan.actions, ActionKind::move); }

class TrafficGoal : public testing::Test {
 protected:
  void node(const std::string& name, const std::string& zone, const std::string& rack = "") {
    Labels& labels = cluster_.node(name).labels;
    labels[kZoneLabel] = zone;
    if (!rack.empty()) labels[options_.network.rack_key] = rack;
  }
  void pod(const std::string& app, std::int64_t millicores, const std::string& node) {
    cluster_.pod(app, millicores, 1, node);
  }
  void pinned(const std::string& app, std::int64_t millicores, const std::string& node) {
    cluster_.pod(app, millicores, 1, node).pod.consent = EvictionConsent::refused;
  }
  void flow(const std::string& source, const std::string& destination, double rate) {
    flows_.push_back({source, destination, rate});
  }
  [[nodiscard]] Snapshot snapshot() const {
    Snapshot snapshot = cluster_.build();
    for (const auto& [source, destination, rate] : flows_)
      snapshot.flows.push_back(
          {workload_named(snapshot, source), workload_named(snapshot, destination), rate});
    return snapshot;
  }
  // What crosses each tier afterwards.
  PerTier<double> plan(const PlanMonitor& monitor = {}) {
    const Snapshot before = snapshot();
    plan_ = make_plan(before, {}, options_, monitor).plan;
    after_ = carried_out(before, plan_);
    after_.flows = before.flows;
    return bytes_crossing(after_, options_.network);
  }
  [[nodiscard]] std::string node_of(const std::string& pod) const {
    return after_.nodes[after_.pods[pod_named(after_, pod)].node].name;
  }
  void start_again() {
    cluster_ = {};
    flows_.clear();
  }

  ClusterBuilder cluster_;
  std::vector<NamedFlow> flows_;
  PlanOptions options_{.goal = Goal::traffic, .network = {.routing = Routing::local}};
  Plan plan_;
  Snapshot after_;
};

TEST_F(TrafficGoal, SharesFollowTheRouting) {
  // Callers on a, a, b and c; callees on a and c. Nodes a and b are in two racks of one zone.
  node("a", "east", "1");
  node("b", "east", "2");
  node("c", "west", "1");
  const Snapshot nodes = snapshot();
  const Fabric fabric(options_.network, nodes.nodes);
  const NodeId a{0}, b{1}, c{2};
  EXPECT_EQ(std::vector({fabric.hops(a, a), fabric.hops(a, b), fabric.hops(a, c)}), std::vector({0, 4, 6}));
  const Presence callers = presence_of(fabric, std::array{a, a, b, c});
  const Presence callees = presence_of(fabric, std::array{a, c, kNoNode});
  const struct {
    const char* name;
    Routing routing;
    const Presence& to;
    double node, zone;
  } rows[] = {
      {"random routing multiplies the shares", Routing::random, callees, 0.375, 0.5},
      {"local routing takes the smaller share", Routing::local, callees, 0.75, 0.75},
      {"same-zone routing is random within a zone", Routing::same_zone, callees, 0.5 * 2 / 3 + 0.25, 0.75},
      {"a workload that calls itself at random", Routing::random, callers, 0.375, 0.625},
      {"a workload that calls itself locally", Routing::local, callers, 1, 1},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const PerTier<double> inside = share_inside(fabric, callers, row.to, {row.routing});
    EXPECT_DOUBLE_EQ(inside.node, row.node);
    EXPECT_DOUBLE_EQ(inside.rack, row.node);
    EXPECT_DOUBLE_EQ(inside.zone, row.zone);
  }
  LinkLoads loads(fabric);
  loads.add(fabric, callers, callees, {Routing::local}, 100);
  EXPECT_DOUBLE_EQ(loads.areas.zone[AreaId{0}].leaving, 25);
  EXPECT_DOUBLE_EQ(loads.areas.zone[AreaId{0}].entering, 0);
  EXPECT_DOUBLE_EQ(loads.areas.node[AreaId{2}].entering, 25);
}

TEST_F(TrafficGoal, MovesOnlyForWhatKubeProxyDelivers) {
  const struct {
    const char* name;
    std::vector<const char*> callers, callees;
    bool apportions;
    std::size_t moves;
  } rows[] = {
      {"every caller has a replica in its zone, however uneven",
       {"a", "a", "a", "b"},
       {"a", "b", "b", "b"},
       false,
       0},
      {"a zone's only replica stays for its one caller", {"a", "a", "a", "a", "b"}, {"a", "b"}, false, 0},
      {"a caller without a replica nearby gets one", {"a", "b"}, {"a", "a"}, false, 1},
      {"replicas that Auto has in balance stay so", {"a", "a", "a"}, {"a", "a", "b", "b"}, true, 0},
  };
  for (const auto& row : rows) {
    start_again();
    node("a", "east");
    node("b", "west");
    for (const char* home : row.callers) pinned("web", 100, home);
    for (const char* home : row.callees) pod("api", 100, home);
    pinned("other", 100, "b");
    Snapshot before = snapshot();
    before.services = {{"shop", "api", {{"app", "api"}}, Routing::same_zone, row.apportions}};
    link_traffic(before, std::array{NamedFlow{"shop/web", "shop/api", 1e8}});
    EXPECT_EQ(before.workloads[before.flows.at(0).destination].stays_in_zones, row.apportions) << row.name;
    EXPECT_EQ(moves_of(make_plan(before, {}, {.goal = Goal::traffic}).plan), row.moves) << row.name;
  }
}

TEST_F(TrafficGoal, NothingLeavesAReplicaThatAnswersOnlyOnItsNode) {
  for (const char* name : {"a", "b"}) node(name, "east");
  pod("web", 100, "a");
  pod("cache", 100, "a");
  pinned("other", 100, "b");
  for (const bool node_only : {false, true}) {
    Snapshot before = snapshot();
    before.services = {
        {.space = "shop", .name = "cache", .selector = {{"app", "cache"}}, .node_only = node_only}};
    link_traffic(before, {});
    EXPECT_EQ(moves_of(make_plan(before, {}, {}).plan), node_only ? 0U : 2U);
  }
}

TEST_F(TrafficGoal, SpreadFollowsTheZoneLabelThatIsGiven) {
  for (const char* name : {"a", "b", "c"}) {
    cluster_.node(name).labels["site"] = name;
    cluster_.node(name + std::string("2")).labels["site"] = name;
    pod("web", 100, name);
    pod("api", 100, name);
  }
  flow("web", "api", 1e8);
  options_.network = {.zone_key = "site"};
  plan();
  std::set<std::string> sites;
  for (const Pod& each : after_.pods) sites.insert(after_.nodes[each.node].labels.at("site"));
  EXPECT_EQ(sites.size(), 3U);
}

TEST_F(TrafficGoal, APodGetsAsNearToItsPeerAsThereIsRoom) {
  const struct {
    const char* name;
    std::vector<std::string> full;
  } rows[] = {
      {"on its node", {}},
      {"in its rack", {"a"}},
      {"in its zone", {"a", "b"}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    start_again();
    node("a", "east", "1");
    node("b", "east", "1");
    node("c", "east", "2");
    node("d", "west", "1");
    pinned("db", 500, "a");
    pod("web", 1000, "d");
    for (const std::string& full : row.full) pinned("bulk-" + full, 3200, full);
    flow("web", "db", 1);
    plan();
    EXPECT_EQ(node_of("web-0"), std::string(1, static_cast<char>('a' + row.full.size())));
    ASSERT_EQ(plan_.actions.size(), 1U);
    EXPECT_EQ(plan_.actions.front().reason, "joins shop/db in zone east, to keep their traffic there");
  }
}

TEST_F(TrafficGoal, FewBytesAcrossZonesOutweighManyAcrossNodes) {
  node("a", "east");
  node("b", "east");
  node("c", "west");
  node("d", "west");
  pinned("cache", 100, "a");
  pinned("db", 3900, "c");
  pod("web", 1000, "a");
  flow("web", "cache", 100);
  flow("web", "db", 101);
  plan();
  EXPECT_EQ(node_of("web-0"), "d");
}

TEST_F(TrafficGoal, OnlyWhatTheRoutingDeliversIsWorthAMove) {
  for (const Routing routing : {Routing::random, Routing::same_zone, Routing::local}) {
    start_again();
    options_.network.routing = routing;
    node("a", "east");
    node("b", "west");
    for (const char* where : {"a", "b"}) pinned("db", 100, where);
    for (const char* where : {"a", "a"}) pod("web", 100, where);
    flow("web", "db", 1e6);
    EXPECT_EQ(plan().zone, routing == Routing::random ? 5e5 : 0);
    EXPECT_EQ(moves_of(plan_), routing == Routing::random ? 0U : 1U);
  }
}

TEST_F(TrafficGoal, BytesAreWeighedAgainstRentAndMoves) {
  // A node costs 0.072 an hour, as do a million bytes a second. A move is worth a thousandth of that.
  const struct {
    const char* name;
    Goal goal;
    const char* peer;
    bool stays_anyway;
    double rate;
    const char* ends_on;
  } rows[] = {
      {"a node is closed when its bytes cost less", Goal::cost, "b", false, 0.9e6, "a"},
      {"a node is kept when its bytes cost more", Goal::cost, "b", false, 1.1e6, "c"},
      {"the goal nodes ignores bytes", Goal::nodes, "b", false, 1e9, "a"},
      {"a move that repays is made", Goal::cost, "a", true, 1100, "a"},
      {"a move that does not repay is not", Goal::cost, "a", true, 900, "c"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    start_again();
    options_.goal = row.goal;
    options_.prices = {{.hourly = 0.072}};
    node("a", "east");
    node("b", "west");
    node("c", "west");
    pinned("on-a", 100, "a");
    pinned("on-b", 3900, "b");
    if (row.stays_anyway) pinned("on-c", 100, "c");
    pod("web", 1000, "c");
    flow("web", std::string("on-") + row.peer, row.rate);
    plan();
    EXPECT_EQ(node_of("web-0"), row.ends_on);
  }
}

TEST_F(TrafficGoal, APendingPodLeansTowardsItsPeer) {
  for (const char* peer : {"a", "b"}) {
    start_again();
    options_.goal = Goal::cost;
    node("a", "east");
    node("b", "west");
    pinned("on-a", 2000, "a");
    pinned("on-b", 1000, "b");
    pod("web", 1000, "");
    flow("web", std::string("on-") + peer, 1e5);
    plan();
    EXPECT_EQ(node_of("web-0"), peer);
  }
}

TEST_F(TrafficGoal, ParkingCountsAgainstTheMoveLimit) {
  for (const std::size_t limit : {2U, 3U}) {
    start_again();
    options_.max_moves = limit;
    for (const char* name : {"a", "b", "c"}) node(name, name);
    pinned("db", 1000, "a");
    pinned("cache", 1000, "b");
    pinned("other", 1000, "c");
    pod("web", 3000, "b");
    pod("api", 3000, "a");
    flow("web", "db", 10);
    flow("api", "cache", 1);
    EXPECT_EQ(plan().zone, limit == 3 ? 0 : 1);
    EXPECT_EQ(moves_of(plan_), limit);
  }
}

// Enough talkers for METIS, and for quiet pods to yield.
TEST_F(TrafficGoal, ALargeGraphOfSmallTeamsIsUntangled) {
  constexpr std::size_t kNodes = 60;
  constexpr std::size_t kTeam = 5;
  Random random(Seed{1});
  for (std::size_t at = 0; at < kNodes; ++at) node(std::to_string(at), std::to_string(at % 3));
  for (std::size_t app = 0; app < 1100; ++app) {
    pod(std::to_string(app), 100, std::to_string(random.below(kNodes)));
    if (app % kTeam > 0 && app < 1050) flow(std::to_string(app), std::to_string(app - 1), 1);
  }
  // A clock that counts its readings keeps this short.
  std::atomic<int> readings = 0;
  const PerTier<double> after = plan({.time_spent = [&] { return ++readings / 4000.0; }});
  EXPECT_LT(after.zone, 0.05 * bytes_crossing(snapshot(), options_.network).zone);
}

// The fewest bytes between nodes under local routing, within their CPU and a number of moves.
double least_crossing(const Snapshot& snapshot, std::size_t most_moves) {
  Milp milp;
  IdVector<WorkloadId, IdVector<NodeId, Milp::Variable>> counts;
  IdVector<NodeId, Milp::Sum> loads(snapshot.nodes.size());
  Milp::Sum moves;
  for (const Workload& workload : snapshot.workloads) {
    const auto replicas = static_cast<double>(workload.pods.size());
    const auto cpu = snapshot.pods[workload.pods.front()].spec->containers.front().requests.cpu.value;
    auto& own = counts.emplace_back();
    Milp::Sum all;
    for (const NodeId node : snapshot.nodes.ids()) {
      own.push_back(milp.integer(0, replicas));
      all.push_back({own.back()});
      loads[node].push_back({own.back(), static_cast<double>(cpu)});
      const auto now =
          std::ranges::count(workload.pods, node, [&](PodId pod) { return snapshot.pods[pod].node; });
      moves.push_back({milp.real(0, replicas)});
      milp.at_least({moves.back(), {own.back()}}, static_cast<double>(now));
    }
    milp.equal(all, replicas);
  }
  milp.at_most(moves, static_cast<double>(most_moves));
  double bytes = 0;
  for (const NodeId node : snapshot.nodes.ids())
    milp.at_most(loads[node], static_cast<double>(snapshot.nodes[node].allocatable.cpu.value));
  for (const Flow& flow : snapshot.flows) {
    bytes += flow.bytes_per_second;
    for (const NodeId node : snapshot.nodes.ids()) {
      const Milp::Variable inside = milp.real(0, 1, -flow.bytes_per_second);
      for (const WorkloadId end : {flow.source, flow.destination})
        milp.at_most(
            {{inside, static_cast<double>(snapshot.workloads[end].pods.size())}, {counts[end][node], -1}}, 0);
    }
  }
  return bytes + milp.minimum();
}

TEST_F(TrafficGoal, SmallCasesComeCloseToCbcsOptimum) {
  constexpr std::size_t kApps = 6;
  int cases = 0;
  int exact = 0;
  for_each_seed(10, [&](Seed seed) {
    start_again();
    Random random(seed);
    const std::array<std::string, 3> names{"a", "b", "c"};
    for (const std::string& name : names) node(name, "east");
    std::size_t pods = 0;
    double bytes = 0;
    for (std::size_t app = 0; app < kApps; ++app) {
      const auto millicores = static_cast<std::int64_t>(400 + 100 * random.below(4));
      for (std::size_t left = 1 + random.below(3); left > 0 && pods < 10 + app; --left)
        pod(std::to_string(app), millicores, names[pods++ % names.size()]);
      for (std::size_t peer = 0; peer < app; ++peer) {
        if (peer + 1 < app && random.chance(0.6)) continue;
        flow(std::to_string(app), std::to_string(peer), static_cast<double>(1 + random.below(9)));
        bytes += flows_.back().bytes_per_second;
      }
    }
    options_.keep_spread = false;
    options_.max_moves = index(seed) % 2 == 0 ? 3 : 100;
    const double found = plan({.recurs = index(seed) % 3 == 0}).node;
    const double least = least_crossing(snapshot(), *options_.max_moves);
    EXPECT_GE(found, least - 1e-6);
    EXPECT_LE(found, least + 0.05 * bytes);
    ++cases;
    exact += found < least + 1e-6 ? 1 : 0;
  });
  EXPECT_GE(exact, 0.8 * cases);
}

}  // namespace
}  // namespace plimsoll
