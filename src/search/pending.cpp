#include "search/pending.h"

#include <algorithm>

#include "model/ordering.h"
#include "search/elasticity_floor.h"
#include "search/timetable.h"
#include "search/urgency.h"

namespace plimsoll {
namespace {

constexpr Work kWorkToMakeRoom = 1'000'000;

// For a node whose line or floor the pod would pass. As in FoRES, only a forecast overload is worth waiting
// for, and a lack of headroom is not. A shortlist's pod loses nothing, since it then tries every node.
bool would_rather_wait(Placement& placement, PodId pod, NodeId node) {
  if (placement.problem().is_shortlist) return true;
  if (!placement.cluster().options().may_refuse) return false;
  const LoadLines& lines = placement.lines();
  return past_floor(placement, node, pod) > 0 || std::ranges::any_of(kMetrics, [&](Metric metric) {
           return lines.load(node, metric).forecast(lines.charge(placement.layout(), pod, node, metric)) >
                  lines.capacity(node, metric);
         });
}

void place_all(Search& search, const std::vector<PodId>& pods) {
  if (pods.empty()) return;
  Placement& placement = search.placement;
  const Cluster& cluster = placement.cluster();
  std::vector<NodeId> spares = Supply(placement, pods).rank({}).order;
  std::erase_if(spares, [&](NodeId node) { return search.is_paid_for(node); });
  NodeSet open = search.open_nodes();
  WorkBudget unlimited(INT64_MAX);
  // A pending pod may pass a floor on elasticity, so its last resorts are looked for on the whole nodes.
  std::optional<Placement> whole;
  if (placement.problem().whole != nullptr && !cluster.pods().is_reserve(pods.front()))
    whole.emplace(*placement.problem().whole).adopt(placement.target());
  Placement& in_need = whole ? *whole : placement;
  const auto goes_by_time = [&](PodId pod) {
    return !cluster.pods().is_reserve(pod) && is_timed_job(cluster.pods()[pod]);
  };
  std::optional<Timetable> timetable;
  if (std::ranges::any_of(pods, goes_by_time)) timetable.emplace(search);
  const auto settle = [&](PodId pod) {
    if (timetable && goes_by_time(pod)) {
      if (timetable->settle(pod)) open.insert(placement.node_of(pod));
      return placement.node_of(pod) != kNoNode;
    }
    // A DaemonSet's pod goes to its node without putting that node to use.
    return !cluster.pods().belongs_to_node(pod) &&
           search.settle(pod, kNoNode, open, spares, Strictness::spread_limits, unlimited);
  };
  place_in_rounds(cluster.pods(), pods, [&](PodId pod) {
    NodeId node = nominated_node(in_need, pod);
    if (node == kNoNode && settle(pod)) {
      if (whole) whole->put(pod, placement.node_of(pod));
      return true;
    }
    if (node == kNoNode) node = last_resort(in_need, pod);
    if (node == kNoNode) return false;
    placement.put(pod, node);
    if (whole) whole->put(pod, node);
    if (timetable) timetable->note(pod);
    search.is_paid_for(node) && search.takes_arrivals(node) ? open.insert(node) : open.erase(node);
    return true;
  });
}

}  // namespace

std::vector<PodId> waiting_pods(const Placement& placement) {
  const Cluster& cluster = placement.cluster();
  std::vector<PodId> pods;
  for (const PodId pod : cluster.snapshot().pods.ids()) {
    if (placement.node_of(pod) == kNoNode && !cluster.holds().is_held(pod)) pods.push_back(pod);
  }
  return by_priority(cluster.pods(), largest_first(placement, std::move(pods)));
}

std::vector<PodId> waiting_reserves(const Placement& placement) {
  const Roster& roster = placement.cluster().pods();
  std::vector<PodId> reserves;
  for (const PodId pod : roster.ids()) {
    if (roster.is_reserve(pod) && placement.node_of(pod) == kNoNode) reserves.push_back(pod);
  }
  return largest_first(placement, std::move(reserves));
}

std::vector<PodId> by_priority(const Roster& roster, std::vector<PodId> pods) {
  // Among equals, a pod that belongs to one node has no other choice, so it goes first.
  stable_sort_by(pods, std::greater(), [&](PodId pod) {
    return std::pair(roster[pod].spec->priority, roster.belongs_to_node(pod));
  });
  return pods;
}

NodeId nominated_node(Placement& placement, PodId pod) {
  const Cluster& cluster = placement.cluster();
  const NodeId node = cluster.nodes().named(cluster.pods()[pod].nominated_node_name);
  return node != kNoNode && placement.passes_filters(pod, node) ? node : kNoNode;
}

NodeId last_resort(Placement& placement, PodId pod) {
  const Layout& layout = placement.layout();
  const LoadLines& lines = placement.lines();
  NodeId best = kNoNode;
  std::tuple<float, std::int64_t, Cost> least;
  for (const NodeId node : placement.cluster().allowed(pod).members()) {
    if (!placement.passes_filters(pod, node)) continue;
    float beyond_line = past_floor(placement, node, pod);
    for (const Metric metric : kMetrics) {
      if (lines.active() && placement.problem().heeds_lines)
        beyond_line += placement.share(lines.excess(layout, node, metric, pod, kNoPod, INT64_MAX),
                                       placement.dimension_of(metric));
    }
    if (beyond_line > 0 && would_rather_wait(placement, pod, node)) continue;
    const std::tuple harm(beyond_line, layout.overstep(pod, node), placement.delta({.pod = pod, .to = node}));
    if (placement.problem().is_shortlist && layout.overstep(pod, node) > 0) continue;
    if (best == kNoNode || harm < least) std::tie(best, least) = std::pair(node, harm);
  }
  return best;
}

void place_pending(Search& search) {
  place_all(search, by_urgency(search.placement, waiting_pods(search.placement)));
}

void place_reserves(Search& search) { place_all(search, waiting_reserves(search.placement)); }

void make_room(Search& search, WorkBudget& budget) {
  Placement& placement = search.placement;
  const Cluster& cluster = placement.cluster();
  const std::vector<PodId> pods = by_urgency(placement, waiting_pods(placement));
  if (pods.empty()) return;
  const Supply supply(placement);
  NodeSet usable = cluster.nodes().none();
  for (const NodeId node : cluster.node_ids()) {
    if (search.takes_arrivals(node)) usable.insert(node);
  }

  place_in_rounds(cluster.pods(), pods, [&](PodId pod) {
    const NodeId anchor = cluster.allowed(pod).first();
    if (anchor == kNoNode || budget.exhausted()) return false;
    const NodeSet open = usable & supply.pool(supply.pool_of(anchor));
    const Row size = placement.layout().size_on(pod, kNoNode);
    std::vector<std::int64_t> missing(size.begin(), size.end());
    for (const NodeId node : open.members()) {
      std::ranges::transform(missing, placement.layout().room(node), missing.begin(), std::minus());
      budget.spend(5);
    }
    if (std::ranges::max(missing) > 0) return false;

    placement.begin();
    if (search.ejection.force(pod, kNoNode, open, supply, Strictness::spread_limits, budget) &&
        search.ejection.resolve(open, Strictness::spread_limits, kWorkToMakeRoom, budget) &&
        placement.within_move_limit()) {
      return true;
    }
    placement.rollback();
    return false;
  });
}

}  // namespace plimsoll
