#include <gtest/gtest.h>

#include "control/cpu_shares.h"
#include "control/loan_note.h"
#include "control/shifter.h"
#include "control/world_test.h"
#include "sim/cast.h"
#include "sim/engine/contention.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"
#include "sim/simulate.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace {
namespace shifting {

using namespace std::chrono_literals;

constexpr Instant kFirstDecision = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1);

TEST(CpuShares, GoFromFreeRoomAndPodsAtEaseToPodsThatMiss) {
  struct Holder {
    std::int64_t cpu;
    double strain;
  };
  // Each began with 1000m, and may have from 700m to 1800m.
  const struct {
    const char* name;
    std::vector<Holder> pods;
    std::int64_t room;
    std::vector<std::int64_t> next;
  } rows[] = {
      {"a pod just on its target stays", {{1000, 1}}, 900, {1000}},
      {"a pod just over it grows by a tenth", {{1000, 1.01}}, 900, {1100}},
      {"a pod far over it grows by no more than 60%", {{1000, 50}}, 900, {1600}},
      {"growth ends at the upper bound", {{1700, 50}}, 900, {1800}},
      {"growth ends with the room", {{1000, 50}}, 200, {1200}},
      {"a crumb of room is not worth a resize", {{1000, 50}}, 45, {1000}},
      {"free room is used before a neighbour's CPU", {{1000, 1.01}, {1000, 0.1}}, 100, {1100, 1000}},
      {"a neighbour gives only what is needed", {{1000, 1.01}, {1000, 0.1}}, 0, {1100, 900}},
      {"and at most a quarter", {{1000, 50}, {1000, 0.1}}, 0, {1250, 750}},
      {"and not past its lower bound", {{1000, 50}, {800, 0.1}}, 0, {1100, 700}},
      {"a neighbour in the dead band gives nothing", {{1000, 50}, {1000, 0.7}}, 0, {1000, 1000}},
      {"one just under it gives a little", {{1000, 50}, {1000, 0.69}}, 0, {1065, 935}},
      {"nobody gives unasked", {{1000, 0.9}, {1000, 0.1}}, 0, {1000, 1000}},
      {"an overcommitted node is made good first", {{1000, 50}, {1000, 0.1}}, -100, {1150, 750}},
      {"scarce CPU goes to the pod nearest its target", {{1000, 9}, {1000, 1.01}}, 100, {1000, 1100}},
      {"a lender that misses recalls its loan", {{1300, 2}, {700, 1.1}}, 0, {1000, 1000}},
      {"a borrower at ease repays its lender", {{1200, 0.1}, {800, 0.8}}, 0, {1000, 1000}},
  };
  for (const auto& row : rows) {
    std::vector<ShareMemory> memories(row.pods.size());
    std::vector<ShareHolder> holders;
    holders.reserve(row.pods.size());
    for (const Holder& pod : row.pods)
      holders.push_back({{pod.cpu}, {1000}, {700}, {1800}, pod.strain, &memories[holders.size()]});
    const std::vector<Millicores> next = next_cpu_shares(holders, {row.room}, kFirstDecision);
    for (std::size_t pod = 0; pod < next.size(); ++pod) EXPECT_EQ(next[pod].value, row.next[pod]) << row.name;
  }
}

// A node of 8 cores under steady load, whose shares are decided every quarter of an hour.
class BusyNode {
 public:
  explicit BusyNode(Random random) : memories_(2 + random.below(7)) {
    for (ShareMemory& memory : memories_) {
      const auto cpu = static_cast<std::int64_t>(200 + 5 * random.below(150));
      pods_.push_back(
          {.cpu = {cpu}, .original = {cpu}, .least = {cpu / 2}, .most = {4 * cpu}, .memory = &memory});
      claims_.push_back({.wanted = draw_between(0.1, 2, random)});
      // Some spend most of their time waiting for something else.
      parts_.push_back({1 / draw_between(1.5, 8, random), random.chance(0.15) ? 5.0 : 0.0});
      room_ -= {cpu};
    }
    claims_.push_back({.wanted = draw_between(0, 8, random), .weight = 0.4});
    if (random.chance(0.5)) room_ = {};
  }

