// A snapshot compiled for planning: pods in kinds, the nodes that each kind can ever use, who is held,
// and the rules in their empty state. It never changes once built, so searches share it across threads.
#pragma once

#include <absl/container/node_hash_set.h>

#include "rules/holds.h"
#include "rules/rule.h"

namespace plimsoll {

// Stores each distinct set once, so that equal sets have equal addresses.
class NodeSetStore {
 public:
  const NodeSet* intern(NodeSet nodes) { return &*sets_.insert(std::move(nodes)).first; }

 private:
  absl::node_hash_set<NodeSet> sets_;
};

// The nodes that pass each static rule for one kind.
struct Reach {
  const NodeSet* tolerated = nullptr;
  const NodeSet* wanted = nullptr;
  const NodeSet* volumes = nullptr;
  const NodeSet* allowed = nullptr;  // by all of them, and schedulable
};

// A plan moves only pods that are free. After a loss any pod may have to start elsewhere, and its old self is
// gone by then.
enum class Occasion : std::uint8_t { plan, loss };

class Cluster {
 public:
  // The snapshot and the options must outlive it.
  Cluster(const Snapshot& snapshot, const PlanOptions& options,
          const std::vector<ExpectedReplicas>& expected = {}, Occasion occasion = Occasion::plan);

  [[nodiscard]] const Snapshot& snapshot() const { return snapshot_; }
  [[nodiscard]] const PlanOptions& options() const { return options_; }
  [[nodiscard]] Occasion occasion() const { return occasion_; }
  [[nodiscard]] const Roster& pods() const { return roster_; }
  [[nodiscard]] const IdVector<KindId, Kind>& kinds() const { return roster_.kinds(); }
  [[nodiscard]] IdRange<NodeId> node_ids() const { return snapshot_.nodes.ids(); }
  [[nodiscard]] std::size_t node_count() const { return snapshot_.nodes.size(); }
  [[nodiscard]] const NodeIndex& nodes() const { return nodes_; }
  [[nodiscard]] const Mounts& mounts() const { return mounts_; }
  [[nodiscard]] const Holds& holds() const { return holds_; }

  // Whether a search may choose the pod's node. Reserves are free although no action places them.
  [[nodiscard]] bool is_free(PodId pod) const { return !holds_.is_held(pod) || roster_.is_reserve(pod); }
  // Whether any pod of the kind is free, or may be lost. Only these kinds have a reach.
  [[nodiscard]] bool may_arrive(KindId kind) const { return reach_[kind].allowed != nullptr; }
  [[nodiscard]] const Reach& reach(KindId kind) const { return reach_[kind]; }
  [[nodiscard]] const NodeSet& allowed(PodId pod) const { return *reach_[roster_.kind_of(pod)].allowed; }
  [[nodiscard]] const NodeSet& reaching(const Volume& volume) const {
    return *volume_reach_[static_cast<std::size_t>(&volume - snapshot_.storage.volumes.data())];
  }
  // Ready, not cordoned and not to be drained.
  [[nodiscard]] const NodeSet& schedulable() const { return schedulable_; }
  // The first static rule that keeps the kind off the node; empty when there is none.
  [[nodiscard]] std::string_view static_refusal(KindId kind, NodeId node) const;

  // Pending pods that were promised this node by preemption.
  [[nodiscard]] const std::vector<PodId>& nominees(NodeId node) const { return nominees_[node]; }

  [[nodiscard]] const std::vector<std::unique_ptr<Rule>>& rules() const { return rules_; }
  // One bit for each rule that concerns the kind.
  [[nodiscard]] std::uint32_t rule_mask(KindId kind) const { return rule_masks_[kind]; }

  // For compiling rules and costs.
  NodeIndex& nodes() { return nodes_; }
  KindIndex& kind_index() { return kind_index_; }
  NodeSetStore& node_sets() { return node_sets_; }

 private:
  void compile_reach();
  void compile_rules();

  const Snapshot& snapshot_;
  const PlanOptions& options_;
  Occasion occasion_;
  Roster roster_;
  NodeIndex nodes_;
  KindIndex kind_index_;
  Mounts mounts_;
  Holds holds_;
  NodeSet schedulable_;
  NodeSetStore node_sets_;
  IdVector<KindId, Reach> reach_;
  std::vector<const NodeSet*> volume_reach_;
  IdVector<NodeId, std::vector<PodId>> nominees_;
  std::vector<std::unique_ptr<Rule>> rules_;
  IdVector<KindId, std::uint32_t> rule_masks_;
};

}  // namespace plimsoll
