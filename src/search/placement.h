// A search's whole state: a layout, its costs, and each node's room as columns for the scan kernels.
// Changes made since begin() can be rolled back, at a cost that grows only with the pods touched.
#pragma once

#include "search/cost_terms.h"
#include "search/problem.h"

namespace plimsoll {

class Placement {
 public:
  // The problem must outlive it.
  explicit Placement(const Problem& problem, Resizes resizes = Resizes::done);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Cluster& cluster() const { return problem_.cluster; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const LoadLines& lines() const { return std::get<LoadLines>(terms_); }
  [[nodiscard]] const LoadCost& load_cost() const { return std::get<LoadCost>(terms_); }
  [[nodiscard]] const Traffic& traffic() const { return std::get<Traffic>(terms_); }
  [[nodiscard]] const Preferences& preferences() const { return std::get<Preferences>(terms_); }
  [[nodiscard]] NodeId node_of(PodId pod) const { return layout_.node_of(pod); }
  [[nodiscard]] Target target() const;

  void put(PodId pod, NodeId node);
  NodeId lift(PodId pod);
  void make(const Exchange& exchange);
  // Puts every pod where the target says.
  void adopt(const Target& target);

  // Once the pods that are on no node will stay so.
  void forget_unplaced() { std::get<Traffic>(terms_).forget_unplaced(layout_); }

  void begin();
  void rollback();

  // For a pod that is on no node: room, rules and the load line; or the rules alone; or why not.
  [[nodiscard]] bool admits(PodId pod, NodeId from, NodeId to, Strictness strictness) {
    return layout_.admits(pod, from, to, strictness) && lines().stays_under(layout_, to, pod);
  }
  [[nodiscard]] bool passes_rules(PodId pod, NodeId to, Strictness strictness) {
    return layout_.admits(pod, kNoNode, to, strictness);
  }
  [[nodiscard]] bool passes_filters(PodId pod, NodeId to) {
    return passes_rules(pod, to, Strictness::filters);
  }
  [[nodiscard]] std::string_view refusal(PodId pod, NodeId from, NodeId to, Strictness strictness,
                                         Room room) {
    return layout_.refusal(pod, from, to, strictness, room);
  }
  [[nodiscard]] bool keeps_rules(PodId pod, NodeId from, NodeId to, Strictness strictness) {
    return layout_.keeps_rules(pod, from, to, strictness);
  }
  // The hard rules and room, for a pod that is still on its node.
  [[nodiscard]] bool admits_move(const Exchange& move, Strictness strictness) {
    return layout_.supposing(move.pod, move.from, kNoNode,
                             [&] { return layout_.admits(move.pod, move.from, move.to, strictness); });
  }
  // Whether the rules allow the pod's move and then the partner's. Room is not considered.
  [[nodiscard]] bool keeps_rules(const Exchange& exchange, Strictness strictness);
  // Whether each node that receives a pod is within its allocatable and its line afterwards.
  [[nodiscard]] bool has_room(const Exchange& exchange) const;
  [[nodiscard]] bool overcommitted(NodeId node) const;
  [[nodiscard]] bool overfull(NodeId node) const { return overcommitted(node) || lines().over(node); }

  [[nodiscard]] Cost delta(const Exchange& exchange) const;
  [[nodiscard]] Cost total() const;
  [[nodiscard]] Cost recompute() const;
  // What choosing the nodes is judged by: what they cost to run, and the moves.
  [[nodiscard]] Cost outlay() const { return upkeep() + std::get<Disruption>(terms_).total(); }
  [[nodiscard]] Cost upkeep() const;
  [[nodiscard]] Cost upkeep_delta(const Exchange& exchange) const;
  [[nodiscard]] Cost rent() const { return std::get<Rent>(terms_).total(); }
  [[nodiscard]] std::size_t moves() const { return std::get<Disruption>(terms_).moves(); }
  [[nodiscard]] bool within_move_limit() const {
    return moves() <= cluster().options().max_moves.value_or(SIZE_MAX);
  }

  // The dimensions are the request columns, then each metric's line if there is usage.
  // Amounts are shares of an average node.
  [[nodiscard]] std::size_t dimensions() const { return scales_.size(); }
  [[nodiscard]] std::size_t dimension_of(Metric metric) const {
    return problem_.sizes.columns() + index(metric);
  }
  [[nodiscard]] float share(std::int64_t amount, std::size_t dimension) const {
    return static_cast<float>(amount) * scales_[dimension];
  }
  [[nodiscard]] const float* rooms(std::size_t dimension) const {
    return rooms_.data() + dimension * stride_;
  }
  // On a line, a pod counts at its mean.
  [[nodiscard]] float need(PodId pod, NodeId node, std::size_t dimension) const;

  // For carrying a plan out; see Layout.
  void finish_move(PodId pod, NodeId from);
  [[nodiscard]] bool try_resize(PodId pod);
  void end_wave();

 private:
  void refresh(NodeId node);
  void remember(PodId pod);
  void follow(PodId pod, NodeId node, Change change);

  const Problem& problem_;
  Layout layout_;
  CostTerms terms_;
  std::size_t stride_;
  std::vector<float> scales_;
  std::vector<float> rooms_;
  std::vector<std::pair<PodId, NodeId>> journal_;
  IdVector<PodId, bool> journalled_;
};

// By their largest share of an average node, and then by id.
[[nodiscard]] std::vector<PodId> largest_first(const Placement& placement, std::vector<PodId> pods);

}  // namespace plimsoll
