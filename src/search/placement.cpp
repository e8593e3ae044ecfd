#include "search/placement.h"

#include <algorithm>

#include "search/scan_kernels.h"

namespace plimsoll {
namespace {

// A term that has taken up the layout's pods. Those that need more than the layout have it from the problem.
template <class Term>
Term started_term(const Layout& layout, const Problem& /*problem*/) {
  return Term(layout);
}
template <>
Rent started_term(const Layout& layout, const Problem& problem) {
  Rent rent(problem.prices);
  rent.start(layout);
  return rent;
}
template <>
Disruption started_term(const Layout& /*layout*/, const Problem& /*problem*/) {
  return {};
}
template <>
Preferences started_term(const Layout& layout, const Problem& problem) {
  Preferences preferences = problem.preferences;
  preferences.start(layout);
  return preferences;
}
template <>
LoadLines started_term(const Layout& layout, const Problem& problem) {
  return {layout, problem.lines};
}
template <>
LoadCost started_term(const Layout& layout, const Problem& problem) {
  return {layout, problem.demand, problem.prices};
}
template <>
Traffic started_term(const Layout& layout, const Problem& problem) {
  return {layout, problem.traffic};
}

template <class... Term>
CostTerms started_terms(std::type_identity<std::tuple<Term...>> /*list*/, const Layout& layout,
                        const Problem& problem) {
  return {started_term<Term>(layout, problem)...};
}

}  // namespace

Placement::Placement(const Problem& problem, Resizes resizes)
    : problem_(problem),
      layout_(problem.cluster, problem.sizes, resizes),
      terms_(started_terms(std::type_identity<CostTerms>(), layout_, problem)),
      stride_(padded_for_scan(problem.cluster.node_count())),
      journalled_(problem.cluster.pods().size()) {
  for (std::size_t column = 0; column < problem.sizes.columns(); ++column) {
    double total = 0;
    double nodes = 0;
    for (const NodeId node : cluster().node_ids()) {
      const std::int64_t amount = problem.sizes.allocatable(node)[column];
      total += static_cast<double>(amount);
      nodes += amount > 0 ? 1 : 0;
    }
    scales_.push_back(total > 0 ? static_cast<float>(nodes / total) : 1);
  }
  if (lines().active()) scales_.insert(scales_.end(), {scales_[kCpuColumn], scales_[kMemoryColumn]});
  rooms_.resize(dimensions() * stride_);
  for (const NodeId node : cluster().node_ids()) refresh(node);
}

void Placement::refresh(NodeId node) {
  const Row room = layout_.room(node);
  for (std::size_t column = 0; column < room.size(); ++column)
    rooms_[column * stride_ + index(node)] = share(room[column], column);
  if (!lines().active()) return;
  for (const Metric metric : kMetrics) {
    rooms_[dimension_of(metric) * stride_ + index(node)] =
        share(lines().room(node, metric), dimension_of(metric));
  }
}

float Placement::need(PodId pod, NodeId node, std::size_t dimension) const {
  const std::size_t columns = problem_.sizes.columns();
  if (dimension < columns) return share(layout_.size_on(pod, node)[dimension], dimension);
  const Metric metric = kMetrics[dimension - columns];
  const Charge charge = lines().charge(layout_, pod, node, metric);
  return share(charge.series == nullptr ? charge.flat : charge.series->mean * kLevelUnit[metric], dimension);
}

Target Placement::target() const {
  Target target;
  target.reserve(cluster().pods().size());
  for (const PodId pod : cluster().pods().ids()) target.push_back(node_of(pod));
  return target;
}

void Placement::remember(PodId pod) {
  if (journalled_[pod]) return;
  journalled_[pod] = true;
  journal_.emplace_back(pod, node_of(pod));
}

void Placement::follow(PodId pod, NodeId node, Change change) {
  std::apply([&](auto&... term) { (term.apply(layout_, pod, node, change), ...); }, terms_);
  refresh(node);
}

void Placement::put(PodId pod, NodeId node) {
  remember(pod);
  layout_.put(pod, node);
  follow(pod, node, Change::arrives);
}

NodeId Placement::lift(PodId pod) {
  remember(pod);
  const NodeId node = layout_.lift(pod);
  follow(pod, node, Change::leaves);
  return node;
}

void Placement::make(const Exchange& exchange) {
  if (exchange.from != kNoNode) lift(exchange.pod);
  put(exchange.pod, exchange.to);
  if (exchange.partner == kNoPod) return;
  lift(exchange.partner);
  put(exchange.partner, exchange.from);
}

void Placement::adopt(const Target& target) {
  for (const PodId pod : target.ids()) {
    if (node_of(pod) != target[pod] && node_of(pod) != kNoNode) lift(pod);
  }
  for (const PodId pod : target.ids()) {
    if (node_of(pod) != target[pod]) put(pod, target[pod]);
  }
}

void Placement::begin() {
  for (const auto& [pod, node] : journal_) journalled_[pod] = false;
  journal_.clear();
}

void Placement::rollback() {
  for (const auto& [pod, node] : journal_) {
    if (node_of(pod) != node && node_of(pod) != kNoNode) lift(pod);
  }
  for (const auto& [pod, node] : journal_) {
    if (node_of(pod) != node) put(pod, node);
  }
  begin();
}

bool Placement::keeps_rules(const Exchange& exchange, Strictness strictness) {
  const auto [pod, from, to, partner] = exchange;
  if (!layout_.can_reach(pod, to) || (partner != kNoPod && !layout_.can_reach(partner, from))) return false;
  return layout_.supposing(pod, from, kNoNode, [&] {
    return layout_.keeps_rules(exchange.pod, exchange.from, exchange.to, strictness);
  }) && (partner == kNoPod || layout_.supposing(pod, from, to, [&] {
           return layout_.supposing(exchange.partner, exchange.to, kNoNode, [&] {
             return layout_.keeps_rules(exchange.partner, exchange.to, exchange.from, strictness);
           });
         }));
}

bool Placement::has_room(const Exchange& exchange) const {
  const auto requests_fit = [&](NodeId node, PodId in, PodId out) {
    const Row room = layout_.room(node);
    const Row added = layout_.size_on(in, node);
    for (std::size_t column = 0; column < room.size(); ++column) {
      if (added[column] > room[column] + (out == kNoPod ? 0 : layout_.size_on(out, node)[column]))
        return false;
    }
    return true;
  };
  const auto [pod, from, to, partner] = exchange;
  return requests_fit(to, pod, partner) && (partner == kNoPod || requests_fit(from, partner, pod)) &&
         lines().stays_under(layout_, to, pod, partner) &&
         (partner == kNoPod || lines().stays_under(layout_, from, partner, pod));
}

bool Placement::overcommitted(NodeId node) const {
  return std::ranges::any_of(layout_.room(node), [](std::int64_t room) { return room < 0; });
}

Cost Placement::delta(const Exchange& exchange) const {
  return std::apply([&](const auto&... term) { return (term.delta(layout_, exchange) + ...); }, terms_);
}

Cost Placement::total() const {
  return std::apply([](const auto&... term) { return (term.total() + ...); }, terms_);
}

Cost Placement::recompute() const {
  return std::apply([&](const auto&... term) { return (term.recompute(layout_) + ...); }, terms_);
}

Cost Placement::upkeep() const {
  return std::apply(
      []<class... Term>(const Term&... term) { return ((kIsUpkeep<Term> ? term.total() : 0) + ...); },
      terms_);
}

Cost Placement::upkeep_delta(const Exchange& exchange) const {
  return std::apply(
      [&]<class... Term>(const Term&... term) {
        return ((kIsUpkeep<Term> ? term.delta(layout_, exchange) : 0) + ...);
      },
      terms_);
}

void Placement::finish_move(PodId pod, NodeId from) {
  std::get<LoadLines>(terms_).linger(layout_, pod, from);
  layout_.finish_move(pod, from);
  refresh(from);
}

bool Placement::try_resize(PodId pod) {
  if (!layout_.has_room_to_resize(pod)) return false;
  layout_.resize(pod);
  return true;
}

void Placement::end_wave() {
  layout_.end_wave();
  std::get<LoadLines>(terms_).end_wave();
  for (const NodeId node : cluster().node_ids()) refresh(node);
}

std::vector<PodId> largest_first(const Placement& placement, std::vector<PodId> pods) {
  std::vector<std::pair<float, PodId>> sized;
  sized.reserve(pods.size());
  for (const PodId pod : pods) {
    float largest = 0;
    for (std::size_t dimension = 0; dimension < placement.dimensions(); ++dimension) {
      if (dimension != kPodsColumn) largest = std::max(largest, placement.need(pod, kNoNode, dimension));
    }
    sized.emplace_back(-largest, pod);
  }
  std::ranges::sort(sized);
  std::ranges::transform(sized, pods.begin(), &std::pair<float, PodId>::second);
  return pods;
}

}  // namespace plimsoll
