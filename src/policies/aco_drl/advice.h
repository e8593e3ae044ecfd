// The bridge to a PolicyModel: describes tasks and nodes to it (Eqs. 4 and 5), and turns its Q values into
// the colony's first pheromone.
#pragma once

#include "policies/aco_drl/hosts.h"
#include "policies/policy_model.h"

namespace plimsoll::aco {

// The count times the softmax, so that equal values give 1 each. So does a value that is not finite.
[[nodiscard]] std::vector<double> first_pheromone(std::span<const float> q);

// It describes the nodes as they are when it is made. The layout and the hosts must outlive it.
class Advice {
 public:
  Advice(const Layout& layout, const Hosts& hosts);

  [[nodiscard]] std::vector<double> pheromone(const PolicyModel& model, const Task& task,
                                              std::span<const NodeId> nodes) const;
  // Lets a model in training explore, and tells it the choice. `proposal` must be among `nodes`.
  [[nodiscard]] NodeId teach(PolicyModel& model, const Task& task, NodeId proposal,
                             std::span<const NodeId> nodes) const;

 private:
  [[nodiscard]] TaskFeatures describe(const Task& task) const;
  [[nodiscard]] std::vector<NodeFeatures> describe(const Task& task, std::span<const NodeId> nodes) const;

  const Layout& layout_;
  const Hosts& hosts_;
  IdVector<NodeId, NodeFeatures> nodes_;
  std::vector<double> mean_allocatable_;  // in each column, of the nodes that have any
};

}  // namespace plimsoll::aco
