#include "policies/one_by_one.h"

#include <algorithm>

#include "model/ordering.h"
#include "search/pending.h"
#include "search/relief.h"

namespace plimsoll {
namespace {

// kube-scheduler's default for percentageOfNodesToScore.
std::size_t enough_to_score(std::size_t nodes) {
  constexpr std::size_t kFewest = 100;
  const std::size_t percent = 50 - std::min<std::size_t>(nodes / 125, 45);
  return std::max(kFewest, nodes * percent / 100);
}

std::vector<NodeId> order_of_nodes(const Cluster& cluster, bool samples) {
  std::vector<NodeId> order = cluster.nodes().all().members();
  if (samples) {
    // Names tend to follow zones and pools, and a sample should see them all.
    Random(Seed{}).shuffle(order);
    return order;
  }
  const auto name = [&](NodeId node) -> const std::string& { return cluster.snapshot().nodes[node].name; };
  if (!std::ranges::is_sorted(order, {}, name)) std::ranges::sort(order, {}, name);
  return order;
}

class StatelessScorer final : public Scorer {
 public:
  StatelessScorer(const ScoreOfNode& score, Traits traits) : Scorer(traits), score_(score) {}

  void score(const Layout& layout, PodId pod, std::span<const NodeId> nodes,
             std::span<Score> scores) override {
    std::ranges::transform(nodes, scores.begin(), [&](NodeId node) { return score_(layout, pod, node); });
  }

