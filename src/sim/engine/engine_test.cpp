#include <gtest/gtest.h>

#include "sim/cast.h"
#include "sim/engine/contention.h"
#include "sim/engine/referee.h"
#include "sim/generators.h"
#include "sim/simulate.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace {

using namespace std::chrono_literals;

constexpr float kGi = 0x1p30F;

double measured(const Outcome& outcome, std::string_view key) {
  return outcome.measures
      .at(std::ranges::find(outcome.measures, key, &Measure::key) - outcome.measures.begin())
      .value;
}

// Machines of 4 cores and 8 GiB, for an hour, without an autoscaler.
Script small_cluster(std::size_t machines) {
  Script script{.duration = 1h, .autoscaler = {.enabled = false}};
  for (std::size_t number = 0; number < machines; ++number)
    script.machines.push_back(make_machine("n" + std::to_string(number), cores_and_gibibytes(4, 8)));
  return script;
}

App& add(Script& script, App app, Usage usage = {}) {
  app.usage = std::move(usage);
  return script.apps.emplace_back(std::move(app));
}

TEST(Latency, IsMeasuredOverPodTimeAndALargeRequestShieldsAPod) {
  Script script = small_cluster(1);
  const auto serve = [&](const char* name, double request, float cores, std::chrono::milliseconds target) {
    App& app = add(script, make_deployment(name, cores_and_gibibytes(request, 1), 1), {{cores}, {kGi}});
    app.owners.front().aims = std::make_shared<const Aims>(Aims{.latency_target = target});
    start_replica_on(app, script.machines.front());
  };
  // The first is half as busy as its one core allows. The second gets 3.5 of the 7 cores that it wants.
  serve("shielded", 1, 0.5, 210ms);
  serve("starved", 3, 7, 210ms);
  const Outcome outcome = simulate(script, {});
  EXPECT_NEAR(measured(outcome, "p50LatencyMilliseconds"), 200, 1);
  EXPECT_NEAR(measured(outcome, "p95LatencyMilliseconds") / (200 * queueing_factor(4, 4)), 1, 0.005);
  EXPECT_EQ(measured(outcome, "podsOverTargetPercent"), 50);
  EXPECT_EQ(measured(outcome, "timeOverTargetPercent"), 50);
}

TEST(Contention, SharesCpuByWeightAndGivesNobodyMoreThanTheyWant) {
  const struct {
    const char* name;
    std::vector<CpuClaim> claims;
    std::vector<double> granted;
  } rows[] = {
      {"with room, all get what they want", {{1, 3}, {3, 0}}, {1, 3}},
      {"without, in proportion to requests", {{4, 1}, {4, 3}}, {1, 3}},
      {"what one leaves goes to the others", {{0.4, 2}, {9, 1}, {9, 2}}, {0.4, 1.2, 2.4}},
  };
  for (auto row : rows) {
    share_cpu(row.claims, 4);
    for (std::size_t claim = 0; claim < row.claims.size(); ++claim)
      EXPECT_NEAR(row.claims[claim].granted, row.granted[claim], 1e-9) << row.name;
  }
  EXPECT_NEAR(queueing_factor(0.5, 1), 2, 1e-9);  // M/M/1, for which it is exact
  EXPECT_LT(queueing_factor(4, 8), 1.05);
}

TEST(Engine, CountsRentAndEnergyExactly) {
  Script script = small_cluster(2);
  script.machines.front().hourly_price = 0.5;
  script.machines.back().asleep = true;
  script.machines.back().power.asleep = 10;
  start_replica_on(add(script, make_deployment("web", cores_and_gibibytes(1, 1), 1), {{2}, {kGi}}),
                   script.machines.front());
  const Outcome outcome = simulate(script, {});
  EXPECT_DOUBLE_EQ(measured(outcome, "nodeHours"), 1);
  EXPECT_DOUBLE_EQ(measured(outcome, "cost"), 0.5);
  EXPECT_DOUBLE_EQ(measured(outcome, "energyKwh"), 0.175 + 0.010);
  EXPECT_DOUBLE_EQ(measured(outcome, "cpuUtilisationPercent"), 50);
  EXPECT_EQ(outcome.series.size(), 12U);
}

