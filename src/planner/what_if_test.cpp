#include "planner/what_if/what_if.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "model/input_error.h"
#include "model/survival_findings.h"
#include "planner/planner.h"
#include "policies/policy.h"
#include "testing/carried_out.h"
#include "testing/cluster_builder.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll::what_if_tests {
namespace {

std::ptrdiff_t moves_in(const Plan& plan) {
  return std::ranges::count(plan.actions, ActionKind::move, &Action::kind);
}

// Nodes of four cores in three zones, each with so many pods of one core.
ClusterBuilder even_cluster(int nodes, int pods_on_each) {
  ClusterBuilder cluster;
  for (int node = 0; node < nodes; ++node) {
    const std::string name = "n" + std::to_string(node);
    cluster.node(name).labels[kZoneLabel] = "z" + std::to_string(node % 3);
    for (int pod = 0; pod < pods_on_each; ++pod) cluster.pod("web", 1000, 100, name);
  }
  return cluster;
}

Assessment plan_to_survive(const Snapshot& snapshot, Survive loss) {
  return make_plan(snapshot, {}, {.keep_spread = false, .survive = loss});
}

TEST(Survive, KeepsAsFewNodesAsTheLossNeeds) {
  const struct {
    const char* name;
    int nodes, pods_on_each;
    Survive loss;
    std::size_t needed;
    bool has_room;
  } rows[] = {
      {"an ordinary plan packs tight, and says that it has no room", 12, 2, Survive::nothing, 6, false},
      {"a node's loss takes one more node", 12, 2, Survive::node, 7, true},
      {"a zone's loss takes half as many again", 12, 2, Survive::zone, 9, true},
      {"exactly a node's room is enough", 4, 3, Survive::node, 4, true},
      {"a full cluster frees nothing, and says that it is short", 4, 4, Survive::node, 4, false},
      {"a cluster that is short of a zone's room frees nothing", 6, 3, Survive::zone, 6, false},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = even_cluster(row.nodes, row.pods_on_each).build();
    const Assessment assessment = plan_to_survive(snapshot, row.loss);
    EXPECT_EQ(assessment.after.nodes, row.needed);
    EXPECT_EQ(assessment.plan.freed_nodes.size(), snapshot.nodes.size() - row.needed);
    EXPECT_EQ(assessment.survival->survives(), row.has_room);
    EXPECT_EQ(moves_in(plan_to_survive(carried_out(snapshot, assessment.plan), row.loss).plan), 0);
    for (const NodeId node : assessment.survival->kept)
      EXPECT_NE(assessment.nodes[node].kept_because.at(0).find("--survive"), std::string::npos);
  }
}

TEST(Survive, CountsPodsThatNoPlanMovesAtTheirTemplatesSize) {
  for (const std::int64_t in_template : {3000, 3001}) {
    ClusterBuilder cluster;
    cluster.node("a");
    cluster.node("b");
    cluster.pod("small", 1000, 100, "b").pod.consent = EvictionConsent::refused;
    PodDraft& pod = cluster.pod("big", 1000, 100, "a");
    pod.pod.consent = EvictionConsent::refused;
    PodSpec larger = pod.spec;
    larger.containers.back().requests.cpu = {in_template};
    cluster.deployment("big", larger);
    const auto survival = plan_to_survive(cluster.build(), Survive::nothing).survival;
    EXPECT_EQ(survival->survives(), in_template == 3000);
    EXPECT_EQ(survival->worst.value_or(Shortfall{}).reason, in_template == 3000 ? "" : "1 insufficient cpu");
  }
}

TEST(Survive, APodTiedToItsNodeIsNoLackOfRoom) {
  ClusterBuilder cluster = even_cluster(3, 1);
  cluster.bound_claim("data").node_affinity = NodeSelector{{.labels = label_is(kHostnameLabel, "n0")}};
  cluster.pod("db", 100, 100, "n0").pod.claims = {"data"};
  const auto survival = plan_to_survive(cluster.build(), Survive::node).survival;
  EXPECT_TRUE(survival->has_room());
  EXPECT_FALSE(survival->survives());
  EXPECT_EQ(survival->tied.reason, "its volume reaches no other node");
}

TEST(Survive, APodThatCannotBeEvaluatedGetsRoomAndIsNotVerified) {
  const std::pair<const char*, void (*)(PodDraft&)> rows[] = {
      {"was not read", [](PodDraft& db) { db.pod.claims = {"unread"}; }},
      {"dynamic", [](PodDraft& db) { db.spec.unsupported = "it has dynamic resource claims"; }},
      {"selects namespaces",
       [](PodDraft& db) {
         db.spec.affinity = {app_term("cache", kZoneLabel)};
         db.spec.affinity.back().namespace_selector = label_is("team", "a");
       }},
  };
  for (const auto& [reason, obscure] : rows) {
    for (const int nodes : {2, 4}) {
      SCOPED_TRACE(reason);
      ClusterBuilder cluster = even_cluster(nodes, 0);
      for (const char* node : {"n0", "n1"}) obscure(cluster.pod("db", 3000, 100, node));
      const Assessment assessment = plan_to_survive(cluster.build(), Survive::node);
      EXPECT_EQ(assessment.after.nodes, nodes == 2 ? 2U : 3U);
      EXPECT_EQ(assessment.survival->has_room(), nodes == 4);
      EXPECT_FALSE(assessment.survival->survives());
      EXPECT_EQ(assessment.survival->unverified.pods, 2U);
      EXPECT_NE(assessment.survival->unverified.reason.find(reason), std::string::npos);
    }
  }
}

TEST(Survive, PodsThatShareAReadWriteOnceClaimReturnTogether) {
  const struct {
    const char* name;
    std::int64_t each;
    bool has_spare, survives;
    std::size_t kept;
  } rows[] = {{"both just fit on one node", 1000, true, true, 0},
              {"room on two nodes is no room", 1001, false, false, 0},
              {"so a spare is kept for both", 1001, true, true, 1}};
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    ClusterBuilder cluster = even_cluster(row.has_spare ? 4 : 3, 0);
    cluster.bound_claim("data");
    for (const char* app : {"x", "y"}) cluster.pod(app, row.each, 100, "n0").pod.claims = {"data"};
    for (const char* node : {"n1", "n2"})
      cluster.pod("job", 2000, 100, node).pod.consent = EvictionConsent::refused;
    const auto survival = plan_to_survive(cluster.build(), Survive::node).survival;
    EXPECT_EQ(survival->survives(), row.survives);
    EXPECT_EQ(survival->kept.size(), row.kept);
  }
}