  // The number of pods that it resized.
  int decide(Instant now) {
    measure();
    const std::vector<Millicores> next = next_cpu_shares(pods_, room_, now);
    int changes = 0;
    for (std::size_t pod = 0; pod < next.size(); ++pod) {
      EXPECT_TRUE(next[pod] >= pods_[pod].least && next[pod] <= pods_[pod].most);
      changes += next[pod] != pods_[pod].cpu ? 1 : 0;
      room_ += std::exchange(pods_[pod].cpu, next[pod]) - next[pod];
    }
    EXPECT_GE(room_.value, 0);
    return changes;
  }

 private:
  struct StrainParts {
    double computing;
    double waiting;
  };

  void measure() {
    for (std::size_t pod = 0; pod < pods_.size(); ++pod)
      claims_[pod].weight = in_samples({pods_[pod].cpu}).cpu;
    share_cpu(claims_, 8);
    double busy = 0;
    for (const CpuClaim& claim : claims_) busy += claim.granted;
    for (std::size_t pod = 0; pod < pods_.size(); ++pod) {
      const CpuClaim& claim = claims_[pod];
      const double queueing =
          shielded_queueing(claim, cores_per_weight(claims_, 8), queueing_factor(busy, 8));
      pods_[pod].strain =
          parts_[pod].waiting + parts_[pod].computing * queueing * claim.wanted / claim.granted;
    }
  }

  std::vector<ShareMemory> memories_;
  std::vector<ShareHolder> pods_;
  std::vector<CpuClaim> claims_;
  std::vector<StrainParts> parts_;
  Millicores room_{7600};
};

// What is left by then is a new trial, every other day, for each pod that still misses.
TEST(CpuShares, StayWithinBoundsAndSettleUnderAnySteadyLoad) {
  for_each_seed(100, [](Seed seed) {
    BusyNode node{Random(seed)};
    int late_rounds = 0;
    for (Duration time{0}; time < 7 * 24h; time += 15min) {
      const bool changed = node.decide(kFirstDecision + time) > 0;
      late_rounds += changed && time >= 5 * 24h ? 1 : 0;
    }
    EXPECT_LE(late_rounds, 24) << "of 192";
  });
}

// A full node on which `needy` misses its target and `easy` beats its own.
struct Trial {
  Trial() {
    script.machines.add(make_machine("a", cores_and_gibibytes(4, 16)));
    add("needy", 1, 1.1F, 400ms);
    add("easy", 2.5, 0.3F, 400ms);
    add("batch", 0.5, 4, std::nullopt);
  }

  void add(const char* name, double request, float cores, std::optional<std::chrono::microseconds> target) {
    App app = make_deployment(name, cores_and_gibibytes(request, 1), 1);
    app.usage = {{cores}, {1e8F}};
    app.owners.front().aims = std::make_shared<const Aims>(Aims{.latency_target = target});
    start_replica_on(app, script.machines.front());
    script.apps.add(std::move(app));
  }

  App& needy() { return script.apps.front(); }
  void edit_needy(const std::function<void(Container&)>& change) {
    PodSpec spec = *needy().pods.front().spec;
    change(spec.containers.front());
    needy().pods.front().spec = std::make_shared<const PodSpec>(std::move(spec));
  }

  Script script{.duration = 100min, .autoscaler = {.enabled = false}};
  ControlOptions options{.follows_latency = true};
};

