// Deadlines and durations: in plans, in the live loop, and over whole simulated runs.
#include <gtest/gtest.h>

#include "control/queues.h"
#include "control/view.h"
#include "planner/planner.h"
#include "sim/cast.h"
#include "sim/simulate.h"
#include "testing/cluster_builder.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll {
namespace deadlines_test {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp kNow = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1);
constexpr std::optional<Seconds> kUnstated;

struct JobDraft {
  std::string name;
  std::optional<Seconds> due_in;
  std::optional<Seconds> duration;
  Seconds age{0};
  std::string node;
  std::int64_t millicores = 1000;
  std::int32_t priority = 0;
};

class Deadlines : public testing::Test, public ClusterBuilder {
 protected:
  PodDraft& job(const JobDraft& given) {
    PodDraft& draft = pod(given.name, given.millicores, 100, given.node);
    draft.pod.name = given.name;
    draft.pod.controller = {"Job", given.name};
    draft.pod.created = draft.pod.started = kNow - given.age;
    draft.spec.priority = given.priority;
    Aims aims{.duration = given.duration};
    if (given.due_in) aims.due_at = kNow + *given.due_in;
    draft.pod.aims = std::make_shared<const Aims>(aims);
    return draft;
  }
  // Each placed pod's node, by its name.
  Labels placed(const std::string& policy = "default") {
    rest().now = kNow;
    const Snapshot snapshot = build();
    Labels nodes;
    for (const Action& action : make_plan(snapshot, {}, {.policy = policy}).plan.actions) {
      nodes[snapshot.pods[action.pod].name] = snapshot.nodes[action.to].name;
      reasons[snapshot.pods[action.pod].name] = action.reason;
    }
    return nodes;
  }

  Labels reasons;
};

TEST_F(Deadlines, DecideWhoTakesTheLastRoom) {
  const struct {
    const char* name;
    JobDraft loser, winner;
  } rows[] = {
      {"the earlier deadline", {"x", 2h, 10min}, {"y", 1h, 10min}},
      {"the earlier deadline, with no durations", {"x", 2h}, {"y", 1h}},
      {"a tight Job before a short one with slack", {"x", 3h, 1min}, {"y", 12min, 10min}},
      {"a Job that can just make it", {"x", 1h, 10min}, {"y", 10min, 10min}},
      {"but not one that just cannot", {"x", 599s, 10min}, {"y", 1h, 10min}},
      {"a deadline that is close, with no durations", {"x", 9h}, {"y", 5min, kUnstated, 50min}},
      {"but not one that has passed", {"x", 0s, kUnstated, 50min}, {"y", 9h}},
      {"less work, when both are tight", {"x", 61min, 1h}, {"y", 7min, 5min}},
      {"a tight Job before one that claims to take a second", {"x", 10min, 1s}, {"y", 12min, 10min, 50min}},
      {"a deadline before none", {"x", kUnstated, 1min}, {"y", 9h, 1h}},
      {"less work, without deadlines", {"x", kUnstated, 2min}, {"y", kUnstated, 1min}},
      {"priority before any deadline", {"x", 11min, 10min}, {.name = "y", .priority = 1}},
      {"a deadline before a wait of under an hour", {.name = "x", .age = 3599s}, {"y", 11min, 10min}},
      {"an hour's wait before a deadline", {"x", 11min, 10min}, {.name = "y", .age = 1h}},
      {"a long Job is patient for longer", {"x", kUnstated, 1h, 5h}, {"y", 11min, 10min}},
      {"but only for six times its length", {"x", 11min, 10min}, {"y", kUnstated, 1h, 6h}},
  };
  for (const auto& row : rows) {
    static_cast<ClusterBuilder&>(*this) = {};
    node("a", 1000);
    job(row.loser);
    job(row.winner);
    EXPECT_EQ(placed(), (Labels{{"y", "a"}})) << row.name;
  }
}