TEST(Survive, APoolWhoseOtherNodeIsClosedIsShortAndNotTied) {
  for (const std::string state : {"cordoned", "not ready", "named by --drain"}) {
    SCOPED_TRACE(state);
    ClusterBuilder cluster = even_cluster(1, 0);
    cluster.node("g1").labels["pool"] = "g";
    Node& other = cluster.node("g2");
    other.labels["pool"] = "g";
    other.cordoned = state == "cordoned";
    if (other.cordoned) other.taints = {{.key = "node.kubernetes.io/unschedulable"}};
    other.ready = state != "not ready";
    cluster.pod("web", 1000, 100, "g1").spec.node_selector = {{"pool", "g"}};
    PlanOptions options{.survive = Survive::node};
    if (other.ready && !other.cordoned) options.drain = {NodeId{2}};
    const auto survival = make_plan(cluster.build(), {}, options).survival;
    EXPECT_EQ(survival->tied.pods, 0U);
    EXPECT_NE(survival->worst.value_or(Shortfall{}).reason.find("1 " + state), std::string::npos);
  }
}

TEST(Survive, RoomBesideAPodsPartnersIsKeptAndOtherNodesAreStillFreed) {
  ClusterBuilder cluster = even_cluster(12, 0);
  for (const char* node : {"n0", "n1"}) {
    cluster.pod("cache", 1000, 100, node).pod.controller = {};
    cluster.pod("near", 1000, 100, node).spec.affinity = {app_term("cache", kHostnameLabel)};
  }
  for (int node = 2; node < 12; ++node) {
    for (int pod = 0; pod < 2; ++pod) cluster.pod("web", 1000, 100, "n" + std::to_string(node));
  }
  const Assessment assessment = plan_to_survive(cluster.build(), Survive::node);
  EXPECT_TRUE(assessment.survival->survives());
  EXPECT_GE(assessment.plan.freed_nodes.size(), 3U);
}

