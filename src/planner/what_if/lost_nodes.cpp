// Lost nodes are taken as deleted. Their pods start again elsewhere if a controller would see to it.
#include <algorithm>

#include "planner/what_if/supposition.h"

namespace plimsoll::what_if {
namespace {

using Names = std::set<std::string, std::less<>>;

// A DaemonSet's pod that had yet to be bound to its node.
bool waits_for_one_of(const Names& nodes, const Pod& pod) {
  const auto& terms = pod.spec->node_affinity;
  if (!pod.pending() || !pod.belongs_to_node() || !terms) return false;
  return std::ranges::any_of(*terms, [&](const NodeTerm& term) {
    return term.fields.size() == 1 && term.fields[0].values.size() == 1 &&
           nodes.contains(term.fields[0].values[0]);
  });
}

void forget_storage_on(const Names& nodes, Storage& storage) {
  const auto is_on_one = [&](const auto& entry) { return nodes.contains(entry.node); };
  std::erase_if(storage.attachments, is_on_one);
  std::erase_if(storage.attach_limits, is_on_one);
  for (Claim& claim : storage.claims) {
    if (nodes.contains(claim.selected_node)) claim.selected_node.clear();
  }
}

void note_delays(const Pod& pod, WhatIfFindings& findings) {
  if (pod.controller.kind == "StatefulSet")
    findings.notes.insert("StatefulSet pods return only once their Node is deleted or marked out of service");
  if (std::ranges::any_of(pod.spec->spread, &SpreadConstraint::required))
    findings.notes.insert("required topology spread may keep pods pending until the lost Nodes are deleted");
}

}  // namespace

void lose_nodes(Supposition& state, const IdVector<NodeId, bool>& lost) {
  Snapshot& snapshot = state.snapshot;
  WhatIfFindings& findings = state.findings;
  for (const NodeId node : lost.ids()) {
    if (lost[node]) findings.lost_nodes.push_back(snapshot.nodes[node].name);
  }
  if (findings.lost_nodes.empty()) return;
  const Names names(findings.lost_nodes.begin(), findings.lost_nodes.end());

  // The old spec is kept alive, so that its address is not used again.
  std::map<std::pair<std::shared_ptr<const PodSpec>, const PodSpec*>, std::shared_ptr<const PodSpec>> specs;
  IdVector<PodId, bool> gone(snapshot.pods.size());
  for (const PodId id : snapshot.pods.ids()) {
    Pod& pod = snapshot.pods[id];
    if (names.contains(pod.nominated_node_name)) pod.nominated_node_name.clear();
    if ((pod.node == kNoNode || !lost[pod.node]) && !waits_for_one_of(names, pod)) continue;
    state.count_disruption(pod);
    gone[id] = !pod.outlives_node();
    if (pod.belongs_to_node() || pod.terminating) {
      ++findings.gone_with_nodes;
    } else if (gone[id]) {
      findings.gone_for_good.push_back(pod.key());
    } else {
      const PodSpec* source = snapshot.templates[id].get();
      auto& spec = specs[{pod.spec, source}];
      if (!spec) spec = replacement_spec(*pod.spec, source);
      pod = reborn(std::move(pod), snapshot.now);
      pod.spec = spec;
      findings.origins[id] = PodOrigin::lost_node;
      state.renew_ephemeral_claims(pod);
      note_delays(pod, findings);
    }
  }
  state.remove_pods(gone);
  std::erase_if(snapshot.nodes, [&](const Node& node) { return names.contains(node.name); });
  forget_storage_on(names, snapshot.storage);
  link(snapshot);
}

}  // namespace plimsoll::what_if