TEST_F(Deadlines, AJobThatWouldOutlastTheQueueStartsFirst) {
  for (const char* name : {"a", "b"}) node(name, 1000);
  job({"running", kUnstated, 1h, 0s, "a"});
  job({"short", kUnstated, 1min});
  job({"long", kUnstated, 1h});
  EXPECT_EQ(placed(), (Labels{{"long", "b"}}));
}

TEST_F(Deadlines, ASlowNodeGoesToAJobThatIsInTimeThere) {
  node("fast", 1000).speed = 2;
  node("slow", 1000);
  job({"running", kUnstated, 1h, 0s, "fast"});
  job({"tight", 6min, 10min});
  job({"easy", 1h, 10min});
  EXPECT_EQ(placed(), (Labels{{"easy", "slow"}}));
}

TEST_F(Deadlines, NeverKeepAServiceWaiting) {
  const struct {
    const char* name;
    JobDraft job;
    Aims service;
  } rows[] = {
      {"for an urgent Job", {"job", 11min, 10min}},
      {"for an overdue Job", {"job", kUnstated, 5min, 2h}},
      {"when it has missed a deadline of its own", {"job", 1h, 5min}, {.due_at = kNow - 5min}},
      {"when it states a duration", {"job", 1h, 5min}, {.duration = 1h}},
  };
  for (const auto& row : rows) {
    static_cast<ClusterBuilder&>(*this) = {};
    node("a", 1000);
    job(row.job);
    Pod& web = pod("web", 1000, 100).pod;
    web.created = kNow;
    web.aims = std::make_shared<const Aims>(row.service);
    EXPECT_EQ(placed(), (Labels{{"web-0", "a"}})) << row.name;
  }
}

TEST_F(Deadlines, TakeTheLongerOfAStatedAndALearntDuration) {
  job({"low", kUnstated, 1s});
  job({"high", kUnstated, 1h});
  for (const char* name : {"low", "high", "earlier"})
    rest().owners.push_back(
        {.kind = "Job", .space = "shop", .name = name, .controller = {"CronJob", "nightly"}});
  rest().owners.back().took = 20min;
  std::map<std::string, Seconds> durations;
  for (const Pod& each : build().pods) durations[each.name] = each.duration;
  EXPECT_EQ(durations, (std::map<std::string, Seconds>{{"low", 20min}, {"high", 1h}}));
}

TEST_F(Deadlines, LeastAllocatedServesTheOldestFirst) {
  node("a", 1000);
  job({"new", 11min, 10min});
  job({"old", 9h, 10min, 1s});
  EXPECT_EQ(placed("least-allocated"), (Labels{{"old", "a"}}));
}

TEST_F(Deadlines, OpenAFastNodeOnlyForAJobThatNeedsIt) {
  for (const auto& [due_in, wanted] : {std::pair(2h + 0min, "used"), std::pair(40min, "fast")}) {
    static_cast<ClusterBuilder&>(*this) = {};
    node("fast").speed = 2;
    node("used");
    pod("web", 1000, 100, "used").pod.controller = {};
    job({"report", due_in, 1h});
    EXPECT_EQ(placed(), (Labels{{"report", wanted}}));
    EXPECT_EQ(reasons["report"], "it is pending");
  }
}

TEST_F(Deadlines, AJobJoinsThoseThatEndAfterIt) {
  for (const char* name : {"a", "b", "c"}) node(name);
  job({"ending", kUnstated, 1h, 55min, "a", 3000});
  job({"lasting", kUnstated, 2h, 55min, "b"});
  job({"new", kUnstated, 1h});
  EXPECT_EQ(placed(), (Labels{{"new", "b"}}));
}

TEST_F(Deadlines, TheLongerJobGetsTheFasterNode) {
  node("fast", 1000).speed = 2;
  node("slow", 1000);
  job({"short", kUnstated, 1min});
  job({"long", kUnstated, 1h});
  EXPECT_EQ(placed(), (Labels{{"long", "fast"}, {"short", "slow"}}));
}