TEST(Survive, ALivePlanChecksOnlyWhenAsked) {
  const Snapshot snapshot = even_cluster(12, 2).build();
  EXPECT_EQ(make_plan(snapshot, {}, {}, {.recurs = true}).survival, nullptr);
  EXPECT_TRUE(make_plan(snapshot, {}, {.survive = Survive::node}, {.recurs = true}).survival->survives());
}

// The pods that have no place once the freed nodes are removed and the loss has happened.
void add_stranded(WhatIf loss, Snapshot snapshot, const Plan& plan, std::vector<std::string>& stranded) {
  loss.lost_nodes.insert(loss.lost_nodes.end(), plan.freed_nodes.begin(), plan.freed_nodes.end());
  // Pods that were pending anyway are promised nothing.
  for (Pod& pod : snapshot.pods) pod.pinned_because = pod.pending() ? "waits" : nullptr;
  History none;
  const WhatIfFindings findings = suppose(loss, kZoneLabel, snapshot, none);
  const PlanOptions options{.keep_spread = false, .max_moves = 0};
  const Assessment placing = make_plan(snapshot, none, options, {.recurs = true, .only_relieves = true});
  for (const auto& [pod, reason] : placing.plan.unplaced) {
    if (findings.origins[pod] == PodOrigin::lost_node)
      stranded.push_back(snapshot.pods[pod].key() + ": " + reason);
  }
}

// Each pod is on one node and in one zone, so neither kind of loss may strand more than those set apart.
void expect_losses_are_survived(const Snapshot& after, const Assessment& assessment) {
  std::set<std::string> zones;
  std::vector<std::string> by_nodes;
  for (const NodeId node : after.nodes.ids()) {
    if (assessment.nodes[node].pods_after == 0) continue;
    add_stranded({.lost_nodes = {node}}, after, assessment.plan, by_nodes);
    if (assessment.survival->loss == Survive::zone) zones.emplace(after.nodes[node].zone());
  }
  std::vector<std::string> by_zones;
  for (const std::string& zone : zones)
    add_stranded({.lost_zones = {zone}}, after, assessment.plan, by_zones);
  const std::size_t set_apart = assessment.survival->tied.pods + assessment.survival->unverified.pods;
  EXPECT_LE(by_nodes.size(), set_apart) << testing::PrintToString(by_nodes);
  EXPECT_LE(by_zones.size(), set_apart) << testing::PrintToString(by_zones);
}

// Few random clusters could lose a node as they come, so each node gets a twin. Usage is slow to plan with.
RandomCluster roomy_cluster(Seed seed) {
  RandomCluster cluster = random_cluster(seed);
  if (index(seed) % 5 != 0) {
    cluster.history = {};
    cluster.options.resize = false;
  }
  WhatIf twins;
  for (const NodeId node : cluster.snapshot.nodes.ids())
    twins.new_nodes.push_back({.count = 1, .like = node});
  std::ignore = suppose(twins, kZoneLabel, cluster.snapshot, cluster.history);
  return cluster;
}

TEST(Survive, EveryLossThatIsSaidToBeSurvivedIs) {
  const std::vector<std::string> policies = policy_names();
  std::size_t survivable = 0;
  for_each_seed(40, [&](Seed seed) {
    RandomCluster cluster = roomy_cluster(seed);
    PlanOptions& options = cluster.options;
    options.survive = static_cast<Survive>(index(seed) % 3);
    if (index(seed) % 4 == 0) options.policy = policies[index(seed) / 4 % policies.size()];
    // Training would take most of the time.
    if (!policy_of(options).outlook.model.empty()) options.model = "last";
    if (policy_of(options).learn != nullptr) options.knobs["omega"] = 1;
    const Assessment assessment = make_plan(cluster.snapshot, cluster.history, options);
    for (const NodeId node : assessment.survival->kept)
      EXPECT_EQ(std::ranges::count(assessment.plan.freed_nodes, node), 0);
    const Snapshot after = carried_out(cluster.snapshot, assessment.plan);
    if (assessment.survival->has_room()) {
      ++survivable;
      expect_losses_are_survived(after, assessment);
    }
    if (options.policy != "default" || options.survive == Survive::nothing || !options.drain.empty()) return;
    const Assessment again = make_plan(after, cluster.history, options);
    const bool gains = again.after.nodes < again.before.nodes ||
                       again.after.hourly_price < again.before.hourly_price ||
                       std::cmp_less(moves_in(again.plan), again.plan.actions.size()) ||
                       again.usage.nodes_over_line_before > 0;
    EXPECT_TRUE(gains || moves_in(again.plan) == 0);
  });
  RecordProperty("survivable", static_cast<int>(survivable));
  EXPECT_GT(survivable, 0U);
}

