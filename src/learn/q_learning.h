// Deep Q-learning (Mnih et al., 2015), with a replay buffer and a target network. One network values every
// action from that action's own features, so a state is a table with a row for each action that it allows.
// That is the mask: an action without a row is never taken, and never counts in the value of a next state.
#pragma once

#include "learn/trainer.h"

namespace plimsoll {

// One value for each row. The pass's network has one output.
[[nodiscard]] std::vector<float> value_actions(Pass& pass, const Tensor& actions);

struct QOptions {
  float discount = 0.9F;
  float rate = 1e-3F;
  std::size_t replay = 10'000;  // transitions
  std::size_t batch = 32;
  std::size_t sync_every = 200;  // steps between copies to the target network
  // Of a next state's actions, only the best so many are kept, or memory would grow with the choice.
  std::size_t widest_state = 32;
};

class QLearner {
 public:
  // It trains `online`, which must outlive it.
  QLearner(Network& online, const QOptions& options, Seed seed);
  QLearner(const QLearner&) = delete;
  QLearner& operator=(const QLearner&) = delete;

  // Row `taken` of `actions` earned `reward`. Once a batch is remembered, each call is also a step of Adam.
  void observe(const Tensor& actions, std::size_t taken, float reward);
  // Nothing follows the last action.
  void end_episode();

  [[nodiscard]] std::size_t remembered() const { return replay_.size(); }
  [[nodiscard]] const Network& target() const { return target_; }

 private:
  struct Transition {
    std::vector<float> action;
    float reward = 0;
    Tensor next;  // without rows at the end of an episode
  };

  [[nodiscard]] Tensor narrowed(const Tensor& actions);
  void close_transition(Tensor next);
  void learn();

  QOptions options_;
  Random random_;
  Network& online_;
  Network target_;
  Pass online_pass_{online_};
  Pass target_pass_{target_};
  Trainer trainer_{online_};
  std::optional<Transition> open_;  // until its next state is known
  std::vector<Transition> replay_;
  std::size_t closed_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace plimsoll