TEST_F(Deadlines, SharersOfAGpuSpreadOverNodesThatArePaidFor) {
  for (const char* name : {"a", "b", "empty"}) node(name, 8000).allocatable.others["nvidia.com/gpumem"] = 16;
  for (const char* name : {"a", "b"}) pod("web", 100, 100, name).pod.controller = {};
  for (const char* name : {"1", "2", "3", "4"}) job({name}).app().requests.others["nvidia.com/gpumem"] = 1;
  std::multiset<std::string> nodes;
  for (const auto& [name, on] : placed()) nodes.insert(on);
  EXPECT_EQ(nodes, (std::multiset<std::string>{"a", "a", "b", "b"}));
}

TEST_F(Deadlines, AReasonSaysWhatWillBeMissed) {
  node("a").speed = 0.5;
  job({"late", 1h, 40min});
  job({"past", -3h});
  placed();
  EXPECT_EQ(reasons["late"], "it is pending, and will miss its deadline by about 20m");
  EXPECT_EQ(reasons["past"], "it is pending, and will miss its deadline by over 3h");
}

// The verifier throws if a plan breaks a promise, such as by leaving out a pod that fits.
TEST(TimedPlans, KeepEveryPromise) {
  for_each_seed(16, [](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    Random random(seed);
    if (index(seed) % 8 == 0) cluster.options.goal = index(seed) % 16 == 0 ? Goal::balance : Goal::energy;
    for (Node& each : cluster.snapshot.nodes) each.speed = 0.5 + random.unit();
    for (Pod& each : cluster.snapshot.pods) {
      if (!each.pending() && each.controller.kind != "Job") continue;
      if (random.chance(0.8)) each.duration = Seconds(random.below(3600));
      if (random.chance(0.5)) each.deadline = cluster.snapshot.now + Seconds(random.below(3600));
    }
    std::ignore = make_plan(cluster.snapshot, cluster.history, cluster.options);
  });
}

Object job_object(const std::string& name, Timestamp created, std::optional<Seconds> took = {},
                  const Aims& aims = {}) {
  Object object = make_object("Job", "shop", name,
                              Owner{.kind = "Job",
                                    .space = "shop",
                                    .name = name,
                                    .controller = {"CronJob", "nightly"},
                                    .aims = aims == Aims{} ? nullptr : std::make_shared<const Aims>(aims),
                                    .created = created,
                                    .took = took});
  object.meta.uid = name;
  return object;
}

Object pod_object(const std::string& job, const std::string& node, Timestamp started = {}) {
  PodSpec spec = make_spec(resources(1000, 100));
  spec.scheduler_name = "plimsoll";
  Object object = make_object("Pod", "shop", job,
                              PodObject{{.space = "shop",
                                         .name = job,
                                         .labels = std::make_shared<const Labels>(),
                                         .spec = std::make_shared<const PodSpec>(spec),
                                         .controller = {"Job", job},
                                         .node_name = node,
                                         .created = kNow,
                                         .started = started}});
  object.meta.controller_uid = job;
  return object;
}

