#include "cost/load_cost.h"

#include "cost/load_lines.h"
#include "model/rounding.h"

namespace plimsoll {
namespace {

// Balancing moves a typical pod once the gap between two nodes is this much wider than the pod.
constexpr double kToleratedGap = 0.05;
// Keeps the squares of pods that are tiny, or of nodes that are absurdly overloaded, within a Cost.
constexpr double kSmallestTypicalShare = 1e-3;
constexpr double kHighestNodeCost = 1e13;
constexpr double kSlopeSpan = 0.05;

double amount(std::int64_t value) { return static_cast<double>(value); }

}  // namespace

LoadCost::LoadCost(const Layout& layout, const Demand& demand, const NodePrices& prices)
    : prices_(&prices), balances_(layout.cluster().options().goal == Goal::balance) {
  const Cluster& cluster = layout.cluster();
  if (!balances_ && cluster.options().goal != Goal::energy) return;
  // The fill is of the whole node, also where a floor on elasticity keeps a part of it free.
  for (const Node& node : cluster.snapshot().nodes) {
    const auto share = [](std::int64_t whole) { return whole > 0 ? 1 / amount(whole) : 0; };
    nodes_.push_back({.per_unit = {share(node.allocatable.cpu.value), share(node.allocatable.memory.value)}});
  }
  for (const PodId pod : cluster.pods().ids()) {
    const Profile* profile = demand.of(pod, cluster.pods()[pod].workload);
    if (cluster.pods().is_reserve(pod)) {
      pods_.push_back({0, 0});
    } else if (profile == nullptr) {
      pods_.push_back({kAtRequests, kAtRequests});
    } else {
      pods_.push_back({profile->cpu.mean * kLevelUnit.cpu, profile->memory.mean * kLevelUnit.memory});
    }
  }
  measure_pods(layout);
  for (const Metric metric : kMetrics) {
    slopes_[metric].resize(round_up(nodes_.size(), kMarginBlock));
    bends_[metric] = slopes_[metric];
  }
  for (const NodeId node : nodes_.ids()) find_margin(node);
  for (const PodId pod : cluster.pods().ids()) {
    if (layout.node_of(pod) != kNoNode) apply(layout, pod, layout.node_of(pod), Change::arrives);
  }
}

void LoadCost::measure_pods(const Layout& layout) {
  const Roster& roster = layout.cluster().pods();
  PerMetric<double> loads{};
  PerMetric<double> requests{};
  double count = 0;
  for (const PodId pod : roster.ids()) {
    if (roster.is_reserve(pod) || roster.belongs_to_node(pod)) continue;
    ++count;
    for (const Metric metric : kMetrics) {
      loads[metric] += amount(load_of(layout, pod, roster.home(pod))[metric]);
      requests[metric] += amount(layout.size_on(pod, roster.home(pod))[column_of(metric)]);
    }
  }
  PerMetric<double> average_node{1, 1};
  for (const Node& node : layout.cluster().snapshot().nodes) {
    average_node.cpu += amount(node.allocatable.cpu.value) / amount(std::ssize(nodes_));
    average_node.memory += amount(node.allocatable.memory.value) / amount(std::ssize(nodes_));
  }
  double typical_share = 0;
  for (const Metric metric : kMetrics) {
    typical_pod_[metric] = std::llround(loads[metric] / std::max(count, 1.0));
    typical_request_[metric] = std::llround(requests[metric] / std::max(count, 1.0));
    typical_share += amount(typical_pod_[metric]) / average_node[metric];
  }
  const double weight = kWorthAMove / (2 * kToleratedGap * std::max(typical_share, kSmallestTypicalShare));
  for (const Metric metric : kMetrics) square_weight_[metric] = weight / average_node[metric];
}

MeanLoad LoadCost::load_of(const Layout& layout, PodId pod, NodeId node) const {
  if (pod == kNoPod) return {};
  if (pods_[pod].cpu != kAtRequests) return pods_[pod];
  const Row size = layout.size_on(pod, node);
  return {size[kCpuColumn], size[kMemoryColumn]};
}

Cost LoadCost::price(NodeId node, const MeanLoad& load) const {
  const PerMetric<double>& per_unit = nodes_[node].per_unit;
  double cost = 0;
  if (balances_) {
    for (const Metric metric : kMetrics)
      cost += square_weight_[metric] * amount(load[metric]) * amount(load[metric]) * per_unit[metric];
  } else {
    // Past full the curve goes on at its mean slope, or an overloaded node would take more load for nothing.
    const PowerCurve& curve = prices_->power().curve(node);
    const double fill = amount(load.cpu) * per_unit.cpu;
    cost = prices_->per_watt() * (curve.at(fill) - curve.watts.front()) * std::max(fill, 1.0);
  }
  return static_cast<Cost>(std::min(cost, kHighestNodeCost));
}

// A node without tenants sleeps, with its DaemonSets' pods, unless it has to stay.
Cost LoadCost::price(NodeId node, const MeanLoad& load, std::size_t tenants) const {
  return balances_ || tenants > 0 || !prices_->stays_because(node).empty() ? price(node, load) : 0;
}

Cost LoadCost::when_packed(NodeId node) const {
  if (!active()) return 0;
  double share = 0;  // of the node, that a typical pod takes
  for (const Metric metric : kMetrics) {
    share = std::max(share, amount(std::max(typical_pod_[metric], typical_request_[metric])) *
                                nodes_[node].per_unit[metric]);
  }
  if (share == 0) return 0;
  return price(node, {std::llround(amount(typical_pod_.cpu) / share),
                      std::llround(amount(typical_pod_.memory) / share)});
}

Cost LoadCost::change(const Layout& layout, NodeId node, PodId in, PodId out) const {
  const auto tenancy = [&](PodId pod) -> std::size_t {
    return pod == kNoPod || layout.cluster().pods().belongs_to_node(pod) ? 0 : 1;
  };
  const MeanLoad added = load_of(layout, in, node);
  const MeanLoad removed = load_of(layout, out, node);
  MeanLoad load = nodes_[node].load;
  for (const Metric metric : kMetrics) load[metric] += added[metric] - removed[metric];
  return price(node, load, layout.tenants(node) + tenancy(in) - tenancy(out)) - nodes_[node].cost;
}

void LoadCost::find_margin(NodeId node) {
  const Meter& meter = nodes_[node];
  if (balances_) {
    for (const Metric metric : kMetrics) {
      const double bend = square_weight_[metric] * meter.per_unit[metric];
      bends_[metric][index(node)] = static_cast<float>(bend);
      slopes_[metric][index(node)] = static_cast<float>(2 * bend * amount(meter.load[metric]));
    }
    return;
  }
  const PowerCurve& curve = prices_->power().curve(node);
  const double fill = std::min(amount(meter.load.cpu) * meter.per_unit.cpu, 1 - kSlopeSpan);
  const double watts = (curve.at(fill + kSlopeSpan) - curve.at(fill)) / kSlopeSpan * meter.per_unit.cpu;
  slopes_.cpu[index(node)] = static_cast<float>(prices_->per_watt() * watts);
}

void LoadCost::follow(const Layout& layout, PodId pod, NodeId node, Change change) {
  Meter& meter = nodes_[node];
  const MeanLoad own = load_of(layout, pod, node);
  for (const Metric metric : kMetrics) meter.load[metric] += sign(change) * own[metric];
  total_ -= std::exchange(meter.cost, price(node, meter.load, layout.tenants(node)));
  total_ += meter.cost;
  find_margin(node);
}

Cost LoadCost::recompute(const Layout& layout) const {
  if (!active()) return 0;
  IdVector<NodeId, MeanLoad> loads(nodes_.size());
  for (const PodId pod : pods_.ids()) {
    const NodeId node = layout.node_of(pod);
    if (node == kNoNode) continue;
    for (const Metric metric : kMetrics) loads[node][metric] += load_of(layout, pod, node)[metric];
  }
  Cost total = 0;
  for (const NodeId node : nodes_.ids()) total += price(node, loads[node], layout.tenants(node));
  return total;
}

}  // namespace plimsoll