TEST(Engine, ContentionSlowsJobsAndCountsAsOverload) {
  const struct {
    const char* name;
    float cores;
    double speed, seconds, overload;
  } rows[] = {{"with room, a job takes its start-up and its work", 2, 1, 630, 0},
              {"a faster machine shortens the work", 2, 2, 330, 0},
              {"with half its CPU, the work takes twice as long", 4, 1, 1230, 100}};
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    Script script = small_cluster(1);
    script.ends_with_last_job = true;
    script.machines.front().node.speed = row.speed;
    add(script, make_job("crunch", cores_and_gibibytes(1, 1), 600s, 2), {{row.cores}, {kGi}});
    const Outcome outcome = simulate(script, {});
    EXPECT_EQ(measured(outcome, "jobsCompleted"), 1);
    EXPECT_DOUBLE_EQ(measured(outcome, "meanJobSeconds"), row.seconds);
    EXPECT_DOUBLE_EQ(measured(outcome, "overloadPercent"), row.overload);
    EXPECT_DOUBLE_EQ(measured(outcome, "nodeHours"), row.seconds / 3600);
  }
}

TEST(Engine, KillsForMemoryAtALimitAndOnAFullNode) {
  const struct {
    const char* name;
    double limit;
    float used;
    double kills;
  } rows[] = {{"at its limit a pod lives", 2, 2, 0},
              {"over its limit it is killed at every attempt", 2, 2.1F, 3},
              {"a node that is just full kills nobody", 0, 8, 0},
              {"a node that is over full does", 0, 8.1F, 3}};
  for (const auto& row : rows) {
    Script script = small_cluster(1);
    add(script, make_job("greedy", cores_and_gibibytes(1, 1), 60s, 1, cores_and_gibibytes(0, row.limit)),
        {{1}, {row.used * kGi}})
        .attempts = 3;
    const Outcome outcome = simulate(script, {});
    EXPECT_EQ(measured(outcome, "oomKills"), row.kills) << row.name;
    EXPECT_EQ(measured(outcome, "jobsCompleted"), row.kills == 0 ? 1 : 0) << row.name;
  }
}

TEST(Engine, WakesAMachineForAPodThatFitsNowhereAndPutsItBackToSleep) {
  Script script = small_cluster(3);
  script.autoscaler.enabled = true;
  for (Machine& machine : script.machines) machine.asleep = true;
  App& app = add(script, make_deployment("web", cores_and_gibibytes(3, 1), 2));
  app.replicas = {2, 2, 1};
  app.departs = 40min;
  const Outcome outcome = simulate(script, {});
  // Two scans see it, and the machine takes 120 s.
  EXPECT_DOUBLE_EQ(measured(outcome, "meanWaitSeconds"), 140);
  std::vector<std::size_t> nodes;
  nodes.reserve(outcome.series.size());
  for (const Reading& reading : outcome.series) nodes.push_back(reading.nodes);
  EXPECT_EQ(nodes, (std::vector<std::size_t>{0, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 0}));
}

TEST(Engine, ReplacesThePodsOfAFailedNode) {
  for (const char* kind : {"Deployment", "StatefulSet"}) {
    Script script = small_cluster(2);
    script.machines.front().outages = {{.from = 4min}};
    start_replica_on(add(script, make_app(kind, "shop", "db", make_spec(cores_and_gibibytes(1, 1)), 1)),
                     script.machines.front());
    const std::vector<Reading> series = simulate(script, {}).series;
    EXPECT_EQ(series[0].pods_running, 1U) << kind;
    EXPECT_EQ(series[1].pods_running, 0U) << kind;
    EXPECT_EQ(series[3].pods_running, 1U) << kind;
  }
}

// Three machines, each with one small pod that has used half a core all week.
Script scattered() {
  Script script = small_cluster(3);
  script.autoscaler.enabled = true;
  script.step = 30min;
  script.past_steps = 336;
  script.duration = 4h;
  for (const Machine& machine : script.machines) {
    start_replica_on(add(script, make_deployment("on-" + machine.node.name, cores_and_gibibytes(1, 1), 1),
                         {std::vector(344, 0.5F), std::vector(344, kGi / 2)}),
                     machine);
  }
  return script;
}

