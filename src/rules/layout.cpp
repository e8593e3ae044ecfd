#include "rules/layout.h"

#include <algorithm>
#include <cassert>

namespace plimsoll {
namespace {

constexpr std::uint32_t kAllRules = UINT32_MAX;

std::size_t first_rule(std::uint32_t mask) { return static_cast<std::size_t>(std::countr_zero(mask)); }

std::vector<std::unique_ptr<Rule>> clone_all(const std::vector<std::unique_ptr<Rule>>& rules) {
  std::vector<std::unique_ptr<Rule>> clones;
  clones.reserve(rules.size());
  for (const auto& rule : rules) clones.push_back(rule->clone());
  return clones;
}

}  // namespace

Layout::Layout(const Cluster& cluster, const Sizes& sizes, Resizes resizes)
    : cluster_(cluster),
      sizes_(sizes),
      columns_(sizes.columns()),
      nodes_(cluster.node_count()),
      rules_(clone_all(cluster.rules())) {
  for (std::size_t position = 0; position < rules_.size(); ++position) {
    const Rule::Traits& traits = rules_[position]->traits();
    const std::uint32_t bit = 1U << position;
    for (std::size_t level = index(traits.level); level < within_level_.size(); ++level)
      within_level_[level] |= bit;
    if (traits.lingers) lingering_ |= bit;
    if (traits.counts_nominees) counting_nominees_ |= bit;
  }
  for (const NodeId node : cluster.node_ids())
    std::ranges::copy(sizes.allocatable(node), std::back_inserter(room_));

  const Roster& roster = cluster.pods();
  pods_.reserve(roster.size());
  for (const PodId pod : roster.ids()) {
    const KindId kind = roster.kind_of(pod);
    const bool tenant = !roster.belongs_to_node(pod);
    pods_.push_back({.origin = roster.home(pod),
                     .size = sizes.of(pod, resizes),
                     .kind = kind,
                     .rules = cluster.rule_mask(kind),
                     .tenant = tenant,
                     .movable = tenant && cluster.is_free(pod)});
    if (roster.home(pod) != kNoNode) put(pod, roster.home(pod));
  }
}

Layout::Layout(const Layout& other)
    : cluster_(other.cluster_),
      sizes_(other.sizes_),
      columns_(other.columns_),
      pods_(other.pods_),
      nodes_(other.nodes_),
      room_(other.room_),
      rules_(clone_all(other.rules_)),
      within_level_(other.within_level_),
      lingering_(other.lingering_),
      counting_nominees_(other.counting_nominees_),
      leftovers_(other.leftovers_) {}

void Layout::take_room(NodeId node, Row size, Change change) {
  std::int64_t* room = &room_[index(node) * columns_];
  for (std::size_t column = 0; column < columns_; ++column) room[column] -= sign(change) * size[column];
}

void Layout::apply_rules(PodId pod, NodeId node, Change change, std::uint32_t which) {
  const PodState& state = pods_[pod];
  for (std::uint32_t mask = state.rules & which; mask != 0; mask &= mask - 1) {
    rules_[first_rule(mask)]->apply(state.kind, node, change);
  }
}

void Layout::shift_rules(PodId pod, NodeId from, NodeId to) {
  if (from != kNoNode) apply_rules(pod, from, Change::leaves, kAllRules);
  if (to != kNoNode) apply_rules(pod, to, Change::arrives, kAllRules);
}

void Layout::put(PodId pod, NodeId node) {
  PodState& state = pods_[pod];
  assert(state.node == kNoNode);
  NodeState& host = nodes_[node];
  state.node = node;
  if (state.tenant) ++host.tenants;
  if (state.movable) {
    state.slot = static_cast<std::uint32_t>(host.movable.size());
    host.movable.push_back(pod);
  }
  take_room(node, size_on(pod, node), Change::arrives);
  apply_rules(pod, node, Change::arrives, kAllRules);
}

NodeId Layout::lift(PodId pod) {
  PodState& state = pods_[pod];
  const NodeId node = std::exchange(state.node, kNoNode);
  NodeState& host = nodes_[node];
  if (state.tenant) --host.tenants;
  if (state.movable) {
    host.movable[state.slot] = host.movable.back();
    pods_[host.movable.back()].slot = state.slot;
    host.movable.pop_back();
  }
  take_room(node, size_on(pod, node), Change::leaves);
  apply_rules(pod, node, Change::leaves, kAllRules);
  return node;
}

std::size_t Layout::lacking_column(PodId pod, NodeId node) const {
  const Row size = size_on(pod, node);
  const Row free = room(node);
  std::size_t column = 0;
  // Asking for none of a resource fits even a node that is overcommitted in it.
  while (column < columns_ && (size[column] == 0 || size[column] <= free[column])) ++column;
  return column;
}

const Rule* Layout::first_broken(const Arrival& arrival, std::uint32_t which) const {
  for (std::uint32_t mask = which; mask != 0; mask &= mask - 1) {
    const Rule& rule = *rules_[first_rule(mask)];
    if (rule.excess(arrival) > 0) return &rule;
  }
  return nullptr;
}

const Rule* Layout::broken_rule(PodId pod, NodeId from, NodeId to, Strictness strictness) {
  const PodState& state = pods_[pod];
  const std::uint32_t which = state.rules & within_level_[index(strictness)];
  if (which == 0) return nullptr;
  const Arrival arrival{state.kind, from, to, cluster_.pods().home(pod) == kNoNode};
  const Rule* broken = first_broken(arrival, which);
  if (broken == nullptr && to != state.origin && cluster_.holds().starts_first(pod) &&
      cluster_.occasion() == Occasion::plan) {
    const std::uint32_t filters = which & counting_nominees_;
    apply_rules(pod, state.origin, Change::arrives, filters);
    broken = first_broken(arrival, filters);
    apply_rules(pod, state.origin, Change::leaves, filters);
  }
  return broken;
}

bool Layout::keeps_rules(PodId pod, NodeId from, NodeId to, Strictness strictness) {
  return can_reach(pod, to) && broken_rule(pod, from, to, strictness) == nullptr;
}

template <class Question>
auto Layout::with_nominees(PodId pod, NodeId node, Question question) {
  const Roster& roster = cluster_.pods();
  const auto apply = [&](Change change) {
    for (const PodId nominee : cluster_.nominees(node)) {
      if (nominee == pod || node_of(nominee) != kNoNode ||
          roster[nominee].spec->priority < roster[pod].spec->priority)
        continue;
      take_room(node, size_on(nominee, node), change);
      apply_rules(nominee, node, change, counting_nominees_);
    }
  };
  apply(Change::arrives);
  const auto answer = question();
  apply(Change::leaves);
  return answer;
}

bool Layout::admits(PodId pod, NodeId from, NodeId to, Strictness strictness) {
  const auto fits = [&] { return has_room(pod, to) && keeps_rules(pod, from, to, strictness); };
  return fits() && (cluster_.nominees(to).empty() || with_nominees(pod, to, fits));
}

std::string_view Layout::refusal(PodId pod, NodeId from, NodeId to, Strictness strictness, Room room) {
  if (const std::string_view fixed = cluster_.static_refusal(pods_[pod].kind, to); !fixed.empty())
    return fixed;
  if (const std::size_t column = lacking_column(pod, to); room == Room::counted && column < columns_) {
    // What the node could never give says more than what it lacks now.
    const Row size = size_on(pod, to);
    const auto never = std::ranges::mismatch(size, sizes_.allocatable(to), std::less_equal()).in1;
    return sizes_.shortage(never == size.end() ? column : static_cast<std::size_t>(never - size.begin()));
  }
  if (const Rule* broken = broken_rule(pod, from, to, strictness)) return broken->traits().refusal;
  return room == Room::ignored || admits(pod, from, to, strictness) ? "" : "keeping room for a nominated pod";
}

std::int64_t Layout::overstep(PodId pod, NodeId to) const {
  constexpr std::int32_t kRadix = 1 << 15;
  const PodState& state = pods_[pod];
  std::int64_t total = 0;
  for (std::uint32_t mask = state.rules & ~within_level_[index(Strictness::filters)]; mask != 0;
       mask &= mask - 1) {
    total = total * kRadix +
            std::min(rules_[first_rule(mask)]->excess({state.kind, kNoNode, to, true}), kRadix - 1);
  }
  return total;
}

Action Layout::completed(Action placement) const {
  const PodState& state = pods_[placement.pod];
  for (std::uint32_t mask = state.rules; mask != 0; mask &= mask - 1)
    rules_[first_rule(mask)]->complete(state.kind, placement);
  return placement;
}

void Layout::finish_move(PodId pod, NodeId from) {
  const Row old = size_on(pod, from);
  leftovers_.push_back({pod, from, {old.begin(), old.end()}, true});
  take_room(from, old, Change::arrives);
  apply_rules(pod, from, Change::arrives, lingering_);
  PodState& state = pods_[pod];
  state.origin = state.node;
  state.size.at_home = state.size.replaced;
}

bool Layout::has_room_to_resize(PodId pod) {
  const PodState& state = pods_[pod];
  if (state.node == kNoNode) return true;
  const Row now = size_on(pod, state.node);
  const Row next = sizes_.on(pod, state.node, Resizes::done);
  return with_nominees(pod, state.node, [&] {
    for (std::size_t column = 0; column < columns_; ++column) {
      if (next[column] > now[column] && next[column] - now[column] > room(state.node)[column]) return false;
    }
    return true;
  });
}

void Layout::resize(PodId pod) {
  PodState& state = pods_[pod];
  const Row old = size_on(pod, state.node);
  const NodeId home = cluster_.pods().home(pod);
  state.size = sizes_.of(pod, Resizes::done);
  if (state.node != home) state.size.at_home = state.size.replaced;
  const Row size = size_on(pod, state.node);

  // A pending pod holds room only where it is nominated.
  const NodeId node =
      state.node != kNoNode ? state.node : cluster_.nodes().named(cluster_.pods()[pod].nominated_node_name);
  if (node == kNoNode) return;
  Leftover& shrinkage = leftovers_.emplace_back(Leftover{pod, node, {}, false});
  std::ranges::transform(
      old, size, std::back_inserter(shrinkage.room),
      [](std::int64_t was, std::int64_t is) { return std::max<std::int64_t>(was - is, 0); });
  take_room(node, shrinkage.room, Change::arrives);
  if (state.node == kNoNode) return;
  take_room(node, old, Change::leaves);
  take_room(node, size, Change::arrives);
}

void Layout::end_wave() {
  for (const Leftover& leftover : leftovers_) {
    take_room(leftover.node, leftover.room, Change::leaves);
    if (leftover.moved) apply_rules(leftover.pod, leftover.node, Change::leaves, lingering_);
  }
  leftovers_.clear();
}

}  // namespace plimsoll
