#include "learn/q_learning.h"

#include <gtest/gtest.h>

namespace plimsoll::q_learning_test {
namespace {

// A corridor of three rooms. Leaving a room ends the episode and pays 0.5; going on from the last pays 1.
// Action 2 * room goes on, and the next number leaves.
constexpr std::size_t kRooms = 3;
constexpr std::size_t kActions = 2 * kRooms;

Tensor one_hot(const std::vector<std::size_t>& actions) {
  Tensor rows{actions.size(), kActions, std::vector<float>(actions.size() * kActions)};
  for (std::size_t row = 0; row < actions.size(); ++row) rows.values[row * kActions + actions[row]] = 1;
  return rows;
}

// One weight for each action, which is so its Q value.
Network table(const std::vector<float>& values) {
  Network network(kActions);
  network.dense(network.add_layer("value", kActions, 1), Network::kInput, {.biased = false});
  std::ranges::copy(values, network.parameters().begin());
  return network;
}

std::vector<float> values_in(const Network& network, const std::vector<std::size_t>& actions) {
  Pass pass(network);
  return value_actions(pass, one_hot(actions));
}

// At random, so that it is only the learning that finds the best way.
void wander(QLearner& learner, bool last_door_locked) {
  Random random(Seed{1});
  for (int episode = 0; episode < 500; ++episode) {
    for (std::size_t room = 0; room < kRooms; ++room) {
      const bool is_last = room + 1 == kRooms;
      std::vector<std::size_t> allowed{2 * room + 1};
      if (!is_last || !last_door_locked) allowed.push_back(2 * room);
      const std::size_t taken = random.below(allowed.size());
      learner.observe(one_hot(allowed), taken, taken == 0 ? 0.5F : static_cast<float>(is_last));
      if (taken == 0) break;
    }
    learner.end_episode();
  }
}

TEST(QLearner, FindsTheValuesOfACorridor) {
  const struct {
    const char* name;
    bool locked;
    std::size_t widest_state;
    std::vector<float> first;
    std::vector<float> expected;
  } rows[] = {
      {"a late reward beats an early one", false, 2, {}, {0.81F, 0.5F, 0.9F, 0.5F, 1, 0.5F}},
      {"a narrowed state keeps its best action",
       false,
       1,
       {0, 0, 1, 0, 1},
       {0.81F, 0.5F, 0.9F, 0.5F, 1, 0.5F}},
      {"a masked action's value reaches no other",
       true,
       2,
       {0, 0, 0, 0, 9},
       {0.45F, 0.5F, 0.45F, 0.5F, 9, 0.5F}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    Network network = table(row.first);
    QLearner learner(
        network, {.rate = 0.01F, .batch = 16, .sync_every = 20, .widest_state = row.widest_state}, Seed{1});
    wander(learner, row.locked);
    const std::vector<float> values = values_in(network, {0, 1, 2, 3, 4, 5});
    for (std::size_t action = 0; action < kActions; ++action)
      EXPECT_NEAR(values[action], row.expected[action], 0.02) << action;
  }
}

TEST(QLearner, ForgetsTheOldestAndSyncsOnTime) {
  Network network = table({});
  QLearner learner(network, {.rate = 0.1F, .replay = 4, .batch = 2, .sync_every = 3}, Seed{1});
  std::vector<bool> in_step;
  for (int decision = 0; decision < 8; ++decision) {
    learner.observe(one_hot({0}), 0, 1);
    in_step.push_back(values_in(learner.target(), {0}) == values_in(network, {0}));
  }
  EXPECT_EQ(in_step, (std::vector{true, true, false, false, true, false, false, true}));
  for (int decision = 0; decision < 100; ++decision) {
    learner.observe(one_hot({0}), 0, -1);
    learner.end_episode();
  }
  EXPECT_EQ(learner.remembered(), 4);
  EXPECT_NEAR(values_in(network, {0}).front(), -1, 0.1);
}

TEST(QLearner, ValuesMoreActionsThanACellHolds) {
  std::vector<std::size_t> actions;
  std::vector<float> expected;
  expected.reserve(2 * kLanes + 1);
  for (std::size_t row = 0; row < 2 * kLanes + 1; ++row)
    expected.push_back(static_cast<float>(actions.emplace_back(row % kActions)));
  EXPECT_EQ(values_in(table({0, 1, 2, 3, 4, 5}), actions), expected);
}

}  // namespace
}  // namespace plimsoll::q_learning_test
