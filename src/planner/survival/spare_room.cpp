#include "planner/survival/spare_room.h"

#include <algorithm>

#include "model/ordering.h"
#include "search/polish.h"
#include "search/supply.h"

namespace plimsoll {
namespace {

// Trying to do without each spare node takes a whole rehearsal.
constexpr std::size_t kMostPodsRehearsedToTrim = 1'000'000;

Cost rent_of(const Problem& problem, const NodeSet& nodes) {
  Cost rent = 0;
  for (const NodeId node : nodes.members()) rent += problem.prices.cost(node);
  return rent;
}

// For a zone's loss, the zone with the fewest nodes gives the next.
void take_turns_by_zone(const Cluster& cluster, const NodeSet& empty, std::vector<NodeId>& nodes) {
  const Topology& zones = cluster.nodes().by_zone();
  std::map<DomainId, std::size_t> counts;
  for (const NodeId node : (cluster.schedulable() - empty).members()) ++counts[zones[node]];
  stable_sort_by(nodes, std::less(), [&](NodeId node) { return counts[zones[node]]++; });
}

// The cheapest first, and the largest first. Among equals, a node whose pods could stay saves their moves.
std::set<std::vector<NodeId>> orders_of(const Problem& problem, const NodeSet& empty) {
  const Cluster& cluster = problem.cluster;
  IdVector<NodeId, std::size_t> residents(cluster.node_count());
  for (const PodId pod : cluster.pods().ids()) {
    const NodeId home = cluster.pods().home(pod);
    if (home != kNoNode && !cluster.pods().belongs_to_node(pod)) ++residents[home];
  }
  std::vector<NodeId> largest = (empty & cluster.schedulable()).members();
  stable_sort_by(largest, std::greater(), [&](NodeId node) {
    const Row size = problem.sizes.allocatable(node);
    return std::tuple(size[kCpuColumn], size[kMemoryColumn], -problem.prices.cost(node), residents[node]);
  });
  std::vector<NodeId> cheapest = largest;
  stable_sort_by(cheapest, std::less(), [&](NodeId node) { return problem.prices.cost(node); });
  if (cluster.options().survive == Survive::zone) {
    take_turns_by_zone(cluster, empty, largest);
    take_turns_by_zone(cluster, empty, cheapest);
  }
  return {std::move(cheapest), std::move(largest)};
}

SpareRoom spare_from(const Problem& problem, Rehearsal& rehearsal, const std::vector<NodeId>& order) {
  NodeSet removed = rehearsal.empty_nodes();
  Rehearsed rehearsed;
  // Only a run that takes no spare speaks for every loss.
  for (NodeSet before; before != removed;) {
    before = removed;
    rehearsed = rehearsal.run(removed, order);
  }
  std::vector<NodeId> spares = (rehearsal.empty_nodes() - removed).members();
  if (spares.size() > 1 && spares.size() * problem.cluster.pods().size() <= kMostPodsRehearsedToTrim) {
    stable_sort_by(spares, std::greater(), [&](NodeId node) { return problem.prices.cost(node); });
    for (const NodeId spare : spares) {
      removed.insert(spare);
      if (Rehearsed without = rehearsal.run(removed); without.stranded <= rehearsed.stranded) {
        rehearsed = std::move(without);
      } else {
        removed.erase(spare);
      }
    }
  }
  return {rehearsal.empty_nodes() - removed, std::move(rehearsed)};
}

// One way to end up. Its first fields are what it is judged by; less is better.
struct Option {
  std::pair<std::size_t, std::size_t> unmet;  // nodes to drain, and pending pods
  std::size_t stranded = 0;
  Cost rent = 0;
  std::size_t moves = 0;
  Schedule schedule;
  SpareRoom spare;

