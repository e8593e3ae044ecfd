// What a Rehearsal works out once for its layout.
#include <algorithm>

#include "model/ordering.h"
#include "planner/survival/rehearsal.h"
#include "planner/what_if/supposition.h"

namespace plimsoll {
namespace {

std::unique_ptr<Cluster> compile_for_loss(const Cluster& plan) {
  const auto serves = [&](PodId pod) {
    const KindId kind = plan.pods().kind_of(pod);
    return plan.pods().belongs_to_node(pod) || (plan.may_arrive(kind) && !plan.holds().starts_first(pod) &&
                                                plan.pods()[pod].ephemeral_claims.empty());
  };
  for (const PodId pod : plan.snapshot().pods.ids()) {
    if (!serves(pod) && plan.pods()[pod].outlives_node())
      return std::make_unique<Cluster>(plan.snapshot(), plan.options(), std::vector<ExpectedReplicas>(),
                                       Occasion::loss);
  }
  return nullptr;
}

// Room that is kept for pods still to come is there to be used.
Layout live_layout(const Cluster& cluster, const Sizes& sizes, const Target& target, Resizes resizes) {
  Layout layout(cluster, sizes, resizes);
  for (const PodId pod : cluster.snapshot().pods.ids()) {
    if (layout.node_of(pod) == target[pod] || cluster.pods().is_reserve(pod)) continue;
    if (layout.node_of(pod) != kNoNode) layout.lift(pod);
    layout.put(pod, target[pod]);
  }
  return layout;
}

std::string_view why_unknown(const Cluster& cluster, KindId kind, std::optional<KindIndex>& kinds) {
  const PodSpec& spec = cluster.kinds()[kind].spec();
  if (!spec.unsupported.empty()) return spec.unsupported;
  if (const std::string_view problem = cluster.mounts().problem(kind); !problem.empty()) return problem;
  if (!cluster.kinds()[kind].sample->ephemeral_claims.empty() ||
      std::ranges::any_of(cluster.mounts().of(kind),
                          [](const Mount& mount) { return mount.volume == nullptr; }))
    return "which nodes its new volume will reach is not known";
  const auto unresolved = [&](const PodTerm& term) {
    if (!term.namespace_selector) return false;
    if (!kinds) kinds.emplace(cluster.snapshot(), cluster.pods());
    return kinds->cannot_resolve(term);
  };
  if (std::ranges::any_of(spec.affinity, unresolved) || std::ranges::any_of(spec.anti_affinity, unresolved))
    return "it selects namespaces by label, and none was read";
  return {};
}

}  // namespace

Rehearsal::Rehearsal(const Problem& problem, const Target& layout, Resizes resizes)
    : problem_(problem),
      own_cluster_(compile_for_loss(problem.cluster)),
      cluster_(own_cluster_ ? *own_cluster_ : problem.cluster),
      layout_(live_layout(cluster_, problem.sizes, layout, resizes)),
      lines_(layout_, problem.demand),
      columns_(problem.sizes.columns()),
      returning_(cluster_.node_count()),
      ruled_(cluster_.node_count()),
      empty_(cluster_.nodes().all()),
      usable_(cluster_.schedulable()),
      shared_claims_(find_shared_claims(cluster_.snapshot())),
      lost_(cluster_.nodes().none()) {
  PerMetric<double> offered{};
  for (const NodeId node : cluster_.node_ids()) {
    std::ranges::copy(layout_.room(node), std::back_inserter(room_));
    for (const Metric metric : kMetrics)
      offered[metric] += static_cast<double>(problem.sizes.allocatable(node)[column_of(metric)]);
    if (!problem.prices.stays_because(node).empty()) empty_.erase(node);
    const auto waits = [&](PodId nominee) { return layout_.node_of(nominee) == kNoNode; };
    if (std::ranges::any_of(cluster_.nominees(node), waits)) usable_.erase(node);
  }
  for (const Metric metric : kMetrics)
    per_unit_[metric] =
        static_cast<float>(static_cast<double>(cluster_.node_count()) / (offered[metric] + 1));

  const Roster& roster = problem.cluster.pods();
  for (const PodId pod : roster.ids()) {
    const NodeId node = layout[pod];
    if (node == kNoNode) continue;
    if (!roster.belongs_to_node(pod)) empty_.erase(node);
    if (roster.is_reserve(pod)) continue;
    if (cluster_.rule_mask(roster.kind_of(pod)) != 0) ruled_[node].push_back(pod);
    if (roster[pod].outlives_node()) returning_[node].push_back(pod);
  }
  describe_kinds(resizes);
  join_sharers();
}

float Rehearsal::share_of(Row amounts, bool largest) const {
  const float cpu = static_cast<float>(amounts[kCpuColumn]) * per_unit_.cpu;
  const float memory = static_cast<float>(amounts[kMemoryColumn]) * per_unit_.memory;
  return largest ? std::max(cpu, memory) : std::min(cpu, memory);
}

void Rehearsal::describe_kinds(Resizes resizes) {
  const Sizes& sizes = problem_.sizes;
  std::vector<KindId> order;
  std::optional<KindIndex> kinds;  // few clusters need it
  for (const KindId kind : cluster_.kinds().ids()) {
    const Row before = sizes[sizes.before(kind).replaced];
    const Row after = resizes == Resizes::done ? sizes[sizes.after(kind).replaced] : before;
    // A resize leaves the template as it was.
    const Row from_template = cluster_.kinds()[kind].source == nullptr ? after : before;
    std::ranges::transform(after, from_template, std::back_inserter(sizes_), std::ranges::max);
    traits_.push_back({.share = share_of(Row(sizes_).last(columns_), true),
                       .unknown_because = why_unknown(cluster_, kind, kinds)});
    order.push_back(kind);
  }
  stable_sort_by(order, std::greater(), [&](KindId kind) {
    return std::pair(cluster_.kinds()[kind].spec().priority, traits_[kind].share);
  });
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) traits_[order[rank]].rank = rank;
}

