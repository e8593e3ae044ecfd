#include "planner/load_findings.h"

#include "cost/elasticity.h"
#include "model/load_findings.h"
#include "model/survival_findings.h"
#include "search/elasticity_floor.h"

namespace plimsoll {
namespace {

double ratio(std::int64_t part, std::int64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

// In millicores; unknown for a pod without usage. A forecast is of peaks, so it would overstate energy.
IdVector<PodId, float> mean_cpu_used(const Snapshot& snapshot, const History& history) {
  IdVector<PodId, float> means(snapshot.pods.size(), kUnknown);
  for (const WorkloadId id : history.workloads.ids()) {
    double total = 0;
    double count = 0;
    for (const float sample : history.workloads[id].usage.cpu) {
      total += is_known(sample) ? sample : 0;
      count += is_known(sample) ? 1 : 0;
    }
    if (count == 0) continue;
    for (const PodId pod : snapshot.workloads[id].pods)
      means[pod] = static_cast<float>(total / count * kMillicoresPerCore);
    for (const auto& [pod, factor] : history.workloads[id].skews) means[pod] *= factor;
  }
  return means;
}

double watts_of(const Placement& placement, const NodePower& power, const IdVector<PodId, float>& used,
                const std::vector<NodeId>& kept) {
  const Layout& layout = placement.layout();
  IdVector<NodeId, std::int64_t> loads(placement.cluster().node_count());
  for (const PodId pod : used.ids()) {
    const NodeId node = layout.node_of(pod);
    if (node == kNoNode || placement.cluster().pods().is_reserve(pod)) continue;
    loads[node] += is_known(used[pod]) ? std::llround(used[pod]) : layout.size_on(pod, node)[kCpuColumn];
  }
  double watts = 0;
  for (const NodeId node : loads.ids()) {
    const bool awake = layout.tenants(node) > 0 || !placement.problem().prices.stays_because(node).empty() ||
                       std::ranges::binary_search(kept, node);
    const PowerCurve& curve = power.curve(node);
    watts +=
        awake ? curve.at(ratio(loads[node], layout.sizes().allocatable(node)[kCpuColumn])) : curve.asleep;
  }
  return watts;
}

EnergyFindings energy_of(const Placement& before, const Placement& after, const History& history,
                         const std::vector<NodeId>& kept) {
  const Cluster& cluster = after.cluster();
  const NodePower power(cluster.snapshot().nodes, cluster.options().power);
  const IdVector<PodId, float> used = mean_cpu_used(cluster.snapshot(), history);
  EnergyFindings findings{.watts = {watts_of(before, power, used, kept), watts_of(after, power, used, kept)}};
  for (const NodeId node : cluster.node_ids()) {
    const PowerSource source = power.source(node);
    findings.measured += source == PowerSource::measured ? 1 : 0;
    findings.measured_in_part += source == PowerSource::measured_in_part ? 1 : 0;
    findings.listed += source == PowerSource::listed ? 1 : 0;
    findings.estimated += source == PowerSource::estimated ? 1 : 0;
  }
  return findings;
}

// Those that hold a pod which may move, or that one could go to.
std::vector<NodeId> balanced_nodes(const Placement& before) {
  const Cluster& cluster = before.cluster();
  std::set<const NodeSet*> seen;
  NodeSet nodes = cluster.nodes().none();
  for (const KindId kind : cluster.kinds().ids()) {
    if (!cluster.may_arrive(kind) || cluster.pods().belongs_to_node(cluster.kinds()[kind].pods.front()))
      continue;
    if (seen.insert(cluster.reach(kind).allowed).second) nodes |= *cluster.reach(kind).allowed;
  }
  for (const NodeId node : cluster.node_ids()) {
    if (before.layout().tenants(node) > 0) nodes.insert(node);
  }
  return nodes.members();
}

PerMetric<LoadSpread> spread_of(const Placement& placement, const std::vector<NodeId>& nodes) {
  PerMetric<LoadSpread> spreads;
  for (const Metric metric : kMetrics) {
    LoadSpread spread{.lowest = std::numeric_limits<double>::infinity()};
    double size = 0;
    double fills = 0;
    double squares = 0;
    for (const NodeId node : nodes) {
      const std::int64_t whole = placement.layout().sizes().allocatable(node)[column_of(metric)];
      if (whole == 0) continue;
      const double fill = ratio(placement.load_cost().on(node)[metric], whole);
      spread.lowest = std::min(spread.lowest, fill);
      spread.highest = std::max(spread.highest, fill);
      size += static_cast<double>(whole);
      fills += static_cast<double>(whole) * fill;
      squares += static_cast<double>(whole) * fill * fill;
    }
    if (size == 0) continue;
    spread.deviation = std::sqrt(std::max(squares / size - (fills / size) * (fills / size), 0.0));
    spreads[metric] = spread;
  }
  return spreads;
}

Elasticity elasticity_of(const Placement& placement) {
  const Layout& layout = placement.layout();
  Elasticity elasticity;
  for (const NodeId node : placement.cluster().node_ids()) {
    if (layout.tenants(node) == 0) continue;
    for (const Metric metric : kMetrics) {
      const std::int64_t whole = layout.sizes().allocatable(node)[column_of(metric)];
      elasticity.least =
          std::min(elasticity.least, elasticity_at(ratio(taken_of(placement, node, metric), whole)));
    }
    elasticity.nodes_under_floor += past_floor(placement, node) > 0 ? 1 : 0;
  }
  return elasticity;
}

}  // namespace

void assess_load(const Placement& after, const History& history, Assessment& assessment) {
  const PlanOptions& options = after.cluster().options();
  const bool weighs_energy = options.goal == Goal::energy || !options.power.empty();
  const bool balances = options.goal == Goal::balance;
  const bool has_floor = usable_share(options) < 1;
  if (!weighs_energy && !balances && !has_floor) return;
  const Placement before(after.problem(), Resizes::to_come);
  if (weighs_energy)
    assessment.energy = std::make_shared<const EnergyFindings>(energy_of(
        before, after, history, assessment.survival ? assessment.survival->kept : std::vector<NodeId>()));

  BalanceFindings balance;
  if (balances) {
    const std::vector<NodeId> nodes = balanced_nodes(before);
    balance.spread = {spread_of(before, nodes), spread_of(after, nodes)};
  }
  if (has_floor) balance.elasticity = {elasticity_of(before), elasticity_of(after)};
  if (balances || has_floor) assessment.balance = std::make_shared<const BalanceFindings>(balance);
}

}  // namespace plimsoll
