// Deadlines and durations: in plans, in the live loop, and over whole simulated runs.
#include <gtest/gtest.h>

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
  node("a", 1000);
  job({"urgent", 11min, 10min});
  pod("web", 1000, 100).pod.created = kNow;
  EXPECT_EQ(placed(), (Labels{{"web-0", "a"}}));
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
  EXPECT_EQ(view.snapshot.pods[view.pod("Pod shop/other")].duration, 1min);
  EXPECT_EQ(view.snapshot.pods[view.pod("Pod shop/other")].deadline, kNow + 5min);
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
  std::vector<Measure> finish(const Scene& scene) override {
    for (const Replica& replica : scene.replicas)
      waits[replica.app] = replica.bound.value_or(scene.now) - replica.created;
    return {};
  }

  std::map<AppId, Duration> waits;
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

}  // namespace
}  // namespace deadlines_test
}  // namespace plimsoll
