// The ant colony. Each ant places a round's tasks in order, drawing a node from the first pool that has
// room, by pheromone and by finish time. Scouts then try to take one task off the node that finishes last.
#pragma once

#include "policies/aco_drl/round.h"
#include "policies/aco_drl/trail.h"

namespace plimsoll::aco {

class Colony {
 public:
  // `model` may be null. It and the limits must outlive the colony.
  Colony(const PlanOptions& options, const PolicyModel* model, const SearchLimits& limits);

  // The best tour that it finds.
  [[nodiscard]] Tour search(const Round& round, Random& random);

 private:
  struct Find {
    Tour tour;
    Outcome outcome{.unplaced = SIZE_MAX};
  };

  void lay_trails(const Round& round, const Trial& trial);
  [[nodiscard]] NodeId choose_in(Pool pool, const Round& round, const Trial& trial, std::size_t task,
                                 Random& random);
  void build(const Round& round, Trial& trial, Random& random);
  void reinforce(const Tour& tour, double amount);

  const PolicyModel* model_;
  const SearchLimits& limits_;
  std::size_t scouts_;
  std::size_t iterations_;
  double alpha_;
  double beta_;
  double rho_;
  std::vector<Find> ants_;     // the latest tour of each one that builds
  std::vector<Trail> trails_;  // for each task
  std::vector<std::pair<double, NodeId>> wheel_;
};

}  // namespace plimsoll::aco
