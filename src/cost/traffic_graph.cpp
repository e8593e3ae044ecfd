#include "cost/traffic_graph.h"

#include <algorithm>
#include <ranges>

#include "cost/flow_share.h"
#include "model/ordering.h"

namespace plimsoll {
namespace {

// Under --goal traffic. A move must save a thousandth of an average pod's bytes, at the tier that it serves.
constexpr double kUsualPodCost = 1000 * kMoveCost;
constexpr double kTierRatio = 1000;
// Far enough below the largest Cost for sums and differences.
constexpr double kMostTrafficCost = 1e18;

std::vector<PodId> talking_pods(const Cluster& cluster, WorkloadId workload) {
  std::vector<PodId> pods = cluster.snapshot().workloads[workload].pods;
  std::erase_if(pods, [&](PodId pod) {
    return cluster.pods()[pod].terminating ||
           (cluster.pods().home(pod) == kNoNode && cluster.holds().is_held(pod));
  });
  return pods;
}

}  // namespace

TrafficGraph::TrafficGraph(const Cluster& cluster, const NodePrices& prices)
    : cluster_(cluster), fabric_(cluster.options().network) {
  const PlanOptions& options = cluster.options();
  const bool priced = (options.goal == Goal::cost || options.goal == Goal::energy) && prices.per_money() > 0;
  if (cluster.snapshot().flows.empty() || (!priced && options.goal != Goal::traffic)) return;
  for (const Node& node : cluster.snapshot().nodes) fabric_.add(node);
  choose_tiers(priced ? options.network.price : PerTier<double>{1, 1, 1});
  if (!tiers_.empty()) link_talkers();
  if (empty()) return;
  scale_weights(prices);
  for (const Tier tier : tiers_) {
    if (tier == Tier::node) continue;
    area_nodes_[tier].resize(fabric_.count(tier), cluster.nodes().none());
    for (const NodeId node : cluster.node_ids()) area_nodes_[tier][fabric_.area(tier, node)].insert(node);
  }
}

void TrafficGraph::choose_tiers(PerTier<double> weights) {
  for (const auto& [inner, outer] : {std::pair(Tier::node, Tier::rack), std::pair(Tier::rack, Tier::zone)}) {
    if (fabric_.count(inner) == fabric_.count(outer)) weights[outer] += std::exchange(weights[inner], 0);
  }
  for (const Tier tier : {Tier::zone, Tier::rack, Tier::node}) {
    if (weights[tier] <= 0 || fabric_.count(tier) < 2) continue;
    tiers_.push_back(tier);
    weights_[tier] = weights[tier];
  }
}

void TrafficGraph::link_talkers() {
  const Snapshot& snapshot = cluster_.snapshot();
  IdVector<WorkloadId, std::vector<PodId>> pods;
  for (const WorkloadId id : snapshot.workloads.ids()) pods.add(talking_pods(cluster_, id));

  std::map<std::tuple<WorkloadId, WorkloadId, Route>, double> rates;
  IdVector<WorkloadId, bool> talks(pods.size());
  for (const Flow& flow : snapshot.flows) {
    const Route route = route_of(flow, cluster_.options().network.routing);
    WorkloadId one = flow.source;
    WorkloadId other = flow.destination;
    if (!route.by_kube_proxy && other < one) std::swap(one, other);
    // A replica is always nearest to itself.
    const bool never_leaves = one == other && (route.routing == Routing::local || pods[one].size() == 1);
    if (never_leaves || flow.bytes_per_second <= 0 || pods[one].empty() || pods[other].empty()) continue;
    rates[{one, other, route}] += flow.bytes_per_second;
    talks[one] = talks[other] = true;
  }

  IdVector<WorkloadId, TalkerId> ids(pods.size());
  talker_of_.assign(cluster_.pods().size(), kNoTalker);
  for (const WorkloadId id : pods.ids()) {
    if (!talks[id]) continue;
    ids[id] = talkers_.add({.workload = id, .pods = std::move(pods[id])});
    for (const PodId pod : talkers_.back().pods) talker_of_[pod] = ids[id];
  }
  std::uint32_t links = 0;
  const auto add_end = [&](TalkerId own, const PeerLink& link) {
    talkers_[own].links.push_back(link);
    talkers_[own].rate += link.rate;
    talkers_[own].keeps_to_zone |= link.routing == Routing::same_zone;
  };
  for (const auto& [ends, rate] : rates) {
    const auto [one, other, route] = ends;
    const auto end = [&, by_proxy = route.by_kube_proxy](End own) { return by_proxy ? own : End::either; };
    add_end(ids[one], {ids[other], links, route.routing, end(End::caller), rate});
    if (one != other) add_end(ids[other], {ids[one], links, route.routing, end(End::callee), rate});
    ++links;
  }
  for (Talker& talker : talkers_) stable_sort_by(talker.links, std::greater(), &PeerLink::rate);
}

void TrafficGraph::scale_weights(const NodePrices& prices) {
  double rate = 0;
  double pods = 0;
  for (const Talker& talker : talkers_) {
    rate += talker.rate;
    pods += static_cast<double>(talker.pods.size());
  }
  usual_rate_ = rate / pods;

  double rank = 1;
  for (const Tier tier : std::views::reverse(tiers_)) {
    if (cluster_.options().goal != Goal::traffic) {
      weights_[tier] *= kGigabytesAnHour * prices.per_money();
      move_prices_[tier] = kMoveCost;
    } else {
      weights_[tier] = rank * kUsualPodCost / usual_rate_;
      move_prices_[tier] = rank * kMoveCost;
      rank *= kTierRatio;
    }
  }
  const double whole = rate * (weights_.node + weights_.rack + weights_.zone);
  if (whole <= kMostTrafficCost) return;
  for (const Tier tier : tiers_) weights_[tier] *= kMostTrafficCost / whole;
}

Cost TrafficGraph::price(IdVector<PodId, NodeId> nodes) const {
  for (const PodId pod : nodes.ids()) {
    if (cluster_.pods().is_reserve(pod)) nodes[pod] = kNoNode;
  }
  const Snapshot& snapshot = cluster_.snapshot();
  const IdVector<WorkloadId, Presence> presences = presences_of(fabric_, snapshot, nodes);
  double cost = 0;
  for (const Flow& flow : snapshot.flows) {
    const Route route = route_of(flow, cluster_.options().network.routing);
    const Presence& callers = presences[flow.source];
    const Presence& callees = presences[flow.destination];
    const bool between_nodes =
        flow.source != flow.destination && !callers.node.empty() && !callees.node.empty();
    const bool by_chance = between_nodes && route == Route{Routing::local, true};
    const PerTier<double> inside = share_inside(fabric_, callers, callees, route);
    for (const Tier tier : tiers_)
      cost +=
          weights_[tier] * flow.bytes_per_second * (by_chance && is_wide_rack(tier) ? 1 : 1 - inside[tier]);
  }
  return static_cast<Cost>(cost);
}

}  // namespace plimsoll
