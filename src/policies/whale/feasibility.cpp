#include "policies/whale/feasibility.h"

#include <algorithm>
#include <map>

#include "model/ordering.h"

namespace plimsoll::whale {
namespace {

constexpr std::size_t kNowhere = Found::kNothing;
// Rules can refuse nearly every node to every pod, as when each must join its own partner. So one repair
// stops scanning for such pods after this many refusals, and they wait until the best whale is placed.
constexpr std::size_t kRefusalsForEachPod = 4;
constexpr std::size_t kFewestRefusals = 2048;

std::uint32_t mask_of_filters(const Cluster& cluster) {
  std::uint32_t mask = 0;
  for (std::size_t rule = 0; rule < cluster.rules().size(); ++rule) {
    if (cluster.rules()[rule]->traits().level == Strictness::filters) mask |= 1U << rule;
  }
  return mask;
}

}  // namespace

std::vector<NodeId> ring_of(const Cluster& cluster) {
  std::vector<NodeId> ring = cluster.schedulable().members();
  std::ranges::sort(ring, {},
                    [&](NodeId node) -> const std::string& { return cluster.snapshot().nodes[node].name; });
  std::map<DomainId, std::size_t> turns;
  stable_sort_by(ring, std::less(), [&](NodeId node) { return turns[cluster.nodes().by_zone()[node]]++; });
  return ring;
}

Feasibility::Feasibility(const Layout& layout, std::span<const NodeId> ring, std::span<const PodId> pods)
    : ring_(ring.begin(), ring.end()), open_(ring.size()) {
  take_stock(layout);
  enlist(layout, pods);
  if (std::ranges::any_of(requests_, &Request::has_rules)) rules_.emplace(layout);
  std::map<KindId, bool> hopeless;
  std::erase_if(requests_, [&](const Request& request) {
    const auto [known, added] = hopeless.try_emplace(request.kind);
    if (added) known->second = next_feasible(request, 0) == kNowhere;
    return known->second;
  });
  scanning_ = kNone<KindId>;
  find_least_needs();
  for (const NodeId place : open_.members()) {
    if (!has_room(least_, index(place))) open_.erase(place);
  }
  first_open_ = open_;
}

void Feasibility::take_stock(const Layout& layout) {
  const std::size_t stride = padded_for_scan(ring_.size());
  room_.resize(layout.sizes().columns() * stride);
  for (std::size_t place = 0; place < ring_.size(); ++place) {
    const NodeId node = ring_[place];
    open_.insert(id_at<NodeId>(place));
    for (std::size_t column = 0; column < layout.sizes().columns(); ++column) {
      std::int64_t room = layout.room(node)[column];
      for (const PodId nominee : layout.cluster().nominees(node)) {
        if (layout.node_of(nominee) == kNoNode) room -= layout.size_on(nominee, node)[column];
      }
      room_[column * stride + place] = static_cast<float>(room);
    }
  }
  first_room_ = room_;
}

void Feasibility::enlist(const Layout& layout, std::span<const PodId> pods) {
  const Cluster& cluster = layout.cluster();
  const std::uint32_t filters = mask_of_filters(cluster);
  std::map<const NodeSet*, std::uint32_t> known_reaches;
  for (const PodId pod : pods) {
    const NodeSet& allowed = cluster.allowed(pod);
    const auto [reach, added] = known_reaches.try_emplace(&allowed, reaches_.size());
    if (added) {
      Places& places = reaches_.emplace_back(ring_.size());
      for (std::size_t place = 0; place < ring_.size(); ++place) {
        if (allowed.contains(ring_[place])) places.insert(id_at<NodeId>(place));
      }
    }
    const std::size_t first_need = needs_.size();
    const Row size = layout.size_on(pod, kNoNode);
    for (std::size_t column = 0; column < size.size(); ++column) {
      if (size[column] > 0)
        needs_.push_back({column * padded_for_scan(ring_.size()), static_cast<float>(size[column])});
    }
    const KindId kind = cluster.pods().kind_of(pod);
    requests_.push_back({.pod = pod,
                         .kind = kind,
                         .has_rules = (cluster.rule_mask(kind) & filters) != 0,
                         .reach = reach->second,
                         .first_need = static_cast<std::uint32_t>(first_need),
                         .needs = static_cast<std::uint32_t>(needs_.size() - first_need)});
  }
}

void Feasibility::find_least_needs() {
  if (requests_.empty()) return;
  std::ranges::copy(needs_of(requests_.front()), std::back_inserter(least_));
  for (const Request& request : requests_) {
    const std::span<const Need> needs = needs_of(request);
    for (Need& least : least_) {
      const auto same = std::ranges::find(needs, least.offset, &Need::offset);
      least.amount = same == needs.end() ? 0 : std::min(least.amount, same->amount);
    }
  }
  std::erase_if(least_, [](const Need& least) { return least.amount == 0; });
}

std::vector<PodId> Feasibility::pods() const {
  std::vector<PodId> pods(requests_.size());
  std::ranges::transform(requests_, pods.begin(), &Request::pod);
  return pods;
}

inline bool Feasibility::has_room(std::span<const Need> needs, std::size_t place) const {
  bool fits = true;
  for (const Need& need : needs) fits &= need.amount <= room_[need.offset + place];
  return fits;
}

inline bool Feasibility::keeps_rules(const Request& request, std::size_t place) {
  return !request.has_rules || rules_->keeps_rules(request.pod, kNoNode, ring_[place], Strictness::filters);
}

// Once round the ring, over the nodes that the rules have not refused yet.
std::size_t Feasibility::scan(const Request& request, std::size_t start) {
  if (request.has_rules && patience_ == 0) return kNowhere;
  const Places& among = request.has_rules ? unrefused_ : reaches_[request.reach];
  for (std::size_t from : {start, std::size_t{0}}) {
    while (const Found found = next_better_fit(columns_, among.words(), open_.words(), from, kInfinity)) {
      if (keeps_rules(request, found.position)) return found.position;
      if (--patience_ == 0) return kNowhere;
      unrefused_.erase(id_at<NodeId>(found.position));
      from = found.position;
    }
  }
  return kNowhere;
}

// A node that the rules refused to one replica is passed over for the next, or keeping replicas apart would
// take time in the square of their number. Topology spread may relent, so that is never the last word.
std::size_t Feasibility::next_feasible(const Request& request, std::size_t start) {
  if (std::exchange(scanning_, request.kind) != request.kind) {
    columns_.clear();
    for (const Need& need : needs_of(request))
      columns_.push_back({room_.data() + need.offset, need.amount, 0});
  } else if (const std::size_t place = scan(request, start); place != kNowhere || !request.has_rules) {
    return place;
  }
  if (request.has_rules) unrefused_ = reaches_[request.reach];
  return scan(request, start);
}

inline void Feasibility::take(const Request& request, std::size_t place) {
  for (const Need& need : needs_of(request)) room_[need.offset + place] -= need.amount;
  if (!has_room(least_, place)) open_.erase(id_at<NodeId>(place));
  if (request.has_rules) rules_->put(request.pod, ring_[place]);
}

void Feasibility::undo(std::span<const Entry> vms) {
  // Copying all the room back is quicker than looking for what changed, unless the pods are few.
  const bool is_sparse = vms.size() * kScanBlock < room_.size();
  if (!is_sparse) std::ranges::copy(first_room_, room_.begin());
  for (std::size_t at = 0; at < vms.size() && (is_sparse || rules_); ++at) {
    if (vms[at] == kWaits) continue;
    if (requests_[at].has_rules) rules_->lift(requests_[at].pod);
    if (!is_sparse) continue;
    const std::size_t place = index(vms[at] - 1);
    for (const Need& need : needs_of(requests_[at]))
      room_[need.offset + place] = first_room_[need.offset + place];
  }
  open_ = first_open_;
  scanning_ = kNone<KindId>;
}

void Feasibility::operator()(std::span<Entry> vms) {
  patience_ = std::max(kFewestRefusals, kRefusalsForEachPod * vms.size());
  KindId refused = kNone<KindId>;
  for (std::size_t at = 0; at < vms.size(); ++at) {
    const Request& request = requests_[at];
    std::size_t place = index(vms[at] - 1);
    const bool fits = has_room(needs_of(request), place) &&
                      reaches_[request.reach].contains(id_at<NodeId>(place)) && keeps_rules(request, place);
    if (!fits) place = request.kind == refused ? kNowhere : next_feasible(request, place);
    if (place == kNowhere) {
      refused = request.kind;
      vms[at] = kWaits;
    } else {
      take(request, place);
      vms[at] = static_cast<Entry>(place + 1);
    }
  }
  undo(vms);
}

}  // namespace plimsoll::whale
