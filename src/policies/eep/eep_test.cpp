#include "policies/eep/eep.h"

#include <gtest/gtest.h>

#include "cost/elasticity.h"
#include "cost/network.h"
#include "planner/batch.h"
#include "planner/planner.h"
#include "policies/eep/barrier.h"
#include "policies/eep/forecasts.h"
#include "testing/cluster_builder.h"
#include "testing/hourly_history.h"
#include "testing/seeds.h"

namespace plimsoll::eep {
namespace {

constexpr double kSixPlaces = 1e-6;
using Words = std::vector<std::string>;
using EepKnobs = decltype(PlanOptions::knobs);

TEST(EepModel, GivesTheWorkedValues) {
  const PowerCurve curve;
  EXPECT_DOUBLE_EQ(watts(curve, {0.5, 0.5}), 137.5);
  EXPECT_DOUBLE_EQ(joules(137.5, Seconds(300)), 41'250);
  EXPECT_DOUBLE_EQ(watts(curve, {0.5, 0.5}, PowerLaw::linear), 175);

  // Merging two hosts saves nothing unless the empty one sleeps.
  EXPECT_DOUBLE_EQ(2 * watts(curve, {0.25, 0.25}), 218.75);
  EXPECT_DOUBLE_EQ(watts(curve, {0.5, 0.5}) + watts(curve, {}), 237.5);
  EXPECT_DOUBLE_EQ(watts(curve, {0.5, 0.5}) + curve.asleep, 137.5);

  EXPECT_DOUBLE_EQ(Weights().q({.gigabit_hops = 2 * mean_hops({}), .gibibytes_moved = 4}), 16);
  EXPECT_DOUBLE_EQ(Weights().q({.gigabit_hops = 2 * mean_hops({0, 1, 1})}), 4);
  Terms all;
  for (const double energy : {10, 20}) all += {.watts = energy};
  for (const double delta : {1, 2, 3}) all += {.gigabit_hops = delta};
  EXPECT_DOUBLE_EQ(Weights().q(all), 36);
  EXPECT_DOUBLE_EQ((Weights{.energy = 3, .eta = 2}.q(all)), 102) << "the printed double sum";

  EXPECT_NEAR(elasticity_at(Utilisation{0.5, 0.25, 0.75}.peak()), 0.357374, kSixPlaces);
  EXPECT_NEAR(scalability(elasticity_at(0.5), 0.2), 0.420115, kSixPlaces);
  EXPECT_EQ(scalability(0.1, 0.2), 0);
}

TEST(EepBarrier, FindsTheBestUtilisation) {
  const struct {
    const char* name;
    double tau;
    PowerLaw law;
    double utilisation, cost, target;
  } rows[] = {
      {"the optimum is inside the floor", 0.2, PowerLaw::product, 0.816497, 244.948974, 0.274073},
      {"the floor binds", 0.3, PowerLaw::product, 0.796390, 245.025117, 0.3},
      {"under linear power it always binds", 0.3, PowerLaw::linear, 0.796390, 245.025117, 0.3},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const double best = best_utilisation({}, row.tau, row.law);
    EXPECT_NEAR(best, row.utilisation, kSixPlaces);
    EXPECT_NEAR(100 / best + 150 * best, row.cost, kSixPlaces);
    EXPECT_NEAR(elasticity_at(best), row.target, kSixPlaces);
  }
}

TEST(EepBarrier, AgreesWithTheClosedFormOnAnyCurve) {
  for (const double idle : {0.01, 1.0, 100.0, 1e5}) {
    for (const double rise : {0.0, 0.5, 150.0, 1e5}) {
      for (const double tau : {0.0, 0.5, kTau.most}) {
        const double exact = rise == 0 ? 1 : std::sqrt(idle / rise);
        EXPECT_NEAR(best_utilisation({{idle, idle + rise}}, tau), std::min(exact, utilisation_at(tau)), 1e-4)
            << idle << " " << rise << " " << tau;
      }
    }
  }
  EXPECT_NEAR(best_utilisation({{0, 100}}, 0.2), 0, 1e-4) << "with no idle power, packing gains nothing";
}

TEST(EepBarrier, StaysWithinTheGapOfTheoremOne) {
  // (x − 2)² on [0, 1] is least at 1.
  const std::array<Constraint, 3> constraints{{{-1, 0}, {1, -1}, {1, -1.5}}};
  for (const double psi : {1.0, 10.0, 1e4}) {
    const double x = centre([](double at) { return Derivatives{2 * (at - 2), 2}; }, constraints, psi, 0.5);
    EXPECT_GT((x - 2) * (x - 2), 1);
    EXPECT_LE((x - 2) * (x - 2), 1 + 3 / psi);
  }
}

TEST(EepForecasts, CommitToTheMostFrequentGroup) {
  const std::vector<Group> groups = grouped({0.30, 0.32, 0.35, 0.70, 0.72}, 2);
  ASSERT_EQ(groups.size(), 2U);
  EXPECT_DOUBLE_EQ(groups[0].frequency, 0.6);
  EXPECT_DOUBLE_EQ(groups[1].frequency, 0.4);

  const struct {
    const char* name;
    std::vector<double> forecasts;
    std::size_t kappa;
    double value;
  } rows[] = {
      {"the worked example", {0.70, 0.30, 0.72, 0.35, 0.32}, 2, 0.35},
      {"a tie goes to the higher group", {0.1, 0.2, 0.8, 0.9}, 2, 0.9},
      {"one group gives the highest", {0.1, 0.1, 0.9}, 1, 0.9},
      {"equal forecasts stay together", {0.1, 0.1, 0.9}, 3, 0.1},
      {"one forecast is itself", {0.4}, 2, 0.4},
  };
  for (const auto& row : rows) EXPECT_DOUBLE_EQ(committed(row.forecasts, row.kappa), row.value) << row.name;
  EXPECT_EQ(likeliest<int>({{2, 0.5}, {2, 0.6}, {3, 0.8}}), 3);
}

// Hosts of 10 cores that draw 100 to 250 W. "a1" is in zone a. A pod of `percent` takes that share of a
// host's CPU, and 1 GiB.
struct Site {
  ClusterBuilder builder;
  PlanOptions options{.policy = "eep", .keep_spread = false, .power = {PowerRow()}};
  std::vector<NamedFlow> gigabits;

  // Each pod is an app and its percent. A host without a name holds the pending ones.
  using Pods = std::vector<std::pair<std::string, std::int64_t>>;
  using Layout = std::vector<std::pair<std::string, Pods>>;

  explicit Site(const Layout& layout) {
    for (const auto& [host, pods] : layout) {
      if (!host.empty()) builder.node(host, 10'000, 102'400).labels[kZoneLabel] = host.substr(0, 1);
      for (const auto& [app, percent] : pods) builder.pod(app, 100 * percent, 1024, host);
    }
  }

  [[nodiscard]] Snapshot build() const {
    Snapshot snapshot = builder.build();
    for (const NamedFlow& flow : gigabits) {
      snapshot.flows.push_back({workload_named(snapshot, flow.source),
                                workload_named(snapshot, flow.destination),
                                flow.bytes_per_second * kBytesPerGigabit});
    }
    return snapshot;
  }

  // "web-0 a2" for each action, in the order of the pods' names.
  [[nodiscard]] static Words words_of(const Snapshot& snapshot, const Plan& plan) {
    Words words;
    for (const Action& action : plan.actions)
      words.push_back(snapshot.pods[action.pod].name + " " + snapshot.nodes[action.to].name);
    std::ranges::sort(words);
    return words;
  }
  [[nodiscard]] Words plan(const Snapshot& snapshot, const History& history = {}) const {
    return words_of(snapshot, make_plan(snapshot, history, options).plan);
  }
  [[nodiscard]] Words plan() const { return plan(build()); }
};

struct SiteRow {
  const char* name;
  Site::Layout layout;
  Words actions;
  EepKnobs knobs;
  std::vector<NamedFlow> gigabits;
  const char* policy = "eep";
};

void check(const std::vector<SiteRow>& rows) {
  for (const SiteRow& row : rows) {
    Site site(row.layout);
    site.options.policy = row.policy;
    site.options.knobs = row.knobs;
    site.gigabits = row.gigabits;
    EXPECT_EQ(site.plan(), row.actions) << row.name;
  }
}

TEST(EepConsolidation, EmptiesHostsAsThePaperSays) {
  const Site::Layout split{{"a1", {{"x", 10}}}, {"a2", {{"y", 65}}}, {"b1", {{"x", 10}, {"z", 55}}}};
  check({
      {"the emptier of two initiators goes to the other",
       {{"a1", {{"x", 20}}}, {"a2", {{"y", 10}}}},
       {"y-0 a1"}},
      {"a host under ε does not", {{"a1", {{"x", 20}}}, {"a2", {{"y", 16}}}}, {}, {{"epsilon", 0.9}}},
      {"one over it does", {{"a1", {{"x", 20}}}, {"a2", {{"y", 15}}}}, {"y-0 a1"}, {{"epsilon", 0.9}}},
      {"an acceptor may be filled to E*", {{"a1", {{"x", 71}}}, {"a2", {{"y", 10}}}}, {"y-0 a1"}},
      {"and no further", {{"a1", {{"x", 72}}}, {"a2", {{"y", 10}}}}, {}},
      {"a higher τ raises E*", {{"a1", {{"x", 71}}}, {"a2", {{"y", 10}}}}, {}, {{"tau", 0.3}}},
      {"a drain is complete or not made", {{"a1", {{"x", 70}}}, {"a2", {{"y", 10}, {"z", 5}}}}, {}},
      {"no host is woken for a drain", {{"a1", {{"x", 10}}}, {"a2", {}}}, {}},
      {"the largest Ω wins", {{"a1", {{"x", 10}}}, {"a2", {{"y", 70}}}, {"a3", {{"z", 65}}}}, {"x-0 a3"}},
      {"unless another holds the tenant",
       {{"a1", {{"x", 10}}}, {"a2", {{"x", 10}, {"y", 60}}}, {"a3", {{"z", 65}}}},
       {"x-0 a2"}},
      {"a receiver waits out the round",
       {{"a1", {{"x", 5}}}, {"a2", {{"y", 6}}}, {"a3", {{"z", 65}}}},
       {"x-0 a2"}},
      {"a stranger in the partition comes before the tenant outside it", split, {"x-0 a2"}},
      {"unless tenants come first", split, {"x-0 b1"}, {{"tenants-first", 1}}},
      {"when all refuse, the leaders relay",
       {{"a1", {{"x", 10}}}, {"a2", {{"y", 75}}}, {"b1", {{"z", 65}}}},
       {"x-0 b1"}},
      {"no drain that costs more in migration than it saves",
       {{"a1", {{"x", 20}}}, {"a2", {{"y", 10}}}},
       {},
       {{"migration-weight", 471}}},
      {"the 94 W that it saves for five slots pay for less",
       {{"a1", {{"x", 20}}}, {"a2", {{"y", 10}}}},
       {"y-0 a1"},
       {{"migration-weight", 469}}},
      {"nor one that adds more in traffic",
       {{"a1", {{"x", 10}}}, {"a2", {{"y", 75}}}, {"b1", {{"z", 65}}}},
       {},
       {},
       {{"x", "y", 25}}},
  });
}

TEST(EepPlacement, PrefersTheTenantThenAnAwakeHostThenWakesOne) {
  const auto with = [](std::int64_t first, std::int64_t second) {
    return Site::Layout{
        {"a1", {}}, {"a2", {{"x", 10}, {"y", first}}}, {"a3", {{"z", second}}}, {"", {{"x", 10}}}};
  };
  const EepKnobs still{{"epsilon", 1}};
  check({
      {"the tenant's host, though it is fuller", with(60, 20), {"x-1 a2"}, still},
      {"a stranger when that would pass E*", with(65, 20), {"x-1 a3"}, still},
      {"a sleeping host when all would", with(65, 75), {"x-1 a1"}, still},
      {"the most elastic when none keeps τ",
       {{"a1", {{"y", 85}}}, {"a2", {{"z", 80}}}, {"", {{"x", 10}}}},
       {"x-0 a2"}},
      {"a host in the tenant's partition is woken first",
       {{"a1", {}}, {"b1", {{"x", 50}}}, {"b2", {}}, {"", {{"x", 50}}}},
       {"x-1 b2"}},
      {"a host that takes a new pod is not emptied",
       {{"a1", {{"x", 5}}}, {"a2", {{"y", 65}}}, {"", {{"x", 5}}}},
       {"x-1 a1"}},
  });
}

TEST(EepBaselines, LeaveOutWhatThePaperSays) {
  const Site::Layout arriving{{"a1", {}}, {"a2", {{"y", 80}}}, {"", {{"x", 15}}}};
  const Site::Layout idle{{"a1", {{"x", 20}}}, {"a2", {{"y", 10}}}};
  const Site::Layout talking{{"a1", {{"y", 65}}}, {"b1", {{"z", 70}}}, {"", {{"x", 10}}}};
  check({
      {"RM-Q fills a host past the floor", arriving, {"x-0 a2"}, {}, {}, "rm-q"},
      {"RM-Q adds the least power", talking, {"x-0 a1"}, {}, {}, "rm-q"},
      {"RM-Q counts traffic too", talking, {"x-0 b1"}, {}, {{"x", "z", 1}}, "rm-q"},
      {"RM-Q ignores what moves cost", idle, {"y-0 a1"}, {{"migration-weight", 1000}}, {}, "rm-q"},
      {"RM-E takes the emptiest",
       {{"a1", {{"y", 5}}}, {"a2", {}}, {"", {{"x", 5}}}},
       {"x-0 a2"},
       {},
       {},
       "rm-e"},
      {"RM-E moves nothing", idle, {}, {}, {}, "rm-e"},
      {"ES-only consolidates", idle, {"y-0 a1"}, {}, {}, "es-only"},
      {"VPA-Ẽ does not", idle, {}, {}, {}, "vpa-e"},
  });
  for (const std::string_view name : kBaselines) EXPECT_NE(find_policy(name), nullptr) << name;
}

TEST(EepTenants, MayBeNamespaces) {
  Site site({{"a1", {{"x", 10}}}, {"a2", {{"y", 70}}}, {"a3", {}}});
  site.builder.pod("z", 6500, 1024, "a3").pod.space = "other";
  EXPECT_EQ(site.plan(), Words{"x-0 a3"});
  site.options.knobs["namespace-tenants"] = 1;
  EXPECT_EQ(site.plan(), Words{"x-0 a2"});
}

TEST(EepLinks, KeepTheFloor) {
  // a2 has the larger Ω, and would send x's gigabit. At τ = 0.2 a link may be 87% full.
  Site site({{"a1", {{"x", 10}}}, {"a2", {{"y", 65}}}, {"a3", {{"z", 70}}}, {"a4", {{"peer", 80}}}});
  site.gigabits = {{"x", "peer", 1}};
  for (const auto& [bandwidth, action] : std::map<std::string, std::string>{
           {"1.15", "x-0 a2"}, {"1.14", "x-0 a3"}, {"fast", "x-0 a2"}, {"-1", "x-0 a2"}}) {
    Snapshot snapshot = site.build();
    snapshot.nodes[node_named(snapshot, "a2")].labels[std::string(kBandwidthLabel)] = bandwidth;
    EXPECT_EQ(site.plan(snapshot), Words{action}) << bandwidth;
  }

  // Each of the two flows fits the zone's link, but together they do not.
  Site far({{"a1", {{"x", 5}, {"w", 5}}}, {"a2", {{"peer", 80}}}, {"b1", {{"y", 65}}}});
  far.gigabits = {{"x", "peer", 1}, {"w", "peer", 1}};
  far.options.network.capacity.zone = 2 * kBytesPerGigabit;
  EXPECT_EQ(far.plan(), Words{});
  far.options.network.capacity.zone = 3 * kBytesPerGigabit;
  EXPECT_EQ(far.plan(), (Words{"w-0 b1", "x-0 b1"}));
}

TEST(EepLeaders, AreNamedAndNeededToCrossPartitions) {
  const auto reason = [](const Site& site, const Snapshot& snapshot) {
    const Plan plan = make_plan(snapshot, {}, site.options).plan;
    return plan.actions.empty() ? "" : plan.actions.front().reason;
  };
  const Site near({{"a1", {{"x", 20}}}, {"a2", {{"y", 10}}}, {"a3", {}}, {"a4", {}}});
  EXPECT_EQ(reason(near, near.build()), "empties a2, in the partition that a3 leads");
  const Site far({{"a1", {{"x", 10}}}, {"a2", {{"y", 75}}}, {"b1", {{"z", 65}}}, {"b2", {{"w", 80}}}});
  EXPECT_EQ(reason(far, far.build()), "empties a1, relayed by leader a1 to leader b1");

  for (const char* failed : {"a2", "b2"}) {
    Snapshot snapshot = far.build();
    snapshot.nodes[node_named(snapshot, failed)].ready = false;
    EXPECT_EQ(reason(far, snapshot), "") << failed << " was needed for a majority";
  }
  Snapshot snapshot = near.build();
  for (const char* failed : {"a3", "a4"}) snapshot.nodes[node_named(snapshot, failed)].ready = false;
  EXPECT_EQ(reason(near, snapshot), "empties a2");
}

// Hosts m1 to m4 are a1 to a4, and m5 to m8 are b5 to b8. The paper gives no sizes.
TEST(EepTestbed, BringsTenantsFiveAndTenTogetherInTwoMoves) {
  Site site({{"a1", {{"t1", 32}, {"t2", 32}}},
             {"a2", {{"t3", 32}, {"t4", 32}}},
             {"a3", {{"t5", 15}}},
             {"a4", {{"t6", 22}, {"t7", 22}, {"t8", 22}}},
             {"b5", {{"t9", 64}}},
             {"b6", {{"t5", 14}}},
             {"b7", {{"t10", 15}}},
             {"b8", {{"t10", 15}}}});
  EXPECT_EQ(site.plan(), (Words{"t10-1 b7", "t5-0 a1", "t5-1 b7"})) << "Algorithm 5 stays in the partition";
  site.options.knobs["tenants-first"] = 1;
  EXPECT_EQ(site.plan(), (Words{"t10-0 b8", "t5-1 a3"}));
}

// Q over ω slots, with the moves that it takes to get there, worked out from nothing but the layout.
double horizon_cost(const Snapshot& snapshot, const PlanOptions& options, const Target& layout) {
  Terms slot;
  double moved = 0;
  IdVector<NodeId, double> loads(snapshot.nodes.size());
  for (const PodId pod : layout.ids()) {
    loads[layout[pod]] +=
        static_cast<double>(snapshot.pods[pod].spec->containers.front().requests.cpu.value) / 1e4;
    moved += layout[pod] == snapshot.pods[pod].node ? 0 : 1;
  }
  for (const double load : loads) slot.watts += load == 0 ? 0 : watts({}, {load, load});
  const Fabric fabric(options.network, snapshot.nodes);
  for (const Flow& flow : snapshot.flows) {
    const auto node_of = [&](WorkloadId id) { return layout[snapshot.workloads[id].pods.front()]; };
    slot.gigabit_hops += flow.bytes_per_second / kBytesPerGigabit *
                         fabric.hops(node_of(flow.source), node_of(flow.destination));
  }
  return kOmega.in(options)*Weights::in(options).q(slot) + kMigrationWeight.in(options)*moved;
}

// Four pods on the first two hosts may each stay or swap hosts. They talk to a peer on a third, which is
// full.
TEST(EepGate, AgreesWithEnumeration) {
  std::size_t drains = 0;
  std::size_t stays = 0;
  for_each_seed(60, [&](Seed seed) {
    Random random(seed);
    const auto size = [&] { return static_cast<std::int64_t>(1 + random.below(20)); };
    Site site({{"a1", {{"p", size()}, {"q", size()}}},
               {"b1", {{"r", size()}, {"s", size()}}},
               {"b2", {{"peer", 90}}}});
    for (const char* app : {"p", "q", "r", "s"}) site.gigabits.push_back({app, "peer", 10 * random.unit()});
    site.gigabits.push_back({"p", "r", 5 * random.unit()});
    site.options.knobs["migration-weight"] = 700 * random.unit();
    const Snapshot snapshot = site.build();

    Target home;
    for (const Pod& pod : snapshot.pods) home.push_back(pod.node);
    // The paper's ρ, over every vector that leaves the layout alone or empties a host.
    double least = horizon_cost(snapshot, site.options, home);
    const double staying = least;
    for (std::size_t rho = 1; rho < 16; ++rho) {
      Target layout = home;
      for (std::size_t pod = 0; pod < 4; ++pod)
        layout[id_at<PodId>(pod)] = id_at<NodeId>((pod / 2) ^ ((rho >> pod) & 1));
      if (std::ranges::count(layout, layout.front()) == 4)
        least = std::min(least, horizon_cost(snapshot, site.options, layout));
    }

    Target reached = home;
    for (const Action& action : make_plan(snapshot, {}, site.options).plan.actions)
      reached[action.pod] = action.to;
    EXPECT_EQ(reached != home, least < staying);
    EXPECT_EQ(horizon_cost(snapshot, site.options, reached) < staying, least < staying);
    ++(reached == home ? stays : drains);
  });
  EXPECT_GT(drains, 10U);
  EXPECT_GT(stays, 10U);
}

TEST(EepHosts, WaitWhenTheirForecastIsHigh) {
  Site site({{"a1", {{"x", 10}}}, {"a2", {{"y", 30}}}});
  const Snapshot snapshot = site.build();
  const auto history = [&](std::size_t hours) {
    HourlyHistory past(snapshot, hours);
    past.usage("x", [](std::size_t hour) { return hour % 8 == 7 ? 7500 : 2500; }, flat(1024));
    return past.history();
  };
  site.options.knobs["omega"] = 3;
  EXPECT_EQ(site.plan(snapshot, history(84)), Words{"x-0 a2"}) << "the next slot is quiet";
  EXPECT_EQ(site.plan(snapshot, history(87)), Words{}) << "25% now and 75% next is under ε";
  EXPECT_EQ(site.plan(snapshot, history(23)), Words{"x-0 a2"}) << "nothing is forecast in the warm-up";

  const Demand demand = renew_forecast(snapshot, history(87), site.options, nullptr).demand;
  std::vector<float> shares = demand.workloads[workload_named(snapshot, "x")].cpu.recent;
  for (float& share : shares) share /= 10'000;
  EXPECT_NEAR(elasticity_at(Prospects(demand, site.options).next_utilisation(shares)), 0.357374, 0.01);

  site.options.policy = "es-only";
  EXPECT_EQ(site.plan(snapshot, history(87)), Words{"x-0 a2"});
}

// x goes from one replica to three for one slot in every six.
History scaling_history(const Snapshot& snapshot, std::size_t hours) {
  HourlyHistory past(snapshot, hours);
  past.usage("y", flat(6000), flat(1024));
  std::vector<std::uint32_t>& replicas = past.usage("x", flat(1000), flat(1024)).replicas;
  for (std::size_t hour = 5; hour < hours; hour += 6) replicas[hour] = 3;
  return past.history();
}

TEST(EepLeaders, ForecastWhoScalesAndByHowMuch) {
  Site site({{"a1", {{"x", 10}}}, {"a2", {{"y", 65}}}});
  site.options.knobs["omega"] = 2;
  const Snapshot snapshot = site.build();
  const std::vector<WorkloadId> both{workload_named(snapshot, "y"), workload_named(snapshot, "x")};
  const Forecast before = renew_forecast(snapshot, scaling_history(snapshot, 62), site.options, nullptr);
  EXPECT_EQ(Prospects(before.demand, site.options).next_scaling(both), Scaling());
  const Forecast due = renew_forecast(snapshot, scaling_history(snapshot, 65), site.options, before.lessons);
  EXPECT_EQ(due.demand.learned, before.demand.learned) << "the trees are handed on";
  EXPECT_EQ(Prospects(due.demand, site.options).next_scaling(both), (Scaling{both[1], 2}));

  EXPECT_EQ(site.plan(snapshot, scaling_history(snapshot, 62)), Words{"x-0 a2"});
  EXPECT_EQ(site.plan(snapshot, scaling_history(snapshot, 65)), Words{}) << "its host waits";

  // Room for two more is kept beside x, so a stranger of 55% has to wake a host.
  site.builder.node("a3", 10'000, 102'400).labels[kZoneLabel] = "a";
  site.builder.pod("z", 5500, 1024);
  const Snapshot later = site.build();
  for (const auto& [hours, action] : std::map<std::size_t, std::string>{{62, "z-0 a1"}, {65, "z-0 a3"}}) {
    const Demand demand = renew_forecast(later, scaling_history(later, hours), site.options, nullptr).demand;
    EXPECT_EQ(Site::words_of(later, plan_batch(later, demand, site.options)), Words{action});
  }
}

TEST(EepForecasts, StartAsSoonAsTheWarmUpEnds) {
  Site site({{"a1", {{"x", 10}}}, {"a2", {{"y", 65}}}});
  site.options.knobs["omega"] = 1;
  const Snapshot snapshot = site.build();
  const Forecast early = renew_forecast(snapshot, scaling_history(snapshot, 23), site.options, nullptr);
  EXPECT_EQ(early.demand.learned, nullptr);
  EXPECT_NE(
      renew_forecast(snapshot, scaling_history(snapshot, 24), site.options, early.lessons).demand.learned,
      nullptr);
}

}  // namespace
}  // namespace plimsoll::eep