class Requested : public Probe {
 public:
  void overhear(const Scene& scene, const Command& command, Result /*result*/) override {
    const auto* resize = std::get_if<Resize>(&command.what);
    if (resize == nullptr) return;
    const bool is_needy = resize->pod.name.starts_with("needy");
    (is_needy ? needy : others).push_back(resize->containers.front().cpu.value_or(Millicores{}).value);
    if (is_needy) times.push_back(scene.now);
  }
  void sample(const Scene& scene) override { needy_latency = scene.replicas.front().latency; }
  std::vector<Measure> finish(const Scene& /*scene*/) override { return {}; }

  std::vector<std::int64_t> needy;
  std::vector<std::int64_t> others;
  std::vector<Duration> times;
  double needy_latency = 0;
};

// The simulator's referee fails a run in which growth comes before its room.
Requested play(const Trial& trial) {
  Requested probe;
  std::ignore = simulate(trial.script, trial.options, &probe);
  return probe;
}

TEST(Shifter, MeetsATargetWithANeighboursCpuAndWaitsForFreshLatencyBetweenSteps) {
  const Requested requested = play({});
  ASSERT_GE(requested.needy.size(), 1U);
  EXPECT_EQ(requested.needy.front(), 1600);
  EXPECT_EQ(requested.others.front(), 1900);
  EXPECT_LE(requested.needy_latency, 0.4);

  Trial tighter;
  tighter.needy().usage.cpu = {1.6F};
  const std::vector<Duration> times = play(tighter).times;
  ASSERT_GE(times.size(), 2U);
  EXPECT_GT(times[1] - times[0], 10min);
}

TEST(Shifter, ReturnsCpuThatDoesNotHelp) {
  Trial trial;
  trial.script.apps.back().usage.cpu = {0.1F};
  trial.needy().unloaded_latency = 2;
  const Requested requested = play(trial);
  ASSERT_GE(requested.needy.size(), 2U);
  EXPECT_EQ(requested.needy.back(), 1000);
}

TEST(Shifter, KeepsToEveryLimit) {
  const auto bounds = [](Trial& trial, std::size_t app, std::int64_t least, std::int64_t most) {
    trial.script.apps[id_at<AppId>(app)].pods.front().aims =
        std::make_shared<const Aims>(Aims{.least_cpu = Millicores{least}, .most_cpu = Millicores{most}});
  };
  const auto add = [](Trial& trial, std::string_view kind, ObjectValue value) {
    trial.script.objects.push_back(make_object(kind, kSimulatedSpace, "it", std::move(value)));
  };
  const ControllerRef needy{"Deployment", "needy"};
  const struct {
    const char* name;
    std::function<void(Trial&)> change;
    std::int64_t most;  // that the needy pod is given; zero when nothing may be resized
  } rows[] = {
      {"its own bounds", [&](Trial& trial) { bounds(trial, 0, 500, 1200); }, 1200},
      {"the lender's bounds", [&](Trial& trial) { bounds(trial, 1, 2200, 4000); }, 1300},
      {"under its limit",
       [](Trial& trial) { trial.edit_needy([](Container& app) { app.limits.cpu = {1300}; }); }, 1295},
      {"a LimitRange's minimum",
       [&](Trial& trial) {
         add(trial, "LimitRange", LimitRange{{.space = kSimulatedSpace, .min = {.cpu = {2300}}}});
       },
       1200},
      {"without the flag", [](Trial& trial) { trial.options.follows_latency = false; }, 0},
      {"in a dry run", [](Trial& trial) { trial.options.dry_run = true; }, 0},
      {"outside --namespace", [](Trial& trial) { trial.options.namespaces = {"other"}; }, 0},
      {"within --cooldown", [](Trial& trial) { trial.options.cooldown = 1000h; }, 0},
      {"on stale latency", [](Trial& trial) { trial.script.delays.metrics = 16min; }, 0},
      {"when Guaranteed",
       [](Trial& trial) { trial.edit_needy([](Container& app) { app.limits = app.requests; }); }, 0},
      {"when it would restart",
       [](Trial& trial) { trial.edit_needy([](Container& app) { app.cpu_resize_restarts = true; }); }, 0},
      {"under a VPA",
       [&](Trial& trial) { add(trial, "VerticalPodAutoscaler", Autoscaler{kSimulatedSpace, needy, true}); },
       0},
      {"under an autoscaler on utilisation",
       [&](Trial& trial) {
         add(trial, "HorizontalPodAutoscaler", Autoscaler{kSimulatedSpace, needy, false, true});
       },
       0},
      {"while paused",
       [](Trial& trial) {
         trial.script.objects.push_back(
             make_object("Namespace", "", "kube-system", NamespaceObject{"kube-system"}));
         trial.script.objects.back().meta.notes[kPausedNote] = "true";
       },
       0},
  };
  for (const auto& row : rows) {
    Trial trial;
    trial.script.duration = 45min;
    row.change(trial);
    const Requested requested = play(trial);
    EXPECT_EQ(requested.needy.empty() ? 0 : std::ranges::max(requested.needy), row.most) << row.name;
    EXPECT_EQ(requested.others.empty(), row.most == 0) << row.name;
  }
}

