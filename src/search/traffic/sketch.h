// A light copy of a placement for annealing. It keeps the rules at every step, but may overfill a bin or pass
// --max-moves, at penalties that grow for as long as it does. Replicas are interchangeable here: a move
// is a replica missing from a bin, whichever it is. Steps are taken on trial, and then kept or undone.
#pragma once

#include "search/traffic/bins.h"
#include "search/traffic/stage.h"

namespace plimsoll {

class Sketch {
 public:
  // What a step would add: to the cost of bytes and rent, and to that with moves and penalties.
  struct Quote {
    Cost cost = 0;
    double value = 0;
  };

  // The search's placement must outlive it, unchanged.
  Sketch(const Search& search, const Stage& stage);

  [[nodiscard]] const TrafficGraph& graph() const { return graph_; }
  [[nodiscard]] const Locality& locality() const { return locality_; }
  // These list only the pods that it may move.
  [[nodiscard]] const std::vector<PodId>& pods() const { return pods_; }
  [[nodiscard]] const std::vector<PodId>& pods_of(TalkerId talker) const { return by_talker_[talker]; }
  [[nodiscard]] const std::vector<PodId>& pods_on(NodeId node) const { return by_node_[node]; }
  [[nodiscard]] NodeId node_of(PodId pod) const { return pieces_[pod].node; }
  [[nodiscard]] NodeId home(PodId pod) const { return pieces_[pod].home; }
  [[nodiscard]] TalkerId talker_of(PodId pod) const { return pieces_[pod].talker; }
  [[nodiscard]] bool overfull(NodeId node) const { return bins_.strain(bin(node)).excess > 0; }
  // By the static rules.
  [[nodiscard]] bool can_reach(PodId pod, NodeId node) const {
    const Piece& piece = pieces_[pod];
    return node == piece.start || (usable_.contains(node) && piece.allowed->contains(node));
  }

  // The part of a quote's value that is for room and moves.
  [[nodiscard]] double burden(PodId pod, NodeId to);
  [[nodiscard]] Quote quote(PodId pod, NodeId to);
  // False, with nothing changed, when a rule forbids it. The pod must be able to reach the node.
  bool try_step(PodId pod, NodeId to, const Quote& quote);
  [[nodiscard]] std::size_t steps_on_trial() const { return trial_.size(); }
  [[nodiscard]] double value_on_trial() const { return on_trial_.value; }
  void keep();
  void undo();

  // Raises each penalty that is being paid, and lets the others ease.
  void adapt();
  // Raises them all, towards the end.
  void tighten();
  [[nodiscard]] Work work() const { return work_; }
  // The best layout seen that paid no penalty, unless the present one is far better.
  [[nodiscard]] Target result() const;

 private:
  // The pods of one kind that run, or those that do not.
  enum class CohortId : std::uint32_t {};
  struct Piece {
    NodeId node = kNoNode;
    NodeId start = kNoNode;
    NodeId home = kNoNode;
    TalkerId talker = kNoTalker;
    CohortId cohort{};
    std::uint32_t slot = 0;  // in by_node_
    const NodeSet* allowed = nullptr;
    bool ruled = false;
    bool changed = false;  // since best_
  };
  // What a step does to its two bins.
  struct Effect {
    double freed = 1;
    double taken = 1;
    double moves = 0;
  };

  void enlist(const Placement& placement, PodId pod, std::map<std::pair<KindId, bool>, CohortId>& cohorts);
  void count_surplus();
  [[nodiscard]] AreaId bin(NodeId node) const { return graph_.fabric().area(stage_.grain, node); }
  [[nodiscard]] Bins::Need need(const Piece& piece) const {
    return {&needs_[index(piece.cohort) * bins_.dimensions()], bins_.dimensions()};
  }
  [[nodiscard]] Effect effect(const Piece& piece, AreaId from, AreaId to) const;
  void load(AreaId bin, const Piece& piece, double pods);
  void shift(PodId pod, NodeId to);
  [[nodiscard]] double standing() const { return static_cast<double>(cost_) + move_price_ * moves_; }

  const TrafficGraph& graph_;
  const NodePrices& prices_;
  Stage stage_;
  NodeSet usable_;
  Layout rules_;  // follows only the pods that some rule concerns
  Locality locality_;
  Bins bins_;
  IdVector<PodId, Piece> pieces_;
  std::vector<double> needs_;
  AreaCounts<CohortId> surplus_;  // over the cluster as it is
  std::vector<PodId> pods_;
  IdVector<TalkerId, std::vector<PodId>> by_talker_;
  IdVector<NodeId, std::vector<PodId>> by_node_;
  IdVector<NodeId, std::size_t> tenants_;

  Cost cost_ = 0;  // since the start
  double moves_;
  double most_moves_;
  std::int64_t overfull_bins_ = 0;
  double move_price_;
  double move_penalty_;
  double least_room_penalty_;
  IdVector<AreaId, double> room_penalties_;

  std::vector<std::pair<PodId, NodeId>> trial_;
  Quote on_trial_;
  double moves_before_trial_;
  Target best_;
  double first_standing_;
  double best_standing_;
  std::vector<PodId> changed_;
  Work work_ = 0;
};

}  // namespace plimsoll
