#include "policies/whale/whale.h"

#include <algorithm>

#include "policies/one_by_one.h"
#include "policies/whale/feasibility.h"
#include "policies/whale/hunt.h"
#include "search/pending.h"

namespace plimsoll::whale {
namespace {

// For pods that are placed outside a search, as by --drain. It takes the paper's aims one pod at a time: an
// empty node in the hybrid, and else one that the plan uses already.
class Gatherer final : public Scorer {
 public:
  Gatherer(const Cluster& cluster, bool hybrid) : arrivals_(cluster.node_count()), hybrid_(hybrid) {}

  void score(const Layout& layout, PodId /*pod*/, std::span<const NodeId> nodes,
             std::span<Score> scores) override {
    std::ranges::transform(nodes, scores.begin(), [&](NodeId node) -> Score {
      if (hybrid_ && layout.tenants(node) == 0) return {2};
      return {arrivals_[node] > 0 ? 1.0 : 0.0};
    });
  }

  void follow(const Layout& layout, PodId pod, NodeId node, Change change) override {
    if (node != layout.origin(pod)) arrivals_[node] += sign(change);
  }

 private:
  IdVector<NodeId, std::int32_t> arrivals_;
  bool hybrid_;
};

class Batch {
 public:
  explicit Batch(OneByOne& frame)
      : frame_(frame),
        layout_(frame.placement().layout()),
        cluster_(layout_.cluster()),
        ring_(ring_of(cluster_)) {}

  // The hybrid's first pass.
  void give_each_empty_node_a_pod() {
    std::vector<NodeId> empty = ring_;
    std::erase_if(empty, [&](NodeId node) { return layout_.tenants(node) > 0; });
    // From the back, which is cheap to erase.
    std::ranges::sort(empty, std::greater(), [&](NodeId node) -> const std::string& {
      return cluster_.snapshot().nodes[node].name;
    });
    place_in_rounds(cluster_.pods(), queue(), [&](PodId pod) {
      const auto node =
          std::find_if(empty.rbegin(), empty.rend(), [&](NodeId one) { return admits(pod, one); });
      if (node == empty.rend()) return false;
      frame_.put(pod, *node);
      if (layout_.tenants(*node) > 0) empty.erase(std::next(node).base());
      return true;
    });
  }

  void search_and_place(Hunt hunt) {
    const std::vector<PodId> pods = queue();
    if (pods.empty() || ring_.empty()) return;
    Feasibility feasibility(layout_, ring_, pods);
    const std::vector<PodId> columns = feasibility.pods();
    hunt.sea = {.containers = columns.size(), .vms = static_cast<Entry>(ring_.size())};
    const Whale best = best_whale(hunt, std::move(feasibility));

    IdVector<PodId, std::size_t> wishes(cluster_.pods().size());
    for (std::size_t at = 0; at < columns.size(); ++at) {
      if (best.vms[at] != kWaits) wishes[columns[at]] = index(best.vms[at] - 1);
    }
    place_in_rounds(cluster_.pods(), pods, [&](PodId pod) {
      const NodeId node = nearest_to(wishes[pod], pod);
      if (node != kNoNode) frame_.put(pod, node);
      return node != kNoNode;
    });
  }

 private:
  // The pending queue: by priority, and then oldest first. A nominated pod has its node already, and the
  // frame keeps its room there.
  [[nodiscard]] std::vector<PodId> queue() const {
    const Roster& roster = cluster_.pods();
    std::vector<PodId> pods = frame_.queue();
    std::erase_if(
        pods, [&](PodId pod) { return cluster_.nodes().named(roster[pod].nominated_node_name) != kNoNode; });
    return pods;
  }

  [[nodiscard]] bool admits(PodId pod, NodeId node) { return frame_.may_move(pod, kNoNode, node); }

  // The feasibility repair once more, now in exact amounts and with plimsoll's own limits.
  [[nodiscard]] NodeId nearest_to(std::size_t wish, PodId pod) {
    const auto first_that = [&](const auto& accepts) {
      for (std::size_t step = 0; step < ring_.size(); ++step) {
        const NodeId node = ring_[(wish + step) % ring_.size()];
        if (accepts(node)) return node;
      }
      return kNoNode;
    };
    const NodeId within_limits = first_that([&](NodeId node) { return admits(pod, node); });
    if (within_limits != kNoNode) return within_limits;
    NodeSet last_resorts = cluster_.nodes().none();
    for (const NodeId node : frame_.candidates(pod)) last_resorts.insert(node);
    return first_that([&](NodeId node) { return last_resorts.contains(node); });
  }

  OneByOne& frame_;
  const Layout& layout_;
  const Cluster& cluster_;
  std::vector<NodeId> ring_;
};

Hunt hunt_for(const PlanOptions& options, const SearchLimits& limits) {
  // Every batch of the live loop has the same seed, which would send every lone pod to the same node.
  const Seed seed{Random(limits.seed).next() + limits.placed_before.value_or(0)};
  return {.leader = kProposed.in(options) > 0 ? Taste::spread : Taste::compact,
          .style = {.b = kSpiral.in(options), .printed = kPrinted.in(options) > 0},
          .whales = static_cast<std::size_t>(kWhales.in(options)),
          .iterations = static_cast<std::size_t>(kIterations.in(options)),
          .seed = seed,
          .time_spent = limits.time_spent};
}

}  // namespace

Target by_whales(const Problem& problem, const SearchLimits& limits) {
  const PlanOptions& options = problem.cluster.options();
  const bool hybrid = kHybrid.in(options) > 0;
  Gatherer gatherer(problem.cluster, hybrid);
  OneByOne frame(problem, gatherer, limits.seed);
  Batch batch(frame);
  if (hybrid) batch.give_each_empty_node_a_pod();
  batch.search_and_place(hunt_for(options, limits));
  return frame.finish();
}

}  // namespace plimsoll::whale