  [[nodiscard]] auto standing() const { return std::tie(unmet, stranded, rent, moves); }
};

Option option_of(const Problem& problem, Schedule schedule) {
  SpareRoom spare = find_spare_room(problem, schedule.reached);
  const Standing standing = full_standing_of(problem, schedule.reached);
  return {{standing.undrained, standing.pending},
          spare.rehearsed.stranded,
          standing.rent + rent_of(problem, spare.nodes),
          count_of(schedule.actions, ActionKind::move),
          std::move(schedule),
          std::move(spare)};
}

// The layout with pods left on the nodes that are kept anyway.
Target without_needless_moves(const Problem& problem, const Target& layout, const NodeSet& kept) {
  const Cluster& cluster = problem.cluster;
  Search search(Placement(problem), Seed{});
  Placement& placement = search.placement;
  placement.adopt(layout);
  for (const PodId pod : cluster.snapshot().pods.ids()) {
    const Exchange back{pod, layout[pod], cluster.pods().home(pod)};
    if (back.to == kNoNode || back.to == back.from || !kept.contains(back.to)) continue;
    if (placement.has_room(back) && placement.keeps_rules(back, Strictness::spread_limits))
      placement.make(back);
  }
  // Another policy has reasons for its moves that the costs do not know.
  if (policy_of(cluster.options()).follows_costs) send_home(search);
  return placement.target();
}

NodeSet whole_pools(const Problem& problem, NodeSet nodes) {
  const Placement placement(problem);
  const Supply supply(placement);
  for (const NodeId node : nodes.members()) nodes |= supply.pool(supply.pool_of(node));
  return nodes;
}

// The bold layout, but with these nodes as in the cautious one.
Target sparing(const Problem& problem, const NodeSet& nodes, const Target& bold, const Target& cautious) {
  const auto is_spared = [&](NodeId node) { return node != kNoNode && nodes.contains(node); };
  Target mixed = bold;
  for (const PodId pod : mixed.ids()) {
    if (is_spared(bold[pod]) || is_spared(cautious[pod])) mixed[pod] = cautious[pod];
  }
  if (mixed == cautious) return mixed;
  const NodeSet reopened = nodes_in_use(problem.cluster, mixed) - nodes_in_use(problem.cluster, bold);
  return without_needless_moves(problem, mixed, reopened);
}

// Packing can take room that no spare node replaces, such as that beside a pod's partners. Leaves more and
// more nodes unpacked, and at last their whole pools, until no more pods are stranded than by `cautious`.
void spare_short_nodes(const Problem& problem, const Option& cautious, Option& best) {
  constexpr int kRounds = 4;
  const Target bold = best.schedule.reached;
  NodeSet spared = best.spare.rehearsed.short_of_room;
  for (int round = 1; round <= kRounds && cautious.stranded < best.stranded; ++round) {
    if (round == kRounds) spared = whole_pools(problem, std::move(spared));
    const Target mixed = sparing(problem, spared, bold, cautious.schedule.reached);
    if (mixed == cautious.schedule.reached) return;
    Option other = option_of(problem, schedule_what_is_reachable(problem, mixed));
    spared |= other.spare.rehearsed.short_of_room;
    if (other.standing() < best.standing()) best = std::move(other);
  }
}

}  // namespace

SpareRoom find_spare_room(const Problem& problem, const Target& layout, Resizes resizes) {
  Rehearsal rehearsal(problem, layout, resizes);
  if (problem.cluster.options().survive == Survive::nothing) {
    NodeSet removed = rehearsal.empty_nodes();
    return {problem.cluster.nodes().none(), rehearsal.run(removed)};
  }
  const auto standing = [&](const SpareRoom& room) {
    return std::tuple(room.rehearsed.stranded, rent_of(problem, room.nodes), room.nodes.size());
  };
  std::optional<SpareRoom> best;
  for (const std::vector<NodeId>& order : orders_of(problem, rehearsal.empty_nodes())) {
    SpareRoom room = spare_from(problem, rehearsal, order);
    if (!best || standing(room) < standing(*best)) best = std::move(room);
  }
  return std::move(best).value_or(SpareRoom{});
}

void keep_room(Solution& solution, const std::function<Schedule()>& urgent) {
  const Problem& problem = solution.posed->problem;
  const Cluster& cluster = problem.cluster;
  const NodeSet wanted = nodes_in_use(cluster, solution.schedule.reached);
  Option best = option_of(problem, std::move(solution.schedule));
  const bool needs_spares = best.spare.nodes.size() > 0;
  const auto consider = [&](const Target& layout) {
    if (layout == best.schedule.reached) return;
    Option other = option_of(problem, schedule_what_is_reachable(problem, layout));
    if (other.standing() < best.standing()) best = std::move(other);
  };
  if (best.moves > 0 && needs_spares)
    consider(without_needless_moves(problem, best.schedule.reached, best.spare.nodes));
  // The default policy's moves must still pay once the spare nodes are counted. No policy's may make a loss
  // worse.
  const bool must_pay = needs_spares && policy_of(cluster.options()).follows_costs;
  if (best.moves > 0 && (must_pay || best.stranded > 0)) {
    Option other = option_of(problem, urgent());
    spare_short_nodes(problem, other, best);
    if (must_pay ? other.standing() < best.standing()
                 : std::tie(other.unmet, other.stranded) < std::tie(best.unmet, best.stranded))
      best = std::move(other);
  }

  NodeSet kept = nodes_in_use(cluster, best.schedule.reached) - wanted;
  kept |= best.spare.nodes;
  SurvivalFindings& findings = best.spare.rehearsed.findings;
  std::ranges::copy_if(kept.members(), std::back_inserter(findings.kept),
                       [&](NodeId node) { return problem.prices.stays_because(node).empty(); });
  solution.schedule = std::move(best.schedule);
  solution.spare_rent = rent_of(problem, best.spare.nodes);
  solution.survival = std::make_shared<const SurvivalFindings>(std::move(findings));
}

}  // namespace plimsoll