TEST(Timekeeper, LearnsFromARunWithoutItsWaitAndItsNodesSpeed) {
  Context context({});
  const auto observe = [&](Object object) {
    const std::string key = object.key;
    const std::optional<Object> before = context.store.put(std::move(object));
    context.timekeeper.changed(before ? &*before : nullptr, context.store.find(key));
  };
  Node fast = ClusterBuilder().node("a");
  fast.speed = 2;
  observe(make_object("Node", "", "a", fast));
  observe(job_object("first", kNow));
  observe(pod_object("first", "a", kNow + 50min));
  observe(job_object("first", kNow, 1h));
  context.timekeeper.step(kNow + 1h);
  for (const char* key : {"Pod shop/first", "Job shop/first"}) observe({.key = key});

  // The running Job is no kin of the batch, whose view would otherwise have added it up with the rest.
  observe(job_object("second", kNow + 1h));
  observe(pod_object("second", "a", kNow + 1h));
  observe(job_object("other", kNow, {}, {.due_after = 5min, .duration = 1min}));
  observe(pod_object("other", ""));
  const View view = make_batch_view(context, {"Pod shop/other"});
  ASSERT_NE(view.pod("Pod shop/second"), kNoPod);
  EXPECT_EQ(view.snapshot.pods[view.pod("Pod shop/second")].duration, 20min);
  EXPECT_EQ(view.snapshot.pods[view.pod("Pod shop/other")].duration, 20min) << "more than it states";
  EXPECT_EQ(view.snapshot.pods[view.pod("Pod shop/other")].deadline, kNow + 5min);
}

TEST(Queues, APodThatWasTriedEarlyIsTriedAgainWhenItsBackOffEnds) {
  Context context({});
  context.store.put(pod_object("job", ""));
  const std::set<std::string> batch{"Pod shop/job"};
  Queues queues(context);
  const auto turned_away_at = [&](Duration time) {
    context.now = kNow + time;
    const bool tried = queues.take_active() == batch;
    if (tried) queues.set_unschedulable(*batch.begin(), true);
    return tried;
  };
  queues.activate(*batch.begin());
  EXPECT_TRUE(turned_away_at(0ms));
  queues.wake(Opening::room);
  EXPECT_TRUE(turned_away_at(100ms));
  EXPECT_FALSE(turned_away_at(999ms));
  EXPECT_TRUE(turned_away_at(1s));
  EXPECT_FALSE(turned_away_at(4min));
}

TEST(FaultNotices, TellEachPodOnceAndNotAgainAfterARestart) {
  Controller controller({});
  const auto told = [&] {
    std::string pods;
    for (const Command& command : controller.step(kNow)) {
      const auto* event = std::get_if<Announce>(&command.what);
      if (event != nullptr && event->reason == "InvalidAnnotation") pods += event->pod.name + ";";
    }
    return pods;
  };
  const Aims faulty{.faults = {"one", "two"}};
  for (const char* name : {"new", "running"}) controller.observe(job_object(name, kNow, {}, faulty));
  controller.observe(pod_object("new", ""));
  controller.observe(pod_object("running", "a"));
  EXPECT_EQ(told(), "new;");
  controller.observe(pod_object("new", "a"));
  controller.observe(pod_object("running", "a", kNow));
  controller.observe(job_object("new", kNow, {}, faulty));
  controller.observe(pod_object("early", "a"));
  EXPECT_EQ(told(), "");
  controller.observe(job_object("early", kNow, {}, faulty));
  EXPECT_EQ(told(), "early;");
}

class WaitProbe final : public Probe {
 public:
  void sample(const Scene& /*scene*/) override {}
  void overhear(const Scene& /*scene*/, const Command& command, Result /*result*/) override {
    const Log* log = std::get_if<Log>(&command.what);
    holds += log != nullptr && log->message.starts_with("holding node") ? 1 : 0;
    preemptions += std::holds_alternative<Preempt>(command.what) ? 1 : 0;
  }
  std::vector<Measure> finish(const Scene& scene) override {
    for (const Replica& replica : scene.replicas)
      waits[replica.app] = replica.bound.value_or(scene.now) - replica.created;
    return {};
  }

  std::map<AppId, Duration> waits;
  int holds = 0;
  int preemptions = 0;
};

