#include "policies/aco_drl/aco_drl.h"

#include <gtest/gtest.h>

#include "planner/batch.h"
#include "planner/planner.h"
#include "policies/aco_drl/advice.h"
#include "policies/aco_drl/queues.h"
#include "policies/aco_drl/trail.h"
#include "testing/carried_out.h"
#include "testing/cluster_builder.h"
#include "testing/hourly_history.h"
#include "testing/random_cluster.h"
#include "testing/seeds.h"

namespace plimsoll::aco::colony_test {
namespace {

using Knobs = decltype(PlanOptions::knobs);
constexpr double kTolerance = 1e-6;
constexpr Timestamp kNow{Seconds(1'000'000)};

TEST(AcoQueues, SplitAtTheMedian) {
  EXPECT_EQ(median_of({10, 40, 20, 50, 30}), 30);
  EXPECT_EQ(median_of({10, 20, 30, 40}), 25);
}

TEST(AcoQueues, WeightsAddUpToThePrintedEquation) {
  const std::vector<Urgency> tasks{{4, 1, 2, 6}, {9, 2, 3, 1}, {1, 1, 1, 5}};
  const std::vector<double> weights = weights_of(tasks);
  EXPECT_NEAR(weights[0], 0.056758, kTolerance);
  EXPECT_NEAR(weights[1], 0.063853, kTolerance);
  EXPECT_NEAR(weights[2], 0.005912, kTolerance);
  EXPECT_NEAR(weights[0] + weights[1] + weights[2], 0.126523, kTolerance);
  // For one task alone, the equation forgets all but its length.
  EXPECT_NEAR(weights_of(std::span(tasks).first(1))[0], 0.5, kTolerance);
  EXPECT_EQ(urgency_of(10, 4).tardiness, 7);
  EXPECT_EQ(urgency_of(10, 4).slack, 1);
  EXPECT_EQ(urgency_of(10, 14).tardiness, 1);
  EXPECT_EQ(urgency_of(10, 14).slack, 5);
}

// Times are in seconds, and zero for none.
struct Work {
  const char* app;
  int duration = 0;
  int due_in = 0;
  int age = 0;
  const char* node = "";
  std::int64_t millicores = 1000;
  std::int32_t priority = 0;
};

struct Vm {
  const char* name;
  double speed = 1;
  std::int64_t millicores = 4000;
  bool marked = false;
};

Snapshot cluster_of(const std::vector<Vm>& vms, const std::vector<Work>& works) {
  ClusterBuilder builder;
  for (const Vm& vm : vms) {
    Node& node = builder.node(vm.name, vm.millicores);
    node.speed = vm.speed;
    if (vm.marked) node.taints.push_back({std::string(kScaleDownMark), "0", TaintEffect::prefer_no_schedule});
  }
  for (const Work& work : works) {
    PodDraft& draft = builder.pod(work.app, work.millicores, 64, work.node);
    draft.spec.priority = work.priority;
    draft.pod.created = draft.pod.started = kNow - Seconds(work.age);
    Aims aims;
    if (work.duration > 0) aims.duration = Seconds(work.duration);
    if (work.due_in != 0) aims.due_at = kNow + Seconds(work.due_in);
    draft.pod.aims = std::make_shared<const Aims>(aims);
  }
  builder.rest().now = kNow;
  return builder.build();
}

std::string app_of(const Snapshot& snapshot, PodId pod) {
  return snapshot.workloads[snapshot.pods[pod].workload].name;
}

// As "app>node", by name.
std::string outline(const Snapshot& snapshot, const Plan& plan) {
  std::set<std::string> entries;
  for (const Action& action : plan.actions)
    entries.insert(app_of(snapshot, action.pod) + ">" + snapshot.nodes[action.to].name);
  std::string text;
  for (const std::string& entry : entries) text += (text.empty() ? "" : " ") + entry;
  return text;
}

TEST(AcoQueues, OrderTheTasks) {
  const struct {
    const char* name;
    std::vector<Work> works;
    const char* order;
  } rows[] = {
      {"the paper's weights leave in ascending order",
       {{"9", 9, 900},
        {"2", 2, 900},
        {"7", 7, 900},
        {"3", 3, 900},
        {"5", 5, 900},
        {"4", 4, 900},
        {"1", 1, 900},
        {"8", 8, 900},
        {"6", 6, 900}},
       "123456789"},
      {"deadlines under the median go first, and the median itself does not",
       {{"a", 8, 10}, {"b", 2, 40}, {"c", 3, 20}, {"d", 1, 50}, {"e", 4, 30}},
       "cadbe"},
      {"a task without a deadline goes last", {{"a", 1, 0, 50}, {"b", 90, 900}}, "ba"},
      {"even after 599 seconds", {{"a", 1, 0, 599}, {"b", 90, 900}}, "ba"},
      {"but first after 600", {{"b", 90, 900}, {"a", 1, 0, 600}}, "ab"},
      {"without deadlines the oldest goes first", {{"a", 1, 0, 5}, {"b", 9, 0, 6}}, "ba"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = cluster_of({{"n"}}, row.works);
    const PlanOptions options;
    std::vector<PodId> pods;
    for (const PodId pod : snapshot.pods.ids()) pods.push_back(pod);
    std::string order;
    for (const PodId pod : by_queues(Cluster(snapshot, options), pods)) order += app_of(snapshot, pod);
    EXPECT_EQ(order, row.order);
  }
}

// The share of evenly spaced draws that each of three nodes gets.
void expect_chances(const Trail& trail, std::array<double, 3> odds) {
  constexpr int kDraws = 2000;
  std::array<double, 3> chances{};
  for (int draw = 0; draw < kDraws; ++draw)
    chances.at(index(trail.draw((draw + 0.5) / kDraws))) += 1.0 / kDraws;
  for (std::size_t at = 0; at < odds.size(); ++at)
    EXPECT_NEAR(chances[at], odds[at] / (odds[0] + odds[1] + odds[2]), 1.0 / kDraws);
}

Trail trail_of(double alpha, std::array<double, 3> appeal = {1, 1, 1}) {
  Trail trail;
  trail.start(3,
              std::vector<Trail::Start>{
                  {NodeId{0}, 1, appeal[0]}, {NodeId{1}, 2, appeal[1]}, {NodeId{2}, 3, appeal[2]}},
              alpha);
  return trail;
}

TEST(AcoTrail, DrawsByPheromoneAndAppeal) {
  expect_chances(trail_of(1), {1, 2, 3});
  expect_chances(trail_of(2), {1, 4, 9});
  expect_chances(trail_of(1, {1, 0.5, 0.25}), {4, 4, 3});
}

TEST(AcoTrail, EvaporatesAndTakesDeposits) {
  for (const auto& [rho, expected] : {std::pair(0.1, 2.55), std::pair(1.0, 0.75)}) {
    Trail trail = trail_of(2);
    trail.evaporate(rho);
    trail.deposit(NodeId{1}, 0.5);
    trail.deposit(NodeId{1}, 0.25);
    EXPECT_NEAR(trail.pheromone(NodeId{1}), expected, kTolerance);
    expect_chances(trail, {std::pow(1 - rho, 2), expected * expected, std::pow(3 * (1 - rho), 2)});
  }
}

TEST(AcoAdvice, FirstPheromoneAveragesOne) {
  const std::vector<double> leaning = first_pheromone(std::array{900.0F, 900 + std::log(3.0F)});
  EXPECT_NEAR(leaning[0], 0.5, 1e-4);
  EXPECT_NEAR(leaning[1], 1.5, 1e-4);
  EXPECT_EQ(first_pheromone(std::array{2.0F, kUnknown}), std::vector(2, 1.0));
}

TEST(AcoPredictor, FollowsLevelAndTrend) {
  const auto forecast = [](const std::vector<float>& samples) {
    return holt_forecast(samples, 0.5, 0.3).value_or(-1);
  };
  EXPECT_NEAR(forecast({10, 20}), 16.5, kTolerance);
  EXPECT_NEAR(forecast({10, kUnknown, 20, 30}), 26.775, kTolerance);
  EXPECT_EQ(forecast({100, 0, 0, 0, 0}), 0);
  EXPECT_EQ(forecast({kUnknown}), -1);
}

TEST(AcoPolicies, PlaceTasks) {
  const std::vector<Vm> slow_and_fast{{"slow", 1}, {"fast", 4}};
  const std::vector<Vm> one_slot{{"n", 1, 1000}};
  const std::vector<Work> rivals{{"old", 50, 900, 9}, {"due", 90, 100}, {"brief", 10, 950}};
  const std::vector<Work> fast_is_busy{{"x", 0, 0, 0, "fast", 100}, {"job", 100}};
  const std::vector<Work> service{{"x", 0, 0, 0, "slow"}, {"web"}};
  const struct {
    const char* name;
    const char* policy;
    std::vector<Vm> vms;
    std::vector<Work> works;
    const char* placed;
    Knobs knobs;
  } rows[] = {
      {"the faster idle node wins", "aco-drl", slow_and_fast, {{"job", 100}}, "job>fast"},
      {"an idle node beats a faster busy one", "aco-drl", slow_and_fast, fast_is_busy, "job>slow"},
      {"but not one that is marked for removal",
       "aco-drl",
       {{"slow", 9, 4000, true}, {"fast"}},
       fast_is_busy,
       "job>fast"},
      {"which is woken when nothing else has room",
       "aco-drl",
       {{"slow", 1, 4000, true}, {"fast", 1, 1000}},
       fast_is_busy,
       "job>slow"},
      {"a service lets an empty node sleep", "aco-drl", slow_and_fast, service, "web>slow"},
      {"unless sleep is off", "aco-drl", slow_and_fast, service, "web>fast", {{"sleep", 0}}},
      {"the long task gets the fast node",
       "aco-drl",
       slow_and_fast,
       {{"a", 10}, {"b", 100}},
       "a>slow b>fast"},
      {"work that is nearly done weighs little",
       "aco-drl",
       {{"m"}, {"n"}},
       {{"x", 300, 0, 10, "m"}, {"y", 900, 0, 800, "n"}, {"job", 100}},
       "job>n"},
      {"the short queue gets the last room", "aco-drl", one_slot, rivals, "due>n"},
      {"or the oldest, without queues", "aco-drl", one_slot, rivals, "old>n", {{"queues", 0}}},
      {"priority beats any deadline",
       "aco-drl",
       one_slot,
       {{"due", 90, 100}, {"vip", 0, 0, 0, "", 1000, 5}},
       "vip>n"},
      {"CWSA takes the first deadline", "cwsa", one_slot, rivals, "due>n"},
      {"and the earliest completion", "cwsa", slow_and_fast, fast_is_busy, "job>fast"},
      {"and fills in behind a task that cannot start",
       "cwsa",
       one_slot,
       {{"wide", 9, 10, 0, "", 2000}, {"late", 9, 99}},
       "late>n"},
      {"min-min takes the shortest", "min-min", one_slot, rivals, "brief>n"},
      {"and gives it the fast node",
       "min-min",
       {{"slow", 1, 1000}, {"fast", 4, 1000}},
       {{"b", 100}, {"a", 10}},
       "a>fast b>slow"},
      {"ACOPSO minimises the makespan",
       "aco-pso",
       {{"slow", 1, 1000}, {"fast", 4, 1000}},
       {{"a", 10}, {"b", 100}},
       "a>slow b>fast"},
      {"DPRA wakes no node",
       "dpra",
       slow_and_fast,
       {{"x", 0, 0, 0, "slow"}, {"a", 10}, {"b", 100}},
       "a>slow b>slow"},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const Snapshot snapshot = cluster_of(row.vms, row.works);
    EXPECT_EQ(outline(snapshot, plan_batch(snapshot, {}, {.policy = row.policy, .knobs = row.knobs})),
              row.placed);
  }
}

// Twelve tasks on twelve nodes that hold one each. At best the longest gets the fastest, and all take 100 s.
TEST(AcoColony, IterationsAndScoutsShortenTheMakespan) {
  constexpr std::array kNames{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
  std::vector<Vm> vms;
  std::vector<Work> works;
  for (const char* name : kNames) {
    vms.push_back({name, static_cast<double>(vms.size() + 1), 1000});
    works.push_back({name, 100 * static_cast<int>(vms.size())});
  }
  const Snapshot snapshot = cluster_of(vms, works);
  const auto mean_makespan = [&](const Knobs& knobs) {
    constexpr std::uint64_t kSeeds = 8;
    double total = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      double last = 0;
      for (const Action& action :
           plan_batch(snapshot, {}, {.policy = "aco-drl", .knobs = knobs, .seed = Seed{seed}}).actions)
        last = std::max(last, static_cast<double>(snapshot.pods[action.pod].duration.count()) /
                                  snapshot.nodes[action.to].speed);
      total += last;
    }
    return total / kSeeds;
  };
  const double without_scouts = mean_makespan({{"scouts", 0}});
  EXPECT_LT(without_scouts, mean_makespan({{"scouts", 0}, {"iterations", 1}}));
  EXPECT_LT(mean_makespan({}), without_scouts);
  EXPECT_LT(mean_makespan({}), 125);
}

// Enough nodes for the ant to draw from the tree. Half are three times as fast.
TEST(AcoColony, ALoneAntChoosesInProportionToSpeed) {
  constexpr std::uint64_t kSeeds = 400;
  ClusterBuilder builder;
  for (int number = 0; number < 24; ++number)
    builder.node(std::to_string(number)).speed = 1 + 2 * (number % 2);
  builder.pod("web", 100, 64);
  const Snapshot snapshot = builder.build();
  for (const auto& [beta, expected] : {std::pair(0, 0.5), std::pair(1, 0.75), std::pair(2, 0.9)}) {
    PlanOptions options{.policy = "aco-drl", .knobs = {{"ants", 1}, {"iterations", 1}, {"beta", beta}}};
    double fast = 0;
    for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
      options.seed = Seed{seed};
      fast += snapshot.nodes[plan_batch(snapshot, {}, options).actions.at(0).to].speed > 1 ? 1 : 0;
    }
    EXPECT_NEAR(fast / kSeeds, expected, 0.06);
  }
}

// make_plan throws when the verifier refuses its plan.
TEST(AcoColony, KeepsThePromisesWithDeadlinesAndKnobsAtTheirLimits) {
  std::size_t actions = 0;
  for_each_seed(20, [&](Seed seed) {
    RandomCluster cluster = random_cluster(seed);
    Random random(seed);
    cluster.options.policy = kName;
    for (const Knob& knob : {kScouts, kAlpha, kBeta, kRho, kLevel, kTrend, kPromoteAfter, kLength, kSleep})
      cluster.options.knobs[std::string(knob.name)] = random.chance(0.5) ? knob.least : knob.most;
    for (Node& node : cluster.snapshot.nodes) node.speed = 0.1 + 5 * random.unit();
    for (Pod& pod : cluster.snapshot.pods) {
      pod.duration = Seconds(random.below(3) * random.below(1000));
      if (random.chance(0.5))
        pod.deadline = cluster.snapshot.now + Seconds(random.below(2000)) - Seconds(500);
    }
    actions += make_plan(cluster.snapshot, cluster.history, cluster.options).plan.actions.size();
  });
  EXPECT_GT(actions, 0U);
}

// Values only the second node, and explores by taking the first.
class Partisan final : public PolicyModel {
 public:
  explicit Partisan(bool trains) : trains_(trains) {}

