#include "policies/aco_drl/learner/q_model.h"

#include <gtest/gtest.h>

#include <cmath>
#include <filesystem>

#include "formats/model_file.h"
#include "model/input_error.h"

namespace plimsoll::aco::q_model_test {
namespace {

constexpr TaskFeatures kTask{.demand = {0.5F, 0.1F, 0}, .duration = 200, .time_left = 500};
constexpr std::array kNodes{
    NodeFeatures{.group_mean = {0.3F, 0.1F, 0}, .speed = 2, .finish = 100, .idle = true},
    NodeFeatures{.group_mean = {0.3F, 0.1F, 0}, .speed = 0.5F, .finish = 400, .idle = true},
    NodeFeatures{
        .utilisation = {0.5F, 0.2F, 0}, .group_mean = {0.3F, 0.1F, 0}, .speed = 0.5F, .finish = 400}};

SavedModel first_version() {
  return read_model(std::filesystem::path(__FILE__).replace_filename("aco-drl-version-1.json"));
}

std::array<float, kNodes.size()> values_of(const QModel& model) {
  std::array<float, kNodes.size()> q{};
  model.value(kTask, kNodes, q);
  return q;
}

TEST(QModel, RewardsIdleNodesAndEarlyEnds) {
  const struct {
    const char* name;
    std::optional<float> time_left;
    NodeFeatures node;
    float reward;
  } rows[] = {
      {"an idle node pays one", 400, {.finish = 100, .idle = true}, 0.75F},
      {"a busy one pays nothing", 400, {.finish = 100}, -0.25F},
      {"nor does a sleeping one", 400, {.finish = 100, .asleep = true}, -0.25F},
      {"an overload costs one", 400, {.finish = 100, .overloads = true}, -1.25F},
      {"a late task is measured by its duration", -5, {.finish = 100}, -0.5F},
      {"so is one without a deadline", std::nullopt, {.finish = 100}, -0.5F},
      {"an endless wait is capped", 400, {.finish = 1e9F}, -10},
  };
  for (const auto& row : rows)
    EXPECT_FLOAT_EQ(reward_of({.duration = 200, .time_left = row.time_left}, row.node), row.reward)
        << row.name;
}

TEST(QModel, ExploresLessAsItTrains) {
  QTrainee trainee(QModel(Seed{1}), Seed{1});
  for (const auto& [progress, epsilon] : {std::pair{0.0, 1.0}, std::pair{1.0, 0.05}}) {
    trainee.begin_episode(progress);
    std::array<double, kNodes.size()> shares{};
    for (int draw = 0; draw < 2000; ++draw)
      shares.at(trainee.explore({.task = kTask, .candidates = kNodes, .chosen = 0})) += 1.0 / 2000;
    EXPECT_NEAR(shares[1], epsilon / 3, 0.1 * epsilon + 0.005);
    EXPECT_NEAR(shares[2], epsilon / 3, 0.1 * epsilon + 0.005);
  }
}

// The values pin the features and their order, which every saved model depends on.
TEST(QModel, StillReadsVersionOne) {
  const QModel model(first_version());
  const auto q = values_of(model);
  EXPECT_NEAR(q[0], 8.2039, 1e-3);
  EXPECT_NEAR(q[1], 7.2790, 1e-3);
  EXPECT_NEAR(q[2], 7.3688, 1e-3);
  EXPECT_TRUE(model.save().weights == first_version().weights);
}

TEST(QModel, GivesFiniteValuesWhateverItsWeights) {
  SavedModel saved = first_version();
  for (auto& [name, tensor] : saved.weights) {
    for (float& weight : tensor.values) weight *= 1e30F;
  }
  for (const float value : values_of(QModel(saved))) EXPECT_TRUE(std::isfinite(value));
}

TEST(QModel, RefusesAnotherKindOrShape) {
  const struct {
    const char* message;
    void (*spoil)(SavedModel&);
  } rows[] = {
      {"kind: \"gru\" is not a policy's model", [](SavedModel& saved) { saved.kind = "gru"; }},
      {"weights.value.bias: the key is missing",
       [](SavedModel& saved) { saved.weights.erase("value.bias"); }},
      {"weights.first.weight: the shape is 32 by 32, not 32 by 16",
       [](SavedModel& saved) { saved.weights["first.weight"] = saved.weights["second.weight"]; }},
  };
  for (const auto& row : rows) {
    SavedModel saved = first_version();
    row.spoil(saved);
    try {
      ADD_FAILURE() << "loaded a model of kind " << QModel(saved).save().kind << " despite " << row.message;
    } catch (const InputError& error) {
      EXPECT_PRED_FORMAT2(testing::IsSubstring, std::string("version-1.json: ") + row.message, error.what());
    }
  }
}

}  // namespace
}  // namespace plimsoll::aco::q_model_test
