#include <gtest/gtest.h>

#include <algorithm>

#include "sim/experiments/experiments.h"
#include "sim/simulate.h"

namespace plimsoll::whale_study {
namespace {

std::map<std::string, double> play(const std::string& name, const std::string& contender) {
  const Study study = whale_experiment();
  const Case& played = *std::ranges::find(study.cases, name, &Case::name);
  const ControlOptions& options = std::ranges::find(study.contenders, contender, &Contender::name)->options;
  std::map<std::string, double> values;
  for (const Measure& measure :
       simulate(played.script(Seed{1}), options, played.probe(options).get()).measures)
    values[measure.key] = measure.value;
  return values;
}

TEST(WhaleExperiment, GatheredRequestsShareOneGpu) {
  const auto swarm = play("burst, equal, L1", "swarm");
  const auto dwocp = play("burst, equal, L1", "dwocp");
  EXPECT_EQ(swarm.at("jainIndex"), 1);
  EXPECT_EQ(dwocp.at("nodesUsed"), 2) << "a node has GPU memory for eight";
  EXPECT_GT(dwocp.at("maxJobSeconds"), swarm.at("maxJobSeconds"));
  EXPECT_EQ(dwocp.at("meanWaitSeconds"), 0);
}

TEST(WhaleExperiment, RequestsQueueForGpuMemory) {
  const auto values = play("burst, scarce, unpruned", "whale");
  EXPECT_GT(values.at("meanWaitSeconds"), 1);
  EXPECT_EQ(values.at("jobsCompleted"), 12);
}

// The live loop adds up running pods for most policies, which would hide their number.
TEST(WhaleExperiment, SwarmCountsThePodsOfEarlierBatches) {
  const Study study = whale_experiment();
  const Case& played = *std::ranges::find(study.cases, "staggered, equal, L1", &Case::name);
  Script script = played.script(Seed{1});
  for (App& request : script.apps) {
    request.work = std::chrono::minutes(1);
    request.owners.back().aims = nullptr;
  }
  const ControlOptions options{.plan = {.policy = "swarm"}};
  const std::vector<Measure> measures = simulate(script, options, played.probe(options).get()).measures;
  EXPECT_EQ(std::ranges::find(measures, "jainIndex", &Measure::key)->value, 1);
}

TEST(WhaleExperiment, JainsIndexOfThePapersCounts) {
  const std::map<std::vector<std::size_t>, double> indices{
      {{4, 4, 4}, 1},      {{2, 3, 3}, 0.9697}, {{3, 4, 2}, 0.9310}, {{8, 1, 1}, 0.5051},
      {{6, 3, 2}, 0.8231}, {{3, 5, 2}, 0.8772}, {{1, 3, 5}, 0.7714}};
  const Script script;
  for (const auto& [counts, jain] : indices) {
    Scene scene{script};
    for (const std::size_t count : counts) {
      const MachineId machine = scene.hosts.add({});
      scene.replicas.insert(scene.replicas.end(), count, {.machine = machine});
    }
    EXPECT_NEAR(whale_experiment().cases.front().probe({})->finish(scene).back().value, jain, 5e-5);
  }
}

}  // namespace
}  // namespace plimsoll::whale_study
