// One task's pheromone on each node (Eq. 10), and the weights that ants choose by (Eq. 9). The weights are
// the leaves of a tree of sums, and evaporation only changes their unit, so neither a draw, a deposit nor an
// iteration visits every node.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "model/ids.h"

namespace plimsoll::aco {

[[nodiscard]] inline double raised(double base, double exponent) {
  return exponent == 1 ? base : std::pow(base, exponent);
}

class Trail {
 public:
  struct Start {
    NodeId node{};
    double pheromone = 1;
    double appeal = 1;  // the heuristic, raised to beta
  };

  // Forgets everything but its memory. Nodes that are not listed have no weight.
  void start(std::size_t nodes, std::span<const Start> starts, double alpha);

  void evaporate(double rho);
  void deposit(NodeId node, double amount);

  [[nodiscard]] double pheromone(NodeId node) const { return levels_[node].pheromone * unit_; }
  // In proportion to pheromone^alpha * appeal.
  [[nodiscard]] double weight(NodeId node) const { return sums_[levels_.size() + index(node)]; }
  // A node, by weight, for `unit` from 0 up to 1. Rounding may, very rarely, give one without weight.
  [[nodiscard]] NodeId draw(double unit) const {
    double left = unit * sums_[1];
    std::size_t at = 1;
    while (at < levels_.size()) {
      const double first = sums_[2 * at];
      const auto second = static_cast<std::size_t>(left >= first);
      left -= first * static_cast<double>(second);
      at = 2 * at + second;
    }
    return id_at<NodeId>(at - levels_.size());
  }

 private:
  struct Level {
    double pheromone = 0;  // in units of unit_
    double appeal = 0;
  };

  [[nodiscard]] double weigh(const Level& level) const {
    return raised(level.pheromone, alpha_) * level.appeal;
  }
  void add_up();

  double alpha_ = 1;
  double unit_ = 1;
  IdVector<NodeId, Level> levels_;
  std::vector<double> sums_;  // entry i is the sum of entries 2i and 2i + 1
};

}  // namespace plimsoll::aco
