#include "policies/aco_drl/trail.h"

#include <algorithm>

namespace plimsoll::aco {
namespace {

// These keep every weight above zero and finite, at any exponent that the knobs allow.
constexpr double kLeastPheromone = 1e-30;
constexpr double kLeastUnit = 1e-12;

}  // namespace

void Trail::start(std::size_t nodes, std::span<const Start> starts, double alpha) {
  alpha_ = alpha;
  unit_ = 1;
  levels_.assign(nodes, {});
  sums_.assign(2 * nodes, 0);
  for (const auto& [node, pheromone, appeal] : starts) {
    levels_[node] = {std::max(pheromone, kLeastPheromone), appeal};
    sums_[nodes + index(node)] = weigh(levels_[node]);
  }
  add_up();
}

void Trail::add_up() {
  for (std::size_t at = levels_.size() - 1; at > 0; --at) sums_[at] = sums_[2 * at] + sums_[2 * at + 1];
}

void Trail::evaporate(double rho) {
  unit_ *= 1 - rho;
  if (unit_ >= kLeastUnit) return;
  for (const NodeId node : levels_.ids()) {
    levels_[node].pheromone = std::max(pheromone(node), kLeastPheromone);
    sums_[levels_.size() + index(node)] = weigh(levels_[node]);
  }
  unit_ = 1;
  add_up();
}

void Trail::deposit(NodeId node, double amount) {
  levels_[node].pheromone += amount / unit_;
  std::size_t at = levels_.size() + index(node);
  double sum = weigh(levels_[node]);
  for (; at > 1; at /= 2) {
    sums_[at] = sum;
    sum += sums_[at ^ 1];
  }
  sums_[1] = sum;
}

}  // namespace plimsoll::aco