// One Job that needs a whole node, behind more small, urgent Jobs than the cluster can run.
Duration wait_of_a_large_job(Seed seed, const std::string& policy) {
  Random random(seed);
  Script script{.duration = 3h, .autoscaler = {.enabled = false}, .seed = seed};
  const std::size_t nodes = 1 + random.below(2);
  for (std::size_t number = 0; number < nodes; ++number)
    script.machines.add(make_machine("node-" + std::to_string(number), cores_and_gibibytes(4, 16)));
  App large = make_job("large", cores_and_gibibytes(4, 1), 5min);
  large.arrives = 20min + Seconds(random.below(600));
  if (random.chance(0.5)) set_deadline(large, 1min, 5min);
  const AppId large_id = script.apps.add(large);
  const bool states_durations = random.chance(0.5);
  for (Seconds at{0}; at < script.duration; at += Seconds(180 / nodes)) {
    App small = make_job("small-" + std::to_string(at.count()), cores_and_gibibytes(1, 1),
                         10min + Seconds(random.below(600)));
    small.arrives = at;
    set_deadline(small, 2 * small.work, states_durations ? std::optional(small.work) : kUnstated);
    script.apps.add(small);
  }
  WaitProbe probe;
  std::ignore = simulate(script, {.plan = {.policy = policy}}, &probe);
  return probe.waits.at(large_id);
}

TEST(Ageing, ALargeJobStartsWithinItsBound) {
  // Its patience, the time until the loop next looks, and the longest Job with its start-up.
  constexpr Duration kBound = 1h + 5min + 21min;
  for_each_seed(4, [&](Seed seed) { EXPECT_LE(wait_of_a_large_job(seed, "default"), kBound); });
  EXPECT_GT(wait_of_a_large_job(Seed{1}, "least-allocated"), kBound);
}

// A Job keeps one core of a node until minute 100. Another needs all four, and is overdue from minute 61. A
// small one comes at minute 70.
struct Blocked {
  Blocked() {
    script.machines.add(make_machine("a", cores_and_gibibytes(4, 16)));
    add("blocker", 1, 0min, 100min, 100min);
    add("large", 4, 1min, 5min, 5min);
    add("comer", 1, 70min, 5min, kUnstated);
  }

  App& add(const std::string& name, double cores, Seconds arrives, Seconds work,
           std::optional<Seconds> stated) {
    App& job = script.apps.emplace_back(make_job(name, cores_and_gibibytes(cores, 1), work));
    job.arrives = arrives;
    set_deadline(job, kUnstated, stated);
    return job;
  }
  App& add_service(const std::string& name, std::int32_t priority) {
    PodSpec spec = make_spec(cores_and_gibibytes(1, 1));
    spec.priority = priority;
    return script.apps.emplace_back(make_app("Deployment", kSimulatedSpace, name, spec, 1));
  }
  App& blocker() { return script.apps[AppId{0}]; }
  App& large() { return script.apps[AppId{1}]; }
  App& comer() { return script.apps[kComer]; }
  void remove_annotations() { blocker().owners.back().aims = large().owners.back().aims = nullptr; }

  static constexpr AppId kComer{2};
  Script script{.duration = 4h, .autoscaler = {.enabled = false}};
};