// A pod with a claim is a kind of its own, so one rank marks the pods that must return together.
void Rehearsal::join_sharers() {
  const auto traits = [&](PodId pod) -> Traits& { return traits_[cluster_.pods().kind_of(pod)]; };
  for (const SharedClaim& claim : shared_claims_) {
    for (const PodId pod : claim.pods) traits(pod).shared_claims.push_back(&claim);
  }
  const auto rank_of = [&](PodId pod) { return traits(pod).rank; };
  for (bool changed = true; changed;) {
    changed = false;
    for (const SharedClaim& claim : shared_claims_) {
      const std::uint32_t first = rank_of(std::ranges::min(claim.pods, {}, rank_of));
      for (const PodId pod : claim.pods) changed |= std::exchange(traits(pod).rank, first) != first;
    }
  }
}

// As if no node were cordoned, unwell or on its way out.
const NodeSet& Rehearsal::selected_in_any_state(KindId kind) {
  const auto [entry, added] = selected_.try_emplace(kind);
  if (!added) return entry->second;
  PodSpec spec = what_if::with_daemon_tolerations(cluster_.kinds()[kind].spec());
  for (const char* key : {"node.kubernetes.io/network-unavailable", "node.kubernetes.io/out-of-service",
                          "ToBeDeletedByClusterAutoscaler", "karpenter.sh/disrupted"})
    spec.tolerations.push_back({.key = key, .any_value = true});
  const Reach& reach = cluster_.reach(kind);
  return entry->second = cluster_.nodes().tolerated_by(spec.tolerations) & *reach.wanted & *reach.volumes;
}

// Zones first, and the heaviest first.
std::vector<Rehearsal::Loss> Rehearsal::list_losses(Survive scope) const {
  std::vector<Loss> losses;
  std::map<DomainId, Loss> zones;
  for (const NodeId node : cluster_.node_ids()) {
    double load = 0;
    for (const PodId pod : returning_[node]) load += traits_[cluster_.pods().kind_of(pod)].share;
    if (!returning_[node].empty()) losses.push_back({Survive::node, {node}, load});
    if (scope != Survive::zone) continue;
    Loss& zone = zones.try_emplace(cluster_.nodes().by_zone()[node], Loss{Survive::zone}).first->second;
    zone.nodes.push_back(node);
    zone.load += load;
  }
  for (auto& [domain, zone] : zones) losses.push_back(std::move(zone));
  stable_sort_by(losses, std::greater(), [](const Loss& loss) { return std::pair(loss.scope, loss.load); });
  return losses;
}

}  // namespace plimsoll