TEST(Engine, RebalancingFreesMachinesUnlessABudgetForbidsIt) {
  Script script = scattered();
  const ControlOptions options{.rebalance = true, .interval = 30min};
  const Outcome free = simulate(script, options);
  EXPECT_EQ(free.series.back().nodes, 1U);
  EXPECT_EQ(measured(free, "evictions"), 2);
  EXPECT_EQ(measured(free, "migratedGiB"), 1);

  script.delays.migration_bytes_per_second = kGi / 2 / 180;
  EXPECT_NEAR(measured(simulate(script, options), "nodeHours") - measured(free, "nodeHours"),
              2 * 180.0 / 3600, 1e-9);

  for (const App& app : script.apps) script.objects.push_back(make_budget(app, 2));
  EXPECT_EQ(simulate(script, options).series.back().nodes, 3U);
}

TEST(Engine, SurviveKeepsAMachineThatRebalancingWouldFreeAndThenRests) {
  ControlOptions options{.rebalance = true, .interval = 30min};
  options.plan.survive = Survive::node;
  const Outcome outcome = simulate(scattered(), options);
  EXPECT_EQ(outcome.series.back().nodes, 2U);
  EXPECT_EQ(measured(outcome, "evictions"), 1);
}

TEST(Engine, APolicyLearnsOfUsageOnlyAfterItsStepAndTheLag) {
  // Each pod's memory jumps in the third hour, so that they no longer share a machine.
  const auto evictions_by_step = [](bool jumps, Seconds lag) {
    Script script = scattered();
    script.autoscaler.enabled = false;
    script.delays.metrics = lag;
    for (App& app : script.apps)
      std::fill(app.usage.cpu.begin() + 340, app.usage.cpu.end(), jumps ? 1.9F : 0.5F);
    std::vector<std::size_t> evictions;
    for (const Reading& reading : simulate(script, {.rebalance = true, .cordon_time = 0s}).series)
      evictions.push_back(reading.evictions);
    return evictions;
  };
  const std::vector<std::size_t> calm = evictions_by_step(false, 0s);
  const std::vector<std::size_t> surprised = evictions_by_step(true, 0s);
  EXPECT_TRUE(std::equal(calm.begin(), calm.begin() + 6, surprised.begin()));
  EXPECT_GT(surprised.back(), calm.back());
  EXPECT_EQ(evictions_by_step(true, 2h).back(), calm.back());
}

class Placements : public Probe {
 public:
  void overhear(const Scene& /*scene*/, const Command& command, Result /*result*/) override {
    if (const auto* bind = std::get_if<Bind>(&command.what)) answers[bind->pod.name] = bind->node;
    if (const auto* mark = std::get_if<MarkUnscheduled>(&command.what))
      answers[mark->pod.name] = mark->message;
  }
  void sample(const Scene& /*scene*/) override {}
  std::vector<Measure> finish(const Scene& /*scene*/) override { return {}; }

  std::map<std::string, std::string> answers;
};

TEST(LargeCluster, AShortlistFindsWhatTheWholeClusterWould) {
  Script script = small_cluster(700);
  script.duration = 10min;
  // Every node has 2 cores to spare, but for one that has 1.
  for (const Machine& machine : script.machines) {
    const double cores = machine.node.name == "n432" ? 3 : 2;
    start_replica_on(
        add(script, make_deployment("on-" + machine.node.name, cores_and_gibibytes(cores, 1), 1)), machine);
  }
  script.machines[MachineId{555}].node.labels["disk"] = "fast";
  const struct {
    const char* name;
    double cores;
    Labels selector;
    const char* answer;
  } rows[] = {{"tightest", 1, {}, "n432"},
              {"rare", 1, {{"disk", "fast"}}, "n555"},
              {"named", 1, {{kHostnameLabel, "n678"}}, "n678"},
              {"huge", 2.5, {}, "0/700 nodes are available: 700 insufficient cpu"}};
  Seconds arrives{0};
  for (const auto& row : rows) {
    PodSpec spec = make_spec(cores_and_gibibytes(row.cores, 1));
    spec.node_selector = row.selector;
    add(script, make_app("StatefulSet", "shop", row.name, spec, 1)).arrives = arrives += 1min;
  }
  Placements placements;
  std::ignore = simulate(script, {}, &placements);
  for (const auto& row : rows) EXPECT_EQ(placements.answers[row.name + std::string("-0")], row.answer);
}