TEST(Shifter, GrowsNothingWhileTheKubeletHasNotAppliedTheCut) {
  Trial trial;
  trial.script.delays.resize = 2h;
  const Requested requested = play(trial);
  EXPECT_EQ(requested.others.size(), 1U);
  EXPECT_TRUE(requested.needy.empty());
}

TEST(Shifter, MeetsTheTargetThroughLostWritesLateEventsAndRestarts) {
  for_each_seed(8, [](Seed seed) {
    Trial trial;
    trial.script.duration = 6h;
    trial.script.faults = {.lost_commands = 0.2, .late_events = 0.2, .between_restarts = 1h};
    trial.script.seed = seed;
    trial.options.cooldown = 5min;
    EXPECT_LE(play(trial).needy_latency, 0.4);
  });
}

TEST(Shifter, KeepsItsPodsFromResizePlansAndTheirSizesFromNewReplicas) {
  Trial trial;
  trial.options.plan.resize = true;
  trial.options.interval = 10min;
  trial.script.step = 1h;
  trial.script.past_steps = 168;
  trial.script.machines.add(make_machine("b", cores_and_gibibytes(4, 16)));
  for (App& app : trial.script.apps)
    app.usage = {std::vector(170, app.usage.cpu.front()), std::vector(170, 1e8F)};
  trial.script.apps.back().owners.front().aims = trial.needy().owners.front().aims;
  trial.script.duration = 3h;
  trial.needy().replicas.assign(170, 1);
  trial.needy().replicas.push_back(2);
  const Requested requested = play(trial);
  ASSERT_FALSE(requested.times.empty());
  EXPECT_GT(requested.times.front(), 1h) << "a plan would have resized it at once";
  EXPECT_EQ(std::ranges::count(requested.times, 2h), 0) << "when the new replica comes";
}

// On a node of two cores, each began with one, and the lender has given the borrower 400m.
class Loan {
 public:
  explicit Loan(
      const std::function<void(Pod&)>& change_borrower = [](Pod&) {},
      const std::function<void(Pod&)>& change_lender = [](Pod&) {}) {
    World world;
    world.add_node("a", 2000);
    for (const char* app : {"lender", "borrower"}) world.add_deployment(app, 1000, {"a"});
    for (Object object : world.objects().all()) {
      if (object.kind == "Pod") {
        Pod& pod = pod_in(object);
        const bool lends = pod.name.starts_with("lender");
        object.meta.notes[kOriginalRequestsNote] = requests_note("plimsoll", requests_of(*pod.spec));
        object.meta.notes[kLoanBaselineNote] = object.meta.notes[kOriginalRequestsNote];
        edit_spec(pod, [&](PodSpec& spec) { spec.containers.front().requests.cpu = {lends ? 600 : 1400}; });
        pod.aims = std::make_shared<const Aims>(Aims{.latency_target = 100ms});
        (lends ? lender : borrower) = object.key;
        (lends ? change_lender : change_borrower)(pod);
      }
      context.store.put(std::move(object));
    }
    context.now = kFirstDecision;
  }

