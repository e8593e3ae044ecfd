// A frame for policies that place pods one at a time, each on the node that scores best. It keeps the
// queue, the hard rules, plimsoll's own limits and --drain, so that such a policy is little more than a
// score. CONTRIBUTING.md has an example.
#pragma once

#include "policies/policy.h"
#include "search/placement.h"

namespace plimsoll {

struct Score {
  double points = 0;  // more is better
  // A pod that is refused everywhere takes the refused node with most points, unless
  // PlanOptions::may_refuse lets it wait.
  bool refused = false;
};

class Scorer {
 public:
  struct Traits {
    bool random_ties = false;  // else the first by name wins
    bool samples = false;      // as kube-scheduler, it stops looking once it has enough nodes to score
  };

  explicit Scorer(Traits traits) : traits_(traits) {}
  Scorer() : Scorer(Traits{}) {}
  virtual ~Scorer() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  // Gives each of `nodes`, which all admit the pod, its entry in `scores`. The pod is on no node.
  virtual void score(const Layout& layout, PodId pod, std::span<const NodeId> nodes,
                     std::span<Score> scores) = 0;
  // Told of every pod that runs at the start, and then of every change.
  virtual void follow(const Layout& /*layout*/, PodId /*pod*/, NodeId /*node*/, Change /*change*/) {}

 private:
  Traits traits_;
};

enum class Refusals : std::uint8_t { stand, overruled };

class OneByOne {
 public:
  // The problem and the scorer must outlive it.
  OneByOne(const Problem& problem, Scorer& scorer, Seed seed);

  // The pending pods that are still on no node: by priority, and then oldest first.
  [[nodiscard]] std::vector<PodId> queue() const;
  // Places each of them that it can.
  void place_pending(Refusals refusals);
  // Makes room for requests that grow, and places the pending pods that are left.
  void settle();
  // Settles, drains, and keeps room for gated pods.
  [[nodiscard]] Target finish();

  // For policies with steps of their own.
  [[nodiscard]] const Placement& placement() const { return placement_; }
  // The nodes that admit a pending pod, within plimsoll's own limits unless none does. Valid until the next
  // call on this object.
  [[nodiscard]] std::span<const NodeId> candidates(PodId pod);
  // Places each of these that it can, in this order.
  void place_all(std::vector<PodId> pods, Refusals refusals);
  void put(PodId pod, NodeId node);
  NodeId lift(PodId pod);
  // Whether a pod that was lifted off `from` may go to another node that its static rules allow.
  [[nodiscard]] bool may_move(PodId pod, NodeId from, NodeId to) {
    return admits({pod, from, &cluster_.nodes().all()}, to, Strictness::spread_limits);
  }
  // Moves every pod off the node, onto nodes of `among`, or else changes nothing and returns false.
  bool empty_node(NodeId node, const NodeSet& among, Strictness strictness = Strictness::spread_limits);

 private:
  struct Trip {
    PodId pod{};
    NodeId from = kNoNode;
    const NodeSet* among = nullptr;
    Strictness loosest = Strictness::filters;
  };

  [[nodiscard]] Random random_for(PodId pod) const;
  [[nodiscard]] bool admits(const Trip& trip, NodeId node, Strictness strictness);
  void find_candidates(const Trip& trip, Strictness strictness, Random& random);
  [[nodiscard]] std::size_t best_candidate(const Trip& trip, Random& random);
  [[nodiscard]] NodeId choose(const Trip& trip, Refusals refusals);
  bool move(PodId pod, const NodeSet& among, Strictness loosest);
  void make_room_to_grow();

  const Cluster& cluster_;
  Scorer& scorer_;
  Seed seed_;
  Refusals last_word_;
  Placement placement_;
  std::vector<NodeId> order_;  // in which nodes are looked at
  std::size_t enough_;
  std::vector<NodeId> candidates_;
  std::vector<Score> scores_;
};

// The whole policy, for a score that needs no state.
using ScoreOfNode = std::function<Score(const Layout& layout, PodId pod, NodeId node)>;
[[nodiscard]] Target place_one_by_one(const Problem& problem, const SearchLimits& limits,
                                      const ScoreOfNode& score, Scorer::Traits traits = {});

}  // namespace plimsoll
