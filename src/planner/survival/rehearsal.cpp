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
  Rehearsed result{{.loss = asked == Survive::nothing ? Survive::node : asked}};
  SurvivalFindings& findings = result.findings;
  const std::vector<Loss> losses = list_losses(findings.loss);
  findings.losses = losses.size();
  const Work to_confirm = kWorkToConfirm + kWorkToConfirmAPod * static_cast<Work>(cluster_.pods().size());
  work_ = 0;
  tied_.clear();
  open_nodes(removed);
  for (const NodeId node : removed.members()) set_present(node, false);
  for (const Loss& loss : losses) {
    if (asked == Survive::nothing && work_ > (findings.worst ? kWorkOnceShort : to_confirm)) break;
    rehearse(loss, removed, spares, result);
    ++findings.tried;
  }
  for (const NodeId node : removed.members()) set_present(node, true);
  findings.tied_pods = tied_.size();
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
  if (!traits_[kind].unknown_because.empty()) return traits_[kind].unknown_because;
  const Reach& reach = cluster_.reach(kind);
  // With no node left at all, it is nodes that are short.
  if (has_node_outside(*reach.allowed, loss) || !has_node_outside(cluster_.schedulable(), loss)) return {};
  const bool zone = loss.scope == Survive::zone;
  if (!has_node_outside(*reach.volumes, loss))
    return zone ? "its volume reaches no other zone" : "its volume reaches no other node";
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
  return layout_.keeps_rules(pod, kNoNode, node, Strictness::filters) &&
         lines_.stays_under(layout_, node, pod);
}

// Each search goes on from the last one's node, so that full nodes are not asked again and again.
NodeId Rehearsal::find_place(PodId pod, NodeSet& removed, std::span<const NodeId> spares) {
  for (std::size_t asked = 0; asked < open_.size(); ++asked) {
    if (admits(pod, open_[cursor_])) return open_[cursor_];
    if (++cursor_ == open_.size()) cursor_ = 0;
  }
  for (const NodeId spare : spares) {
    if (!removed.contains(spare) || !usable_.contains(spare) || lost_.contains(spare)) continue;
    set_present(spare, true);
    if (admits(pod, spare)) {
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
  std::vector<PodId> pods;
  for (const NodeId node : loss.nodes) {
    for (const PodId pod : returning_[node]) {
      const std::string_view tie = why_tied(pod, loss);
      if (tie.empty()) {
        pods.push_back(pod);
        continue;
      }
      if (tied_.empty())
        std::tie(result.findings.tied_example, result.findings.tied_reason) = std::pair(pod, tie);
      tied_.insert(pod);
      ++result.stranded;
    }
  }
  std::ranges::sort(pods, {},
                    [&](PodId pod) { return std::pair(traits_[cluster_.pods().kind_of(pod)].rank, pod); });
  return pods;
}

void Rehearsal::rehearse(const Loss& loss, NodeSet& removed, std::span<const NodeId> spares,
                         Rehearsed& result) {
  for (const NodeId node : loss.nodes) {
    lost_.insert(node);
    if (!removed.contains(node)) set_present(node, false);
  }
  std::vector<PodId> waiting = displaced_by(loss, result);
  std::vector<std::pair<PodId, NodeId>> seated;
  cursor_ = 0;
  // One pod may be what another's affinity or spread waits for.
  const auto is_ruled = [&](PodId pod) { return cluster_.rule_mask(cluster_.pods().kind_of(pod)) != 0; };
  for (bool again = true; again;) {
    KindId failed = kNone<KindId>;
    const std::size_t placed = std::erase_if(waiting, [&](PodId pod) {
      const KindId kind = cluster_.pods().kind_of(pod);
      const NodeId node = kind == failed ? kNoNode : find_place(pod, removed, spares);
      if (node == kNoNode) {
        failed = kind;
        return false;
      }
      seat(pod, node, Change::arrives);
      seated.emplace_back(pod, node);
      return true;
    });
    again = placed > 0 && std::ranges::any_of(waiting, is_ruled);
  }

  SurvivalFindings& findings = result.findings;
  result.stranded += waiting.size();
  findings.short_losses += waiting.empty() ? 0 : 1;
  if (waiting.size() > (findings.worst ? findings.worst->pods : 0))
    findings.worst = shortfall_of(loss, waiting);

  for (const auto& [pod, node] : seated) seat(pod, node, Change::leaves);
  for (const PodId pod : waiting) result.short_of_room.push_back(cluster_.allowed(pod).first());
  for (const NodeId node : loss.nodes) {
    lost_.erase(node);
    if (!removed.contains(node)) set_present(node, true);
  }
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
  for (const NodeId node : open_) {
    if (lost_.contains(node)) continue;
    std::string_view reason = cluster_.static_refusal(cluster_.pods().kind_of(example), node);
    if (const std::size_t column = lacking_column(example, node); reason.empty() && column < columns_)
      reason = problem_.sizes.shortage(column);
    if (reason.empty()) reason = layout_.refusal(example, kNoNode, node, Strictness::filters, Room::ignored);
    ++counts[reason.empty() ? "past the load line" : reason];
  }
  std::vector<RefusalCount> refusals;
  refusals.reserve(counts.size());
  for (const auto& [reason, nodes] : counts) refusals.push_back({std::string(reason), nodes});
  stable_sort_by(refusals, std::greater(), &RefusalCount::nodes);
  shortfall.reason = refusals.empty() ? "no other node remains" : describe(refusals);
  return shortfall;
}

}  // namespace plimsoll