TEST(Holds, KeepOutOnlyJobsThatWouldDelayAPodThatHasOptedIn) {
  const struct {
    const char* name;
    std::function<void(Blocked&)> change;
    int holds;
    int minutes;  // that the comer waits, to the nearest five
  } rows[] = {
      {"a Job of unknown length waits", [](Blocked&) {}, 1, 35},
      {"one that ends in time fills the gap", [](Blocked& it) { set_deadline(it.comer(), kUnstated, 20min); },
       1, 0},
      {"one that may not, waits", [](Blocked& it) { set_deadline(it.comer(), kUnstated, 28min); }, 1, 35},
      {"a service never waits",
       [](Blocked& it) {
         it.comer() = make_deployment("web", cores_and_gibibytes(1, 1), 1);
         it.comer().arrives = 70min;
       },
       1, 0},
      {"a Job that could preempt takes the held room instead",
       [](Blocked& it) {
         it.script.machines.add(make_machine("b", cores_and_gibibytes(1, 16)));
         start_replica_on(it.add_service("low", -10), it.script.machines.back());
       },
       1, 0},
      {"room that is far off is not held",
       [](Blocked& it) { set_deadline(it.blocker(), kUnstated, it.blocker().work = 40h); }, 0, 0},
      {"a hold behind a Job that hangs ends, and is not given again",
       [](Blocked& it) { it.blocker().work = 40h; }, 1, 65},
      {"a hold that a service has made useless ends",
       [](Blocked& it) { it.add_service("web", 10).arrives = 63min; }, 1, 0},
      {"learnt durations hold nothing",
       [](Blocked& it) {
         it.remove_annotations();
         put_under_cron_job(it.add("first", 1, 2min, 1min, kUnstated), "cron");
         put_under_cron_job(it.add("second", 1, 10min, 2h, kUnstated), "cron");
       },
       0, 0},
      {"a Job that states its length and has overtaken does",
       [](Blocked& it) {
         it.remove_annotations();
         it.add("overtaker", 1, 10min, 80min, 80min);
         it.blocker().work = 30min;
       },
       1, 25},
      {"but not one that came first", [](Blocked& it) { it.large().owners.back().aims = nullptr; }, 0, 0},
      {"nor one on a node that is of no use",
       [](Blocked& it) {
         it.remove_annotations();
         it.script.machines.add(make_machine("b", cores_and_gibibytes(0.5, 64)));
         App& overtaker = it.script.apps.emplace_back(make_job("other", cores_and_gibibytes(0.5, 32), 2h));
         overtaker.arrives = 10min;
         set_deadline(overtaker, kUnstated, 2h);
       },
       0, 0},
  };
  for (const auto& row : rows) {
    Blocked blocked;
    row.change(blocked);
    WaitProbe probe;
    std::ignore = simulate(blocked.script, {}, &probe);
    EXPECT_EQ(probe.holds, row.holds) << row.name;
    EXPECT_NEAR(in_seconds(probe.waits.at(Blocked::kComer)) / 60, row.minutes, 2.5) << row.name;
    EXPECT_EQ(probe.preemptions, 0) << row.name;
  }
}

TEST(Holds, LeaveMostOfEachPoolAndAShareForOtherNamespaces) {
  const struct {
    const char* name;
    int namespaces;
    std::int64_t gpus;  // that each waiter needs
    int holds;
  } rows[] = {
      {"a quarter of the nodes", 6, 0, 4},
      {"half of that for one namespace", 1, 0, 2},
      {"one of the two nodes that would do", 6, 1, 1},
  };
  for (const auto& row : rows) {
    Script script{.duration = 80min, .autoscaler = {.enabled = false}};
    for (int number = 0; number < 16; ++number) {
      const std::string name = "node-" + std::to_string(number);
      Resources size = cores_and_gibibytes(4, 16);
      if (number < 2) size.others["nvidia.com/gpu"] = 1;
      script.machines.add(make_machine(name, size));
      size.cpu = {3000};
      App& blocker = script.apps.emplace_back(make_job("blocks-" + name, size, 100min));
      set_deadline(blocker, kUnstated, blocker.work);
    }
    for (int number = 0; number < 6; ++number) {
      Resources size = cores_and_gibibytes(4, 1);
      if (row.gpus > 0) size.others["nvidia.com/gpu"] = row.gpus;
      App& large = script.apps.emplace_back(make_app("Job", "team-" + std::to_string(number % row.namespaces),
                                                     "large-" + std::to_string(number), make_spec(size), 1));
      large.arrives = 1min;
      set_deadline(large, kUnstated, large.work = 5min);
    }
    WaitProbe probe;
    std::ignore = simulate(script, {}, &probe);
    EXPECT_EQ(probe.holds, row.holds) << row.name;
  }
}

}  // namespace
}  // namespace deadlines_test
}  // namespace plimsoll
