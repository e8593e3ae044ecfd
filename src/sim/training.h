// Trains the Q-network of `aco-drl` by letting the policy play a study's cases in turn. Each episode has a
// seed above any that `simulate` takes, so no comparison ever meets a script that the network has seen.
#pragma once

#include "policies/aco_drl/learner/q_model.h"
#include "sim/study.h"

namespace plimsoll {

struct TrainingOptions {
  Seed seed{1};
  std::size_t episodes = 36;
  std::function<void(std::size_t done)> progress;  // may be empty
};

struct TrainedPolicy {
  std::shared_ptr<aco::QModel> model;
  std::size_t decisions = 0;  // that it learnt from
};

// The network that training with this seed starts from.
[[nodiscard]] std::shared_ptr<aco::QModel> untrained_model(Seed seed);

// It starts from the model in `player`, if there is one. Equal arguments give equal weights.
[[nodiscard]] TrainedPolicy train_policy(const std::vector<Case>& cases, const ControlOptions& player,
                                         const TrainingOptions& options);

}  // namespace plimsoll