  // The first resize when at most the lender has a latency; zero when there is none.
  std::int64_t first_resize_at(std::optional<double> latency) {
    Resizer resizer(context);
    Shifter shifter(context, resizer);
    // The first survey is older than this leader.
    for (int round = 0; round < 2; ++round) {
      context.now += 10min;
      const Timestamp now = std::chrono::floor<Seconds>(context.now);
      Survey survey{.latency_period = {now - 5min, now}};
      if (latency) survey.latencies[context.store.find(lender)->meta.uid] = *latency;
      shifter.take_up(survey, true);
      std::ignore = shifter.step();
    }
    for (const Command& command : context.take_commands()) {
      if (const auto* resize = std::get_if<Resize>(&command.what))
        return resize->containers.front().cpu.value_or(Millicores{}).value;
    }
    return 0;
  }
  [[nodiscard]] std::int64_t lender_counts_as() const {
    const View view = make_view(context);
    return view.snapshot.pods[view.pod(lender)].spec->containers.front().requests.cpu.value;
  }

  Context context{{.follows_latency = true}};
  std::string lender;
  std::string borrower;
};

TEST(Loans, AreRepaidByABorrowerThatHasNoLatency) {
  EXPECT_EQ(Loan().first_resize_at(0.2), 1000) << "idle";
  EXPECT_EQ(Loan([](Pod& pod) { pod.ready = false; }).first_resize_at(0.2), 1000) << "not ready";
  EXPECT_EQ(Loan([](Pod& pod) { pod.aims = nullptr; }).first_resize_at(0.2), 1000) << "without its target";
  EXPECT_EQ(Loan().first_resize_at(0.09), 0) << "while the lender meets its target";
}

TEST(Loans, KeepTheirRoomFromNewPodsOnceTheBorrowerHasGone) {
  Loan loan;
  EXPECT_EQ(loan.lender_counts_as(), 600) << "it is not counted twice";
  Object stranger = *loan.context.store.find(loan.borrower);
  loan.context.store.erase(loan.borrower);
  EXPECT_EQ(loan.lender_counts_as(), 1000);

  stranger.meta.notes.clear();
  edit_spec(pod_in(stranger), [](PodSpec& spec) { spec.containers.front().requests.cpu = {1200}; });
  loan.context.store.put(stranger);
  EXPECT_EQ(loan.lender_counts_as(), 800) << "another scheduler's pod does not make the node look overfull";
  EXPECT_EQ(loan.first_resize_at(0.2), 800) << "and the lender itself grows into what is kept";
}

TEST(Loans, ComeBackToALenderThatHasNoLatency) {
  const struct {
    const char* name;
    std::function<void(Pod&)> change;
    std::int64_t borrower_is_cut_to;
  } rows[] = {
      {"one that is not ready recalls its loan", [](Pod& pod) { pod.ready = false; }, 1000},
      {"so does one without its target", [](Pod& pod) { pod.aims = nullptr; }, 1000},
      {"one with too few answers waits for free room", [](Pod&) {}, 0},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(Loan([](Pod&) {}, row.change).first_resize_at({}), row.borrower_is_cut_to) << row.name;
    Loan alone([](Pod&) {}, row.change);
    alone.context.store.erase(alone.borrower);
    EXPECT_EQ(alone.first_resize_at({}), 1000) << row.name;
  }
}

