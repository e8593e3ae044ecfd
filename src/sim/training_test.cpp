#include "sim/training.h"

#include <gtest/gtest.h>

#include "policies/aco_drl/aco_drl.h"
#include "sim/cast.h"
#include "sim/sweep.h"

namespace plimsoll::training_test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kJobs = 40;

// Each Job meets an empty cluster of a slow node, a fast one, and the fastest, which it may not use.
Script lone_jobs(Seed seed) {
  Script script{.ends_with_last_job = true, .autoscaler = {.enabled = false}, .seed = seed};
  for (const double speed : {0.5, 2.0, 4.0}) {
    Machine machine =
        make_machine("node-" + std::to_string(script.machines.size()), cores_and_gibibytes(2, 4));
    machine.node.speed = speed;
    if (speed > 2) machine.node.taints = {{.key = "reserved"}};
    script.machines.add(std::move(machine));
  }
  for (std::size_t number = 0; number < kJobs; ++number) {
    App job = make_job("job-" + std::to_string(number), cores_and_gibibytes(1, 1), 20s);
    job.owners.back().aims = std::make_shared<const Aims>(Aims{.due_after = 30s, .duration = 20s});
    job.arrives = 100s * static_cast<std::int64_t>(number);
    script.apps.add(std::move(job));
  }
  return script;
}

ControlOptions player() {
  ControlOptions options;
  options.plan.policy = aco::kName;
  options.plan.knobs = {{"iterations", 1}};
  return options;
}

// What the fast node is worth over the slow one.
float lead_of_the_fast_node(const PolicyModel& model) {
  const std::array nodes{NodeFeatures{.speed = 0.5, .finish = 40, .idle = true},
                         NodeFeatures{.speed = 2, .finish = 10, .idle = true}};
  std::array<float, 2> q{};
  model.value({.demand = {0.5F, 0.25F, 0}, .duration = 20, .time_left = 30}, nodes, q);
  return q[1] - q[0];
}

TEST(Training, LearnsInTheSimulatorThatAFastNodePays) {
  const TrainedPolicy training = train_policy({{.script = lone_jobs}}, player(), {.episodes = 5});
  // A random choice of the tainted node would be refused, and made again.
  EXPECT_EQ(training.decisions, 5 * kJobs);
  EXPECT_LT(lead_of_the_fast_node(*untrained_model(Seed{1})), 0.2);
  // The rewards are 1 - 40/30 and 1 - 10/30, and the same future follows both.
  EXPECT_NEAR(lead_of_the_fast_node(*training.model), 1, 0.25);
}

TEST(Training, RepeatsForASeedAndNeverPlaysASeedOfSimulate) {
  const auto script = [](Seed seed) {
    EXPECT_GT(static_cast<std::uint64_t>(seed), kLargestSeed);
    return lone_jobs(seed);
  };
  const auto weights = [&](Seed seed) {
    return train_policy({{.script = script}}, player(), {.seed = seed, .episodes = 1}).model->save().weights;
  };
  const auto first = weights(Seed{1});
  EXPECT_TRUE(first == weights(Seed{1}));
  EXPECT_FALSE(first == weights(Seed{2}));
  EXPECT_FALSE(first == untrained_model(Seed{1})->save().weights);
}

TEST(Training, AContendersModelIsMadeOnlyIfItPlays) {
  std::vector<std::string> made;
  Study study{.cases = {{.script = [](Seed) { return Script{.duration = 1s}; }, .played_by = {"second"}}}};
  for (const char* name : {"first", "second", "third"}) {
    study.contenders.push_back({name, player(), [&made, name] {
                                  made.emplace_back(name);
                                  return untrained_model(Seed{1});
                                }});
  }
  std::ignore = run_sweep(study, {.seeds = {.count = 2}});
  EXPECT_EQ(made, (std::vector<std::string>{"first", "second"}));
}

}  // namespace
}  // namespace plimsoll::training_test
