#include <algorithm>

#include "model/input_error.h"
#include "planner/what_if/supposition.h"
#include "rules/selectors.h"

namespace plimsoll {
namespace what_if {
namespace {

bool covers(const Budget& budget, const Labels& labels) {
  return budget.selector && selects(*budget.selector, labels);
}

void spend_budgets(Supposition& state) {
  for (Budget& budget : state.snapshot.budgets) {
    for (const auto& [labels, pods] : state.disruptions[budget.space]) {
      if (!covers(budget, *labels)) continue;
      budget.current_healthy = std::max(budget.current_healthy - pods, 0);
      budget.disruptions_allowed = std::max(budget.disruptions_allowed - pods, 0);
    }
  }
}

// With the status that the disruption controller would give it. Percentages round up.
Budget with_status(const BudgetManifest& manifest, const std::vector<const Pod*>& neighbours) {
  Budget budget = manifest.budget;
  std::int32_t expected = 0;
  budget.current_healthy = 0;
  for (const Pod* pod : neighbours) {
    if (pod->terminating || !covers(budget, *pod->labels)) continue;
    ++expected;
    budget.current_healthy += pod->ready ? 1 : 0;
  }
  const auto [value, is_percentage] = manifest.amount;
  const std::int32_t amount = is_percentage ? (expected * std::min(value, 100) + 99) / 100 : value;
  budget.desired_healthy = manifest.counts_unavailable ? std::max(expected - amount, 0) : amount;
  budget.disruptions_allowed = std::max(budget.current_healthy - budget.desired_healthy, 0);
  budget.stale = false;
  return budget;
}

void add_budgets(Snapshot& snapshot, const std::vector<BudgetManifest>& manifests) {
  if (manifests.empty()) return;
  std::map<std::string_view, std::vector<const Pod*>> pods;
  for (const Pod& pod : snapshot.pods) pods[pod.space].push_back(&pod);
  for (const BudgetManifest& manifest : manifests) {
    std::erase_if(snapshot.budgets, [&](const Budget& old) {
      return old.space == manifest.budget.space && old.name == manifest.budget.name;
    });
    snapshot.budgets.push_back(with_status(manifest, pods[manifest.budget.space]));
  }
}

std::map<WorkloadName, WorkloadHistory> take_by_name(const Snapshot& snapshot, History& history) {
  std::map<WorkloadName, WorkloadHistory> by_name;
  for (const WorkloadId id : history.workloads.ids()) {
    const Workload& workload = snapshot.workloads[id];
    by_name[{workload.kind, workload.space, workload.name}] = std::move(history.workloads[id]);
  }
  return by_name;
}

// No room is kept for more replicas than a manifest, or its autoscaler, now allows.
void cap_replicas(const Manifests& manifests, std::map<WorkloadName, WorkloadHistory>& pasts) {
  for (const WorkloadManifest& manifest : manifests.workloads) {
    const auto past = pasts.find({manifest.owner.kind, manifest.owner.space, manifest.owner.name});
    if (past == pasts.end()) continue;
    const auto range = manifests.autoscaled.find(past->first);
    const bool scales = range != manifests.autoscaled.end() && manifest.pods != 0U;
    const auto most =
        static_cast<std::uint32_t>(scales ? range->second.most : manifest.pods.value_or(UINT32_MAX));
    for (std::uint32_t& replicas : past->second.replicas) replicas = std::min(replicas, most);
  }
}

void give_back(std::map<WorkloadName, WorkloadHistory> pasts, const Supposition& state,
               std::size_t pods_before, History& history) {
  IdVector<PodId, PodId> new_ids(pods_before, kNoPod);
  for (const PodId pod : state.former_ids.ids()) {
    if (state.former_ids[pod] != kNoPod) new_ids[state.former_ids[pod]] = pod;
  }
  const auto follow = [&](auto& entries) {
    for (auto& entry : entries) entry.pod = new_ids[entry.pod];
    std::erase_if(entries, [](const auto& entry) { return entry.pod == kNoPod; });
  };
  follow(history.latencies);
  if (history.workloads.empty()) return;
  history.workloads.clear();
  for (const Workload& workload : state.snapshot.workloads)
    follow(history.workloads.emplace_back(std::move(pasts[{workload.kind, workload.space, workload.name}]))
               .skews);
}

}  // namespace
}  // namespace what_if

WhatIfFindings suppose(const WhatIf& question, std::string_view zone_key, Snapshot& snapshot,
                       History& history) {
  auto pasts = what_if::take_by_name(snapshot, history);
  const std::size_t pods_before = snapshot.pods.size();
  IdVector<NodeId, bool> lost;
  for (const Node& node : snapshot.nodes)
    lost.push_back(std::ranges::count(question.lost_zones, node.zone(zone_key)) > 0);
  for (const NodeId node : question.lost_nodes) lost[node] = true;

  what_if::Supposition state(snapshot);
  state.findings.lost_zones = question.lost_zones;
  // A new node may be like one that is lost, so it is made first.
  add_nodes(state, question.new_nodes, lost, zone_key);
  const std::size_t added = snapshot.nodes.size() - lost.size();
  lost.resize(snapshot.nodes.size());
  lose_nodes(state, lost);
  if (snapshot.nodes.empty()) {
    throw InputError(question.lost_zones.empty() ? "--lose-node" : "--lose-zone", "", "no node would remain",
                     "lose fewer, or give --add-nodes too");
  }
  for (std::size_t at = snapshot.nodes.size() - added; at < snapshot.nodes.size(); ++at)
    state.findings.added_nodes.push_back(id_at<NodeId>(at));
  deploy(state, question.manifests);
  what_if::spend_budgets(state);
  what_if::add_budgets(snapshot, question.manifests.budgets);
  what_if::cap_replicas(question.manifests, pasts);
  what_if::give_back(std::move(pasts), state, pods_before, history);
  state.findings.shared_claims = find_shared_claims(snapshot);
  return std::move(state.findings);
}

}  // namespace plimsoll