  void value(const TaskFeatures& /*task*/, std::span<const NodeFeatures> candidates,
             std::span<float> q) const override {
    std::ranges::transform(candidates, q.begin(),
                           [](const NodeFeatures& node) { return node.node == NodeId{1} ? 50.0F : 0.0F; });
  }
  [[nodiscard]] bool trains() const override { return trains_; }
  [[nodiscard]] std::size_t explore(const TaskDecision& /*proposal*/) override { return 0; }
  void observe(const TaskDecision& decision) override {
    seen_.emplace_back(decision.task, decision.candidates[decision.chosen]);
  }
  [[nodiscard]] const auto& seen() const { return seen_; }

 private:
  bool trains_;
  std::vector<std::pair<TaskFeatures, NodeFeatures>> seen_;
};

TEST(AcoAdvice, AModelSteersTheAntsAndLearnsOfTheChoice) {
  const Snapshot snapshot =
      cluster_of({{"m", 2}, {"n"}}, {{"x", 0, 0, 0, "m"}, {"y", 0, 0, 0, "n"}, {"job", 100, 400}});
  const auto placed = [&](std::shared_ptr<PolicyModel> model, const Knobs& knobs) {
    return outline(
        snapshot,
        plan_batch(snapshot, {}, {.policy = "aco-drl", .policy_model = std::move(model), .knobs = knobs}));
  };
  const auto trained = std::make_shared<Partisan>(false);
  EXPECT_EQ(placed(trained, {{"scouts", 0}}), "job>n");
  EXPECT_EQ(placed(trained, {{"scouts", 0}, {"learner", 0}}), "job>m");
  EXPECT_EQ(placed(trained, {}), "job>m") << "scouts put right what the model gets wrong";
  EXPECT_TRUE(trained->seen().empty());

  const auto trainee = std::make_shared<Partisan>(true);
  EXPECT_EQ(placed(trainee, {{"scouts", 0}}), "job>m");
  ASSERT_EQ(trainee->seen().size(), 1U);
  const auto& [task, node] = trainee->seen().front();
  EXPECT_EQ(task.time_left, 400);
  EXPECT_EQ(task.demand[0], 0.25);
  EXPECT_EQ(node.utilisation[0], 0.25);
  EXPECT_FALSE(node.idle);
  EXPECT_EQ(node.finish, (600 / 4 + 100) / 2);
}

// Node a, of 8 cores and 16 GiB, runs p, q and r.
struct Crowd {
  const char* name;
  std::array<double, 3> cores;
  std::array<double, 3> gibibytes;
  const char* moved;
  Knobs knobs;
  std::optional<std::size_t> max_moves;
};

TEST(AcoMigration, AnswersAlarms) {
  const Crowd rows[] = {
      {"the least memory that clears the alarm leaves, for the emptier busy node",
       {3, 4, 2},
       {4, 6, 3},
       "r>c"},
      {"a pod that just clears it will do", {3.5, 4.5, 0.75}, {4, 6, 3}, "r>c"},
      {"one that would not clear it stays", {3.5, 5, 0.4}, {4, 6, 3}, "p>c"},
      {"demand at capacity raises no alarm", {3, 3, 2}, {4, 6, 6}, ""},
      {"memory raises one too", {1, 1, 1}, {4, 7, 6}, "p>c"},
      {"when none clears it, the largest goes first, and an empty node is woken last",
       {7.5, 7.95, 7},
       {2, 2, 1},
       "q>empty r>c"},
      {"within the limit on moves", {7.5, 7.95, 7}, {2, 2, 1}, "q>empty", {}, 1},
      {"nothing moves without the predictor", {3, 4, 2}, {4, 6, 3}, "", {{"predictor", 0}}},
  };
  for (const Crowd& row : rows) {
    SCOPED_TRACE(row.name);
    ClusterBuilder builder;
    for (const char* node : {"a", "b", "c", "empty"}) builder.node(node, 8000, 16384);
    builder.pod("heavy", 900, 64, "b");
    builder.pod("light", 100, 64, "c");
    constexpr std::array kApps{"p", "q", "r"};
    for (const char* app : kApps) builder.pod(app, 100, 64, "a");
    const Snapshot snapshot = builder.build();
    HourlyHistory past(snapshot, 24);
    for (std::size_t at = 0; at < kApps.size(); ++at)
      past.usage(kApps[at], flat(1000 * row.cores[at]), flat(1024 * row.gibibytes[at]));
    const PlanOptions options{.policy = "aco-drl", .max_moves = row.max_moves, .knobs = row.knobs};
    const Plan plan = make_plan(snapshot, past.history(), options).plan;
    EXPECT_EQ(outline(snapshot, plan), row.moved);
    for (const Action& move : plan.actions)
      EXPECT_TRUE(move.reason.starts_with("a is forecast to run out of "));
    if (!row.max_moves) {
      EXPECT_TRUE(make_plan(carried_out(snapshot, plan), past.history(), options).plan.actions.empty());
    }
  }
}

TEST(AcoMigration, ActsBeforeTheOverload) {
  ClusterBuilder builder;
  for (const char* node : {"a", "b"}) builder.node(node);
  for (const char* app : {"rising", "small"}) builder.pod(app, 100, 64, "a");
  const Snapshot snapshot = builder.build();
  HourlyHistory past(snapshot, 24);
  past.usage("small", flat(1000), flat(64));
  // The two reach 3,990 of the node's 4,000 millicores in the last hour.
  past.usage("rising", [](std::size_t hour) { return 130.0 * static_cast<double>(hour); }, flat(512));
  const auto moved = [&](const Knobs& knobs) {
    return outline(snapshot, make_plan(snapshot, past.history(), {.policy = "aco-drl", .knobs = knobs}).plan);
  };
  EXPECT_EQ(moved({}), "small>b");
  EXPECT_EQ(moved({{"trend", 0}}), "");
}

}  // namespace
}  // namespace plimsoll::aco::colony_test
