#include "policies/aco_drl/learner/q_model.h"

#include <algorithm>
#include <cmath>

#include "model/input_error.h"
#include "policies/aco_drl/aco_drl.h"

namespace plimsoll::aco {
namespace {

// Saved models depend on the features and their order.
constexpr std::size_t kQFeatures = 16;
constexpr std::size_t kQHiddenUnits = 32;
constexpr float kLargestFeature = 10;
constexpr float kLargestValue = 1000;
constexpr float kFeatureSeconds = 600;
constexpr double kLastEpsilon = 0.05;

Network q_network() {
  Network network(kQFeatures);
  ValueId value =
      network.dense(network.add_layer("first", kQFeatures, kQHiddenUnits), Network::kInput, {.slope = 0});
  value = network.dense(network.add_layer("second", kQHiddenUnits, kQHiddenUnits), value, {.slope = 0});
  network.dense(network.add_layer("value", kQHiddenUnits, 1), value);
  return network;
}

// A task that is late already, or has no deadline, is measured against its own duration.
float share_of_time(const TaskFeatures& task, const NodeFeatures& node) {
  return std::min(node.finish / std::max({task.time_left.value_or(0), task.duration, 1.0F}), kLargestFeature);
}

float one_if(bool holds) { return holds ? 1 : 0; }

Tensor q_features(const TaskFeatures& task, std::span<const NodeFeatures> candidates) {
  Tensor rows{candidates.size(), kQFeatures, std::vector<float>(candidates.size() * kQFeatures)};
  const float length = std::log1p(task.duration / kFeatureSeconds);
  auto out = rows.values.begin();
  for (const NodeFeatures& node : candidates) {
    for (const ResourceShares& shares : {node.utilisation, node.group_mean, task.demand})
      out = std::ranges::copy(shares, out).out;
    out = std::ranges::copy(
              std::array{length, one_if(task.time_left.has_value()), share_of_time(task, node), node.speed,
                         one_if(node.idle), one_if(node.asleep), one_if(node.overloads)},
              out)
              .out;
  }
  for (float& feature : rows.values) feature = std::min(feature, kLargestFeature);
  return rows;
}

}  // namespace

float reward_of(const TaskFeatures& task, const NodeFeatures& node) {
  return one_if(node.idle) - share_of_time(task, node) - one_if(node.overloads);
}

QModel::QModel(Seed seed) : network_(q_network()) {
  Random random(seed);
  network_.initialise(random);
}

QModel::QModel(const SavedModel& saved) : network_(q_network()) {
  if (saved.kind != kName) {
    throw InputError(saved.source, "kind", '"' + saved.kind + "\" is not a policy's model",
                     "use a file that `plimsoll train` wrote; a forecasting model goes with --model-file");
  }
  network_.load(saved);
}

void QModel::value(const TaskFeatures& task, std::span<const NodeFeatures> candidates,
                   std::span<float> q) const {
  Pass pass(network_);
  std::ranges::transform(value_actions(pass, q_features(task, candidates)), q.begin(), [](float each) {
    return std::isnan(each) ? 0 : std::clamp(each, -kLargestValue, kLargestValue);
  });
}

SavedModel QModel::save() const {
  // The format asks for a step, which this model does not have.
  SavedModel saved{.kind = std::string(kName), .step = Seconds(1)};
  network_.save(saved);
  return saved;
}

QTrainee::QTrainee(const QModel& start, Seed seed)
    : QModel(start), random_(seed), learner_(network(), {}, Seed{random_.next()}) {}

void QTrainee::begin_episode(double progress) {
  learner_.end_episode();
  epsilon_ = std::lerp(1.0, kLastEpsilon, progress);
}

std::size_t QTrainee::explore(const TaskDecision& proposal) {
  return random_.chance(epsilon_) ? random_.below(proposal.candidates.size()) : proposal.chosen;
}

void QTrainee::observe(const TaskDecision& decision) {
  ++decisions_;
  learner_.observe(q_features(decision.task, decision.candidates), decision.chosen,
                   reward_of(decision.task, decision.candidates[decision.chosen]));
}

}  // namespace plimsoll::aco