TEST(Loans, BeginAtTheFirstShiftAndEndWithAPlansResize) {
  Loan loan;
  loan.context.store.erase(loan.borrower);
  const auto notes_before = [&](const std::optional<Requests>& baseline) {
    const Object& pod = *loan.context.store.find(loan.lender);
    Requests requests = requests_of(*pod_of(pod).spec);
    requests.front().cpu = {500};
    Resizer(loan.context).begin(pod, requests, baseline);
    loan.context.intentions.resizing.clear();
    for (const Command& command : loan.context.take_commands()) {
      if (const auto* edit = std::get_if<EditPod>(&command.what)) return edit->notes;
    }
    return Edits{};
  };
  EXPECT_EQ(notes_before({}), (Edits{{kLoanBaselineNote, std::nullopt}}));

  Object shrunk = *loan.context.store.find(loan.lender);
  shrunk.meta.notes.erase(kLoanBaselineNote);
  loan.context.store.put(shrunk);
  EXPECT_EQ(loan.lender_counts_as(), 600) << "what --resize saved is not owed";
  loan.first_resize_at(0.09);
  EXPECT_TRUE(loan.context.intentions.resizing.empty()) << "nor given back";
  const Requests now = requests_of(*pod_of(shrunk).spec);
  EXPECT_EQ(notes_before(now), (Edits{{kLoanBaselineNote, requests_note("plimsoll", now)}}));
}

// On a node of two cores, the lender is owed 400m by a borrower that has gone, and 400m more are free.
void add_unpaid_lender(World& world) {
  world.add_node("a", 2000);
  world.add_deployment("low", 600, {"a"});
  world.add_deployment("lender", 1000, {"a"}, 0, [](PodSpec& spec) { spec.priority = 9; });
  world.edit(std::string(world.pods_of("lender").front()->key), [](Object& object) {
    for (const char* note : {kOriginalRequestsNote, kLoanBaselineNote})
      object.meta.notes[note] = requests_note("plimsoll", requests_of(*pod_of(object).spec));
    edit_spec(pod_in(object), [](PodSpec& spec) { spec.containers.front().requests.cpu = {600}; });
  });
}

TEST(Loans, AreNotWorthAPreemption) {
  const struct {
    const char* name;
    std::int32_t priority;
    std::int64_t cpu;
    const char* node;
    std::size_t victims;
  } rows[] = {
      {"a pod that cannot preempt waits", 0, 800, "", 0},
      {"one that could takes the room that is owed", 5, 800, "a", 0},
      {"one that needs more also gets its victim's room", 5, 1400, "a", 1},
  };
  for (const auto& row : rows) {
    World world({.follows_latency = true});
    add_unpaid_lender(world);
    world.add_deployment("new", row.cpu, {}, 1, [&](PodSpec& spec) { spec.priority = row.priority; });
    world.run(30s);
    EXPECT_EQ(world.nodes_of("new"), std::multiset<std::string>{row.node}) << row.name;
    EXPECT_EQ(world.sent<Preempt>().size(), row.victims) << row.name;
  }
}

TEST(Loans, LeaveNoNoteAfterAnUndo) {
  World world({.undo = true});
  add_unpaid_lender(world);
  world.run(30s);
  const Object& lender = *world.pods_of("lender").front();
  EXPECT_EQ(pod_of(lender).spec->containers.front().requests.cpu.value, 1000);
  EXPECT_TRUE(lender.meta.notes.empty());
}

TEST(LatencyExperiment, AtLeastHalvesThePodsThatMissOnFullNodes) {
  const Study study = latency_experiment();
  std::array<double, 2> missing{};  // with DQoES, and with fixed shares
  for (const Seed seed : {Seed{1}, Seed{2}, Seed{3}}) {
    Script script = study.cases[1].script(seed);
    script.duration = 4h;
    for (std::size_t side = 0; side < missing.size(); ++side) {
      for (const Measure& measure : simulate(script, study.contenders[side].options).measures)
        missing[side] += measure.key == "podsOverTargetPercent" ? measure.value : 0;
    }
  }
  EXPECT_LT(2 * missing[0], missing[1]);
}

}  // namespace shifting
}  // namespace
}  // namespace plimsoll