TEST(LargeCluster, AShortlistKeepsNewReplicasSpreadOverZones) {
  // Zone a's nodes are in use and have room, so each is a tighter fit than any of zone b's.
  Script script = small_cluster(700);
  script.duration = 5min;
  for (const MachineId id : script.machines.ids()) {
    Machine& machine = script.machines[id];
    machine.node.labels[kZoneLabel] = index(id) < 100 ? "a" : "b";
    if (index(id) < 100)
      start_replica_on(add(script, make_deployment("on-" + machine.node.name, cores_and_gibibytes(2, 1), 1)),
                       machine);
  }
  add(script, make_deployment("web", cores_and_gibibytes(1.5, 1), 40)).arrives = 1min;
  Placements placements;
  std::ignore = simulate(script, {}, &placements);
  const auto in_zone_a = [](const auto& answer) { return std::stoi(answer.second.substr(1)) < 100; };
  EXPECT_EQ(placements.answers.size(), 40U);
  EXPECT_EQ(std::ranges::count_if(placements.answers, in_zone_a), 20);
}

TEST(Engine, SurvivesZeroDelaysAndEarlyFailures) {
  Script script = small_cluster(2);
  script.duration = 5min;
  script.step = 1min;
  script.delays.start_up = 0s;
  script.autoscaler = {.idle_time = 0s};
  script.machines.back().joins = 1min;
  script.machines.back().outages = {{.from = 0s}};
  add(script, make_deployment("web", cores_and_gibibytes(1, 1), 1));
  add(script, make_deployment("greedy", cores_and_gibibytes(1, 1), 1), {{1}, {9 * kGi}});
  const Outcome outcome = simulate(script, {});
  EXPECT_EQ(outcome.series.back().pods_running, 1U);
  EXPECT_GT(measured(outcome, "oomKills"), 1);
  EXPECT_DOUBLE_EQ(measured(outcome, "nodeHours"), 5.0 / 60);
}

TEST(Engine, HourlyUsageStaysFresh) {
  // The pods cool down in the first half hour, so the only plan that can move them is the one on the hour.
  Script script = scattered();
  script.step = 1h;
  for (App& app : script.apps) {
    app.pods.clear();
    std::shared_ptr<const PodSpec>& spec = app.owners.back().template_spec;
    spec = std::make_shared<const PodSpec>(make_spec(cores_and_gibibytes(3, 1)));
  }
  EXPECT_GT(
      measured(simulate(script, {.plan = {.resize = true}, .rebalance = true, .interval = 1h}), "evictions"),
      0);
}

TEST(Referee, BlowsTheWhistle) {
  Script script = small_cluster(1);
  const ControlOptions options;
  Stage stage(script);
  Referee referee(stage, options);
  App app = make_deployment("web", cores_and_gibibytes(5, 1), 1);
  start_replica_on(app, script.machines.front());
  Object pod{.kind = "Pod", .key = "Pod default/web", .value = PodObject{app.pods.front()}};
  stage.api.put({.kind = "Node", .key = "Node n0", .value = script.machines.front().node});
  stage.api.put(pod);
  EXPECT_THROW(referee.check_room("n0", cores_and_gibibytes(5, 1)), std::logic_error);

  stage.apps.resize(1);
  stage.replicas_by_key[pod.key] = stage.replicas.add({.key = pod.key});
  EXPECT_THROW(referee.check_eviction(pod), std::logic_error);

  pod_in(pod).node_name.clear();
  stage.api.put(pod);
  referee.check_progress();
  stage.now = 2h;
  EXPECT_THROW(referee.check_progress(), std::logic_error);
}

void add_random_app(Script& script, Random& random) {
  const std::array kinds{"Deployment", "Deployment", "Deployment", "StatefulSet", "Job"};
  const std::string kind = kinds[random.below(kinds.size())];
  const auto replicas = static_cast<std::uint32_t>(1 + random.below(3));
  const double cores = draw_between(0.3, 1.3, random);
  PodSpec spec = make_spec(cores_and_gibibytes(cores, 1));
  spec.priority = random.chance(0.15) ? 10 : 0;
  const std::size_t number = script.apps.size();
  App& app = add(script, make_app(kind, "shop", "app" + std::to_string(number), spec, replicas));
  if (kind == "Job") app.work = Seconds(60 + random.below(1800));
  if (script.past_steps > 0) {
    app.usage = {std::vector(script.past_steps, static_cast<float>(cores * draw_between(0.2, 1.2, random))),
                 std::vector(script.past_steps, kGi / 2)};
  }
  if (random.chance(0.3)) script.objects.push_back(make_budget(app, static_cast<std::int32_t>(replicas) - 1));
  if (random.chance(0.3)) {
    app.arrives = Seconds(random.below(1200));
    return;
  }
  // Three neighbouring apps share a machine, and fit.
  for (std::size_t replica = 0; number < script.machines.size() && replica < replicas; ++replica) {
    const Machine& machine = script.machines[id_at<MachineId>((number + replica) % script.machines.size())];
    if (!machine.asleep) start_replica_on(app, machine);
  }
  if (!app.pods.empty() && random.chance(0.1)) app.pods.front().consent = EvictionConsent::refused;
  if (random.chance(0.2)) app.departs = Seconds(1 + random.below(1200));
  if (kind == "Job" || !random.chance(0.3)) return;
  app.replicas.assign(script.past_steps + 1, replicas);
  app.replicas.push_back(static_cast<std::uint32_t>(random.below(5)));
}

