// The Q-network of `aco-drl`: what it sees of a task and a node, what it is rewarded for, and how it is
// trained and saved. The paper specifies none of these. One network values every node, so a model that was
// trained on one cluster fits any other.
#pragma once

#include "learn/q_learning.h"
#include "policies/policy_model.h"

namespace plimsoll::aco {

// 1 for an idle node, less the share of its time that the task takes there, less 1 for an overload.
[[nodiscard]] float reward_of(const TaskFeatures& task, const NodeFeatures& node);

class QModel : public PolicyModel {
 public:
  // Untrained.
  explicit QModel(Seed seed);
  // Throws InputError for another kind of model, or a table of the wrong shape.
  explicit QModel(const SavedModel& saved);

  // The values are finite, whatever the weights.
  void value(const TaskFeatures& task, std::span<const NodeFeatures> candidates,
             std::span<float> q) const override;

  [[nodiscard]] SavedModel save() const;

 protected:
  [[nodiscard]] Network& network() { return network_; }

 private:
  Network network_;
};

// A model that learns from each decision. Only one simulation may use it at a time.
class QTrainee final : public QModel {
 public:
  QTrainee(const QModel& start, Seed seed);

  // `progress` runs from 0 to 1 over the training, and the share of random choices falls with it.
  void begin_episode(double progress);

  [[nodiscard]] bool trains() const override { return true; }
  [[nodiscard]] std::size_t explore(const TaskDecision& proposal) override;
  void observe(const TaskDecision& decision) override;

  [[nodiscard]] std::size_t decisions() const { return decisions_; }

 private:
  Random random_;
  QLearner learner_;
  double epsilon_ = 1;
  std::size_t decisions_ = 0;
};

}  // namespace plimsoll::aco