 private:
  const ScoreOfNode& score_;
};

}  // namespace

OneByOne::OneByOne(const Problem& problem, Scorer& scorer, Seed seed)
    : cluster_(problem.cluster),
      scorer_(scorer),
      seed_(seed),
      last_word_(cluster_.options().may_refuse ? Refusals::stand : Refusals::overruled),
      placement_(problem),
      order_(order_of_nodes(cluster_, scorer.traits().samples)),
      enough_(scorer.traits().samples ? enough_to_score(order_.size()) : SIZE_MAX) {
  for (const PodId pod : cluster_.pods().ids()) {
    if (placement_.node_of(pod) != kNoNode)
      scorer_.follow(placement_.layout(), pod, placement_.node_of(pod), Change::arrives);
  }
}

void OneByOne::put(PodId pod, NodeId node) {
  placement_.put(pod, node);
  scorer_.follow(placement_.layout(), pod, node, Change::arrives);
}

NodeId OneByOne::lift(PodId pod) {
  const NodeId node = placement_.lift(pod);
  scorer_.follow(placement_.layout(), pod, node, Change::leaves);
  return node;
}

// Every batch of the live loop has the same seed, so the pod's name goes in too (by FNV-1a).
Random OneByOne::random_for(PodId pod) const {
  std::uint64_t hash = Random(seed_).next();
  for (const std::string* text : {&cluster_.pods()[pod].space, &cluster_.pods()[pod].name}) {
    for (const char letter : *text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return Random(Seed{hash});
}

bool OneByOne::admits(const Trip& trip, NodeId node, Strictness strictness) {
  if (trip.from == kNoNode) return placement_.passes_rules(trip.pod, node, strictness);
  return node != trip.from && trip.among->contains(node) && cluster_.nominees(node).empty() &&
         !placement_.overcommitted(node) && placement_.admits(trip.pod, trip.from, node, strictness);
}

void OneByOne::find_candidates(const Trip& trip, Strictness strictness, Random& random) {
  candidates_.clear();
  const NodeSet& allowed = cluster_.allowed(trip.pod);
  const std::size_t count = order_.size();
  std::size_t next = enough_ < count ? random.below(count) : 0;
  for (std::size_t seen = 0; seen < count && candidates_.size() < enough_; ++seen) {
    const NodeId node = order_[next];
    next = next + 1 == count ? 0 : next + 1;
    if (allowed.contains(node) && admits(trip, node, strictness)) candidates_.push_back(node);
  }
  if (trip.from != kNoNode || strictness == Strictness::spread_limits || candidates_.empty()) return;
  // A limit that no node can keep is no reason to give up the others.
  const auto overstep = [&](NodeId node) { return placement_.layout().overstep(trip.pod, node); };
  const std::int64_t least = overstep(std::ranges::min(candidates_, {}, overstep));
  if (least > 0) std::erase_if(candidates_, [&](NodeId node) { return overstep(node) > least; });
}

std::span<const NodeId> OneByOne::candidates(PodId pod) {
  Random random = random_for(pod);
  for (const Strictness strictness : {Strictness::spread_limits, Strictness::promises, Strictness::filters}) {
    find_candidates({.pod = pod}, strictness, random);
    if (!candidates_.empty()) break;
  }
  return candidates_;
}

std::size_t OneByOne::best_candidate(const Trip& trip, Random& random) {
  scores_.assign(candidates_.size(), {});
  scorer_.score(placement_.layout(), trip.pod, candidates_, scores_);
  const bool heeds_lines = placement_.problem().heeds_lines;
  const auto rank = [&](std::size_t at) { return std::pair(!scores_[at].refused, scores_[at].points); };
  std::size_t best = 0;
  std::size_t ties = 0;
  for (std::size_t at = 0; at < candidates_.size(); ++at) {
    if (heeds_lines)
      scores_[at].refused |= !placement_.lines().stays_under(placement_.layout(), candidates_[at], trip.pod);
    if (rank(at) > rank(best)) {
      best = at;
      ties = 1;
    } else if (scorer_.traits().random_ties && rank(at) == rank(best) && random.below(++ties) == 0) {
      best = at;
    }
  }
  return best;
}

// plimsoll's own limits give way one by one, while no node within them is accepted.
NodeId OneByOne::choose(const Trip& trip, Refusals refusals) {
  Random random = random_for(trip.pod);
  NodeId best_refused = kNoNode;
  for (const Strictness strictness : {Strictness::spread_limits, Strictness::promises, Strictness::filters}) {
    if (strictness < trip.loosest) break;
    find_candidates(trip, strictness, random);
    if (candidates_.empty()) continue;
    const std::size_t best = best_candidate(trip, random);
    if (!scores_[best].refused) return candidates_[best];
    if (best_refused == kNoNode) best_refused = candidates_[best];
  }
  return refusals == Refusals::overruled ? best_refused : kNoNode;
}

std::vector<PodId> OneByOne::queue() const {
  std::vector<PodId> pods = waiting_pods(placement_);
  std::ranges::sort(pods, {}, [&](PodId pod) { return std::pair(cluster_.pods()[pod].created, pod); });
  return by_priority(cluster_.pods(), std::move(pods));
}

void OneByOne::place_all(std::vector<PodId> pods, Refusals refusals) {
  place_in_rounds(cluster_.pods(), std::move(pods), [&](PodId pod) {
    NodeId node = nominated_node(placement_, pod);
    if (node == kNoNode) node = choose({.pod = pod}, refusals);
    if (node != kNoNode) put(pod, node);
    return node != kNoNode;
  });
}

void OneByOne::place_pending(Refusals refusals) { place_all(queue(), refusals); }

bool OneByOne::move(PodId pod, const NodeSet& among, Strictness loosest) {
  const NodeId from = lift(pod);
  const NodeId to = choose({pod, from, &among, loosest}, last_word_);
  put(pod, to == kNoNode ? from : to);
  if (to == kNoNode || placement_.within_move_limit()) return to != kNoNode;
  lift(pod);
  put(pod, from);
  return false;
}

bool OneByOne::empty_node(NodeId node, const NodeSet& among, Strictness strictness) {
  const Layout& layout = placement_.layout();
  if (layout.movable_on(node).size() < layout.tenants(node)) return false;
  const std::vector<PodId> pods = largest_first(placement_, layout.movable_on(node));
  const auto stuck = std::ranges::find_if(pods, [&](PodId pod) { return !move(pod, among, strictness); });
  if (stuck == pods.end()) return true;
  for (const PodId pod : std::span(pods.begin(), stuck)) {
    lift(pod);
    put(pod, node);
  }
  return false;
}

// The pods that grow leave first, as under a VerticalPodAutoscaler, and then the smallest of the others.
void OneByOne::make_room_to_grow() {
  const Sizes& sizes = placement_.problem().sizes;
  const Layout& layout = placement_.layout();
  for (const NodeId node : nodes_resizing(placement_).members()) {
    const auto takes_what_is_short = [&](PodId pod, Row beyond) {
      return std::ranges::any_of(kMetrics, [&](Metric metric) {
        const std::size_t column = column_of(metric);
        return layout.room(node)[column] < 0 &&
               layout.size_on(pod, node)[column] > (beyond.empty() ? 0 : beyond[column]);
      });
    };
    const auto grows = [&](PodId pod) {
      return takes_what_is_short(pod, sizes.on(pod, node, Resizes::to_come));
    };
    if (!placement_.overcommitted(node)) continue;
    std::vector<PodId> pods = largest_first(placement_, layout.movable_on(node));
    std::ranges::reverse(pods);
    stable_sort_by(pods, std::greater(), grows);
    for (const PodId pod : pods) {
      if (takes_what_is_short(pod, {})) move(pod, cluster_.nodes().all(), Strictness::spread_limits);
    }
  }
}

void OneByOne::settle() {
  if (!placement_.problem().draining()) make_room_to_grow();
  place_pending(last_word_);
}

Target OneByOne::finish() {
  settle();
  for (const NodeId node : placement_.problem().drain)
    empty_node(node, cluster_.nodes().all(), Strictness::promises);
  place_all(waiting_reserves(placement_), last_word_);
  return placement_.target();
}

Target place_one_by_one(const Problem& problem, const SearchLimits& limits, const ScoreOfNode& score,
                        Scorer::Traits traits) {
  StatelessScorer scorer(score, traits);
  return OneByOne(problem, scorer, limits.seed).finish();
}

}  // namespace plimsoll