Script faulty_script(Random& random) {
  Script script = small_cluster(4 + random.below(3));
  script.duration = 2h;
  script.step = random.chance(0.3) ? 1h : 10min;
  script.past_steps = script.step == 1h ? 150 : 0;
  script.seed = Seed{random.next()};
  script.delays.start_up = Seconds(1 + random.below(40));
  script.delays.termination = Seconds(1 + random.below(40));
  script.autoscaler = {.enabled = random.chance(0.7), .idle_time = Seconds(10 + random.below(600))};
  script.faults = {.lost_commands = 0.3 * random.unit(),
                   .late_events = 0.6 * random.unit(),
                   .between_restarts = Seconds(100 + random.below(1500))};
  script.machines.back().asleep = true;
  for (Machine& machine : script.machines) {
    const Seconds from(random.below(600));
    if (random.chance(0.2)) machine.outages = {{from, from + Seconds(1 + random.below(900))}};
  }
  for (std::size_t apps = 3 + random.below(6); apps > 0; --apps) add_random_app(script, random);
  return script;
}

// For the message of a failure.
class Diary : public Probe {
 public:
  void overhear(const Scene& scene, const Command& command, Result result) override {
    const auto* log = std::get_if<Log>(&command.what);
    if (std::holds_alternative<Announce>(command.what)) return;
    const auto* bind = std::get_if<Bind>(&command.what);
    text += std::to_string(scene.now / 1s) + " s: " +
            (log != nullptr ? log->message
                            : (bind != nullptr ? "bind " + bind->pod.name + " to " + bind->node
                                               : "write " + std::to_string(command.what.index())) +
                                  ", result " + std::to_string(static_cast<int>(result))) +
            "\n";
  }
  void sample(const Scene& /*scene*/) override {}
  std::vector<Measure> finish(const Scene& /*scene*/) override { return {}; }

  std::string text;
};

// The referee throws when plimsoll overcommits a node, takes a workload's last ready pod, evicts a pod that
// must stay, or leaves a pod released or unanswered.
TEST(Faults, LostRepliesLateEventsRestartsAndFailedNodesBreakNothing) {
  double evictions = 0;
  const auto play = [&](Seed seed) {
    Random random(seed);
    const Script script = faulty_script(random);
    const ControlOptions options{.plan = {.resize = script.past_steps > 0 && random.chance(0.7)},
                                 .rebalance = true,
                                 .interval = 15min,
                                 .cooldown = Seconds(random.below(600)),
                                 .settle = Seconds(random.below(60)),
                                 .move_timeout = 3min,
                                 .cordon_time = 5min};
    Diary diary;
    EXPECT_NO_THROW(evictions += measured(simulate(script, options, &diary), "evictions")) << diary.text;
  };
  for_each_seed(300, play);
  // A preemptor arrives just after a bind whose reply is lost and whose event is late.
  play(Seed{12339});
  EXPECT_GT(evictions, 0);
}

TEST(Engine, EqualScriptsGiveEqualOutcomes) {
  for_each_seed(5, [](Seed seed) {
    Random random(seed);
    const Script script = faulty_script(random);
    const Outcome first = simulate(script, {.rebalance = true, .interval = 15min});
    const Outcome second = simulate(script, {.rebalance = true, .interval = 15min});
    for (const Measure& measure : first.measures) {
      if (!measure.timed) {
        EXPECT_EQ(measure.value, measured(second, measure.key)) << measure.key;
      }
    }
  });
}

}  // namespace
}  // namespace plimsoll
