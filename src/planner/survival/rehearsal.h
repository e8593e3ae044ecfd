// Tries out the loss of each node, or zone, of a layout. A loss counts as survived only when a place was
// found for every pod that would come back: under kube-scheduler's filters and the load lines, at its
// template's size, with no other pod moved, and beside the pods that share its ReadWriteOnce claims.
// So a yes is sound, and a no may be the search's fault.
#pragma once

#include "cost/load_lines.h"
#include "model/shared_claims.h"
#include "model/survival_findings.h"
#include "search/problem.h"
#include "search/work_budget.h"

namespace plimsoll {

struct Rehearsed {
  SurvivalFindings findings;
  std::size_t stranded = 0;  // over all losses, with the tied pods
  // With --survive: the nodes whose loss strands a pod, and those on which that pod lacks only room.
  NodeSet short_of_room;
};

class Rehearsal {
 public:
  // The problem must outlive it. Without --survive, it rehearses the loss of a node, within a work budget.
  Rehearsal(const Problem& problem, const Target& layout, Resizes resizes = Resizes::done);

  // The nodes that the layout would free.
  [[nodiscard]] const NodeSet& empty_nodes() const { return empty_; }

  // In a cluster without the `removed` nodes. A pod that finds no place takes the first of `spares` that
  // admits it, which then leaves `removed`.
  [[nodiscard]] Rehearsed run(NodeSet& removed, std::span<const NodeId> spares = {});

 private:
  struct Loss {
    Survive scope;
    std::vector<NodeId> nodes;
    double load = 0;
  };
  // What is the same for every pod of a kind.
  struct Traits {
    std::uint32_t rank = 0;  // highest priority first, then largest; pods that share a claim have one rank
    float share = 0;         // of an average node
    std::string_view unknown_because;
    std::vector<const SharedClaim*> shared_claims;
  };
  // The first node that a set allows, and whether it allows one outside that node's zone, or any other.
  struct Extent {
    NodeId first = kNoNode;
    bool other_node = false;
    bool other_zone = false;
  };

  void describe_kinds(Resizes resizes);
  void join_sharers();
  [[nodiscard]] const Traits& traits_of(PodId pod) const { return traits_[cluster_.pods().kind_of(pod)]; }
  [[nodiscard]] float share_of(Row amounts, bool largest) const;
  [[nodiscard]] Row size_of(PodId pod) const {
    return {&sizes_[index(cluster_.pods().kind_of(pod)) * columns_], columns_};
  }
  [[nodiscard]] Row room_on(NodeId node) const { return {&room_[index(node) * columns_], columns_}; }
  [[nodiscard]] std::vector<Loss> list_losses(Survive scope) const;
  void open_nodes(const NodeSet& removed);
  void set_present(NodeId node, bool present);
  void seat(PodId pod, NodeId node, Change change);

  [[nodiscard]] bool has_node_outside(const NodeSet& nodes, const Loss& loss);
  [[nodiscard]] const NodeSet& selected_in_any_state(KindId kind);
  [[nodiscard]] std::string_view why_tied(PodId pod, const Loss& loss);
  [[nodiscard]] std::size_t lacking_column(PodId pod, NodeId node) const;
  [[nodiscard]] bool admits(PodId pod, NodeId node);
  [[nodiscard]] bool admits_together(std::span<const PodId> party, NodeId node);
  [[nodiscard]] NodeId find_place(std::span<const PodId> party, NodeSet& removed,
                                  std::span<const NodeId> spares);
  [[nodiscard]] std::vector<PodId> displaced_by(const Loss& loss, Rehearsed& result);
  bool seat_those_that_fit(std::vector<PodId>& waiting, NodeSet& removed, std::span<const NodeId> spares);
  void add_short_nodes(const std::vector<PodId>& stranded, NodeSet& nodes);
  void rehearse(const Loss& loss, NodeSet& removed, std::span<const NodeId> spares, Rehearsed& result);
  [[nodiscard]] std::string_view refusal(PodId pod, NodeId node);
  [[nodiscard]] Shortfall shortfall_of(const Loss& loss, const std::vector<PodId>& stranded);

  const Problem& problem_;
  std::unique_ptr<Cluster> own_cluster_;  // when the plan's does not say where every pod could go
  const Cluster& cluster_;
  Layout layout_;  // for the rules alone, so it follows only the pods that they concern
  LoadLines lines_;
  std::size_t columns_;
  std::vector<std::int64_t> room_;   // by node
  std::vector<std::int64_t> sizes_;  // by kind
  PerMetric<float> per_unit_{};
  IdVector<KindId, Traits> traits_;
  IdVector<NodeId, std::vector<PodId>> returning_;
  IdVector<NodeId, std::vector<PodId>> ruled_;
  NodeSet empty_;
  NodeSet usable_;
  std::map<const NodeSet*, Extent> extents_;
  std::map<KindId, NodeSet> selected_;
  std::vector<SharedClaim> shared_claims_;

  // Of one run.
  std::vector<NodeId> open_;  // roomiest first
  NodeSet lost_;
  std::set<PodId> set_apart_;  // tied or unverified
  std::vector<std::pair<PodId, NodeId>> seated_;
  std::size_t cursor_ = 0;
  Work work_ = 0;
};

}  // namespace plimsoll