TEST(WhatIf, ALossTakesWhatBelongsToTheNodeAndTheHistoryFollows) {
  ClusterBuilder cluster;
  cluster.node("a");
  cluster.node("b");
  cluster.pod("bare", 100, 100, "a").pod.controller = {};
  cluster.pod("agent", 100, 100, "a").pod.controller = {"DaemonSet", "agent"};
  const PodSpec small = cluster.pod("web", 100, 100, "a").spec;
  cluster.pod("web", 100, 100, "b");
  PodSpec larger = small;
  larger.containers.back().requests.cpu = {700};
  cluster.deployment("web", larger);
  cluster.budget("web", 1);
  Snapshot snapshot = cluster.build();
  History history{.steps = 1};
  history.workloads.resize(snapshot.workloads.size());
  history.workloads[workload_named(snapshot, "web")] = {.usage = {{0.5F}, {1}},
                                                        .skews = {{pod_named(snapshot, "web-1"), 2}}};

  const WhatIfFindings findings = suppose({.lost_nodes = {NodeId{0}}}, kZoneLabel, snapshot, history);
  EXPECT_EQ(findings.gone_for_good, std::vector<std::string>{"shop/bare-0"});
  EXPECT_EQ(findings.gone_with_nodes, 1U);
  ASSERT_EQ(snapshot.pods.size(), 2U);
  const Pod& returned = snapshot.pods[pod_named(snapshot, "web-0")];
  EXPECT_TRUE(returned.pending());
  EXPECT_EQ(returned.spec->containers.back().requests.cpu, Millicores{700});
  EXPECT_EQ(snapshot.budgets.at(0).disruptions_allowed, 0);
  ASSERT_EQ(history.workloads.size(), 1U);
  EXPECT_EQ(history.workloads[returned.workload].skews.at(0).pod, pod_named(snapshot, "web-1"));
  EXPECT_THROW(std::ignore = suppose({.lost_nodes = {NodeId{0}}}, kZoneLabel, snapshot, history), InputError);
}

TEST(WhatIf, ANewNodeHasItsModelsDaemonsAndAttachLimits) {
  ClusterBuilder cluster = even_cluster(2, 0);
  cluster.pod("agent", 100, 100, "n0").pod.controller = {"DaemonSet", "agent"};
  cluster.pod("elsewhere", 100, 100, "n1").pod.controller = {"DaemonSet", "elsewhere"};
  cluster.rest().storage.attach_limits = {{"n0", "disk", 7}, {"n1", "disk", 3}};
  Snapshot snapshot = cluster.build();
  History none;
  const WhatIf question{.lost_zones = {"z0"}, .new_nodes = {{.count = 1, .like = NodeId{0}}}};
  const WhatIfFindings findings = suppose(question, kZoneLabel, snapshot, none);
  const Node& node = snapshot.nodes[findings.added_nodes.at(0)];
  EXPECT_EQ(node.zone(), "z1");
  EXPECT_EQ(node.labels.at(kHostnameLabel), "new-node-1");
  EXPECT_EQ(std::ranges::count(findings.origins, PodOrigin::new_node), 1);
  EXPECT_EQ(snapshot.pods[pod_named(snapshot, "agent-new-node-1")].node, findings.added_nodes.at(0));
  EXPECT_EQ(snapshot.storage.attach_limits.back().count, 7);
}

// make_plan throws when the verifier refuses its plan.
TEST(WhatIf, ChangedRandomClustersArePlanned) {
  for_each_seed(10, [](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    cluster.options.drain.clear();
    const WhatIf question{.lost_nodes = {NodeId{1}}, .new_nodes = {{.count = 2, .like = NodeId{0}}}};
    const WhatIfFindings findings = suppose(question, kZoneLabel, cluster.snapshot, cluster.history);
    EXPECT_EQ(findings.origins.size(), cluster.snapshot.pods.size());
    std::ignore = make_plan(cluster.snapshot, cluster.history, cluster.options);
  });
}

}  // namespace
}  // namespace plimsoll::what_if_tests
