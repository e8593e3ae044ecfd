#include "planner/survival/rehearsal.h"

#include <algorithm>

#include "model/ordering.h"
#include "search/refusals.h"

namespace plimsoll {
namespace {

// For a report that did not ask. Once the answer is no, more work could only find a worse loss.
constexpr Work kWorkOnceShort = 3'000'000;
constexpr Work kWorkToConfirm = 20'000'000;
constexpr Work kWorkToConfirmAPod = 400;

}  // namespace

Rehearsed Rehearsal::run(NodeSet& removed, std::span<const NodeId> spares) {
  const Survive asked = cluster_.options().survive;
  Rehearsed result{{.loss = asked == Survive::nothing ? Survive::node : asked}, 0, cluster_.nodes().none()};
  SurvivalFindings& findings = result.findings;
  const std::vector<Loss> losses = list_losses(findings.loss);
  findings.losses = losses.size();
  const Work to_confirm = kWorkToConfirm + kWorkToConfirmAPod * static_cast<Work>(cluster_.pods().size());
  work_ = 0;
  set_apart_.clear();
  open_nodes(removed);
  for (const NodeId node : removed.members()) set_present(node, false);
  for (const Loss& loss : losses) {
    if (asked == Survive::nothing && work_ > (findings.worst ? kWorkOnceShort : to_confirm)) break;
    rehearse(loss, removed, spares, result);
    ++findings.tried;
  }
  for (const NodeId node : removed.members()) set_present(node, true);
  return result;
}

void Rehearsal::open_nodes(const NodeSet& removed) {
  open_ = (usable_ - removed).members();
  stable_sort_by(open_, std::greater(), [&](NodeId node) { return share_of(room_on(node), false); });
}

// An absent node still counts as a domain for topology spread, as a failed one does until it is deleted.
void Rehearsal::set_present(NodeId node, bool present) {
  for (const PodId pod : ruled_[node]) {
    if (present) {
      layout_.put(pod, node);
    } else {
      layout_.lift(pod);
    }
  }
}

void Rehearsal::seat(PodId pod, NodeId node, Change change) {
  const Row size = size_of(pod);
  for (std::size_t column = 0; column < columns_; ++column)
    room_[index(node) * columns_ + column] -= sign(change) * size[column];
  lines_.apply(layout_, pod, node, change);
  if (cluster_.rule_mask(cluster_.pods().kind_of(pod)) == 0) return;
  if (change == Change::arrives) {
    layout_.put(pod, node);
  } else {
    layout_.lift(pod);
  }
}

bool Rehearsal::has_node_outside(const NodeSet& nodes, const Loss& loss) {
  const auto [entry, added] = extents_.try_emplace(&nodes);
  Extent& extent = entry->second;
  if (added) {
    const Topology& zones = cluster_.nodes().by_zone();
    const std::vector<NodeId> members = nodes.members();
    extent = {nodes.first(), members.size() > 1, std::ranges::any_of(members, [&](NodeId node) {
                return zones[node] != zones[members.front()];
              })};
  }
  return extent.first != kNoNode && (!lost_.contains(extent.first) ||
                                     (loss.scope == Survive::zone ? extent.other_zone : extent.other_node));
}

std::string_view Rehearsal::why_tied(PodId pod, const Loss& loss) {
  const KindId kind = cluster_.pods().kind_of(pod);
  const Reach& reach = cluster_.reach(kind);
  // With no node left at all, it is nodes that are short.
  if (has_node_outside(*reach.allowed, loss) || !has_node_outside(cluster_.schedulable(), loss)) return {};
  const bool zone = loss.scope == Survive::zone;
  if (!has_node_outside(*reach.volumes, loss))
    return zone ? "its volume reaches no other zone" : "its volume reaches no other node";
  if (has_node_outside(selected_in_any_state(kind), loss)) return {};
  return zone ? "its selectors and tolerations allow no other zone"
              : "its selectors and tolerations allow no other node";
}

std::size_t Rehearsal::lacking_column(PodId pod, NodeId node) const {
  const Row size = size_of(pod);
  const Row room = room_on(node);
  const auto fits = [](std::int64_t asked, std::int64_t free) { return asked == 0 || asked <= free; };
  return static_cast<std::size_t>(std::ranges::mismatch(size, room, fits).in1 - size.begin());
}

bool Rehearsal::admits(PodId pod, NodeId node) {
  constexpr Work kForRoom = 4;
  constexpr Work kForRules = 60;
  work_ += kForRoom;
  if (lacking_column(pod, node) < columns_ || lost_.contains(node) || !cluster_.allowed(pod).contains(node))
    return false;
  work_ += kForRules;
  const auto is_in_use_elsewhere = [&](const SharedClaim* claim) {
    const auto node_of = [&](PodId user) { return layout_.node_of(user); };
    return std::ranges::count(claim->pods, node, node_of) == 0 &&
           std::cmp_less(std::ranges::count(claim->pods, kNoNode, node_of), claim->pods.size());
  };
  return layout_.keeps_rules(pod, kNoNode, node, Strictness::filters) &&
         std::ranges::none_of(traits_of(pod).shared_claims, is_in_use_elsewhere) &&
         lines_.stays_under(layout_, node, pod);
}

bool Rehearsal::admits_together(std::span<const PodId> party, NodeId node) {
  if (party.size() == 1) return admits(party.front(), node);
  std::vector<PodId> left(party.begin(), party.end());
  std::vector<PodId> tried;
  const auto sits_down = [&](PodId pod) {
    if (!admits(pod, node)) return false;
    seat(tried.emplace_back(pod), node, Change::arrives);
    return true;
  };
  // One may have affinity to another.
  for (bool again = true; again;) again = std::erase_if(left, sits_down) > 0;
  for (const PodId pod : tried) seat(pod, node, Change::leaves);
  return left.empty();
}

// Each search goes on from the last one's node, so that full nodes are not asked again and again.
NodeId Rehearsal::find_place(std::span<const PodId> party, NodeSet& removed, std::span<const NodeId> spares) {
  for (std::size_t asked = 0; asked < open_.size(); ++asked) {
    if (admits_together(party, open_[cursor_])) return open_[cursor_];
    if (++cursor_ == open_.size()) cursor_ = 0;
  }
  for (const NodeId spare : spares) {
    if (!removed.contains(spare) || !usable_.contains(spare) || lost_.contains(spare)) continue;
    set_present(spare, true);
    if (admits_together(party, spare)) {
      removed.erase(spare);
      cursor_ = open_.size();
      return open_.emplace_back(spare);
    }
    set_present(spare, false);
  }
  return kNoNode;
}

// Without the tied pods, in the order in which they are placed.
std::vector<PodId> Rehearsal::displaced_by(const Loss& loss, Rehearsed& result) {
  const auto set_apart = [&](PodsApart& group, PodId pod, std::string_view reason) {
    if (set_apart_.insert(pod).second && ++group.pods == 1)
      std::tie(group.example, group.reason) = std::pair(pod, reason);
  };
  std::vector<PodId> pods;
  for (const NodeId node : loss.nodes) {
    for (const PodId pod : returning_[node]) {
      if (const std::string_view tie = why_tied(pod, loss); !tie.empty()) {
        set_apart(result.findings.tied, pod, tie);
        ++result.stranded;
        continue;
      }
      if (const std::string_view unknown = traits_of(pod).unknown_because; !unknown.empty())
        set_apart(result.findings.unverified, pod, unknown);
      pods.push_back(pod);
    }
  }
  std::ranges::sort(pods, {}, [&](PodId pod) { return std::pair(traits_of(pod).rank, pod); });
  return pods;
}

// False when none does.
bool Rehearsal::seat_those_that_fit(std::vector<PodId>& waiting, NodeSet& removed,
                                    std::span<const NodeId> spares) {
  std::vector<PodId> left;
  KindId failed = kNone<KindId>;
  for (auto next = waiting.begin(); next != waiting.end();) {
    const Traits& traits = traits_of(*next);
    const auto is_stranger = [&](PodId pod) {
      return traits.shared_claims.empty() || traits_of(pod).rank != traits.rank;
    };
    const std::span<const PodId> party(next, std::find_if(next + 1, waiting.end(), is_stranger));
    next += std::ssize(party);
    const KindId kind = cluster_.pods().kind_of(party.front());
    const NodeId node = kind == failed ? kNoNode : find_place(party, removed, spares);
    if (node == kNoNode) {
      failed = kind;
      left.insert(left.end(), party.begin(), party.end());
      continue;
    }
    for (const PodId pod : party) {
      seat(pod, node, Change::arrives);
      seated_.emplace_back(pod, node);
    }
  }
  waiting.swap(left);
  return waiting.size() < left.size();
}

void Rehearsal::add_short_nodes(const std::vector<PodId>& stranded, NodeSet& nodes) {
  nodes |= lost_;
  KindId last = kNone<KindId>;
  for (const PodId pod : stranded) {
    const KindId kind = cluster_.pods().kind_of(pod);
    if (std::exchange(last, kind) == kind) continue;
    for (const NodeId node : (cluster_.allowed(pod) - nodes).members()) {
      if (layout_.keeps_rules(pod, kNoNode, node, Strictness::filters)) nodes.insert(node);
    }
  }
}

void Rehearsal::rehearse(const Loss& loss, NodeSet& removed, std::span<const NodeId> spares,
                         Rehearsed& result) {
  for (const NodeId node : loss.nodes) {
    lost_.insert(node);
    if (!removed.contains(node)) set_present(node, false);
  }
  std::vector<PodId> waiting = displaced_by(loss, result);
  seated_.clear();
  cursor_ = 0;
  // One pod may be what another's affinity or spread waits for.
  const auto is_ruled = [&](PodId pod) { return cluster_.rule_mask(cluster_.pods().kind_of(pod)) != 0; };
  for (bool again = true; again;)
    again = seat_those_that_fit(waiting, removed, spares) && std::ranges::any_of(waiting, is_ruled);

  SurvivalFindings& findings = result.findings;
  result.stranded += waiting.size();
  findings.short_losses += waiting.empty() ? 0 : 1;
  if (waiting.size() > (findings.worst ? findings.worst->pods : 0))
    findings.worst = shortfall_of(loss, waiting);
  if (!waiting.empty() && cluster_.options().survive != Survive::nothing)
    add_short_nodes(waiting, result.short_of_room);

  for (const auto& [pod, node] : seated_) seat(pod, node, Change::leaves);
  for (const NodeId node : loss.nodes) {
    lost_.erase(node);
    if (!removed.contains(node)) set_present(node, true);
  }
}

std::string_view Rehearsal::refusal(PodId pod, NodeId node) {
  std::string_view reason = cluster_.static_refusal(cluster_.pods().kind_of(pod), node);
  if (const std::size_t column = lacking_column(pod, node); reason.empty() && column < columns_)
    reason = problem_.sizes.shortage(column);
  if (reason.empty()) reason = layout_.refusal(pod, kNoNode, node, Strictness::filters, Room::ignored);
  if (!reason.empty()) return reason;
  return traits_of(pod).shared_claims.empty() ? "past the load line"
                                              : "unable to hold all pods of its ReadWriteOnce claim";
}

Shortfall Rehearsal::shortfall_of(const Loss& loss, const std::vector<PodId>& stranded) {
  const Node& first = cluster_.snapshot().nodes[loss.nodes.front()];
  const PodId example = stranded.front();
  Shortfall shortfall{.lost = loss.scope,
                      .name = loss.scope == Survive::zone
                                  ? std::string(first.zone(cluster_.options().network.zone_key))
                                  : first.name,
                      .pods = stranded.size(),
                      .example = example};
  for (const PodId pod : stranded) {
    shortfall.cpu += {size_of(pod)[kCpuColumn]};
    shortfall.memory += {size_of(pod)[kMemoryColumn]};
  }
  std::map<std::string_view, std::size_t> counts;
  NodeSet others = cluster_.nodes().all() - cluster_.schedulable();
  for (const NodeId node : open_) others.insert(node);
  for (const NodeId node : (others - lost_).members()) ++counts[refusal(example, node)];
  std::vector<RefusalCount> refusals;
  refusals.reserve(counts.size());
  for (const auto& [reason, nodes] : counts) refusals.push_back({std::string(reason), nodes});
  stable_sort_by(refusals, std::greater(), &RefusalCount::nodes);
  shortfall.reason = refusals.empty() ? "no other node remains" : describe(refusals);
  return shortfall;
}

}  // namespace plimsoll
