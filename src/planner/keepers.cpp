#include "planner/keepers.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/ordering.h"
#include "model/survival_findings.h"
#include "search/elasticity_floor.h"
#include "search/refusals.h"

namespace plimsoll {
namespace {

struct Keeper {
  PodId pod = kNoPod;
  Hold hold;
};

class Keepers {
 public:
  explicit Keepers(Placement& after)
      : after_(after),
        cluster_(after.cluster()),
        roster_(cluster_.pods()),
        by_node_(cluster_.node_count()),
        remaining_(cluster_.nodes().none()) {
    for (const NodeId node : cluster_.node_ids()) {
      const std::string& fixture = after.problem().prices.stays_because(node);
      if (!fixture.empty() && after.layout().tenants(node) > 0)
        by_node_[node].push_back({.hold = {fixture, "none; plimsoll fills such a node before any other"}});
      // A drain may use any node.
      if (after.layout().tenants(node) > 0 || !fixture.empty() || after.problem().draining())
        remaining_.insert(node);
    }
    for (const PodId pod : roster_.ids()) {
      const NodeId node = after.node_of(pod);
      if (node != kNoNode && !cluster_.is_free(pod) && !roster_.belongs_to_node(pod))
        add(node, {pod, cluster_.holds().why(pod)});
    }
    for (const NodeId node : cluster_.node_ids()) {
      if (by_node_[node].empty()) find_stranded_pod(node);
    }
  }

  [[nodiscard]] const std::vector<Keeper>& of(NodeId node) const { return by_node_[node]; }

  [[nodiscard]] std::string text(const Keeper& keeper) const {
    const std::string& cause = keeper.hold.cause;
    if (keeper.pod == kNoPod || cause.starts_with(roster_[keeper.pod].key() + " ")) return cause;
    return roster_[keeper.pod].key() + ": " + cause;
  }

  // For a node that no pod or rule holds.
  [[nodiscard]] std::string need_for(NodeId node) const {
    const std::vector<PodId>& pods = after_.layout().movable_on(node);
    if (std::ranges::all_of(pods, [&](PodId pod) { return roster_.is_reserve(pod); })) {
      return "it is room for gated pods, or for replicas that return at the peak";
    }
    const PlanOptions& options = cluster_.options();
    if (after_.problem().draining() && std::ranges::count(options.drain, node) == 0)
      return "--drain does not name it";
    if (options.max_moves && after_.moves() + pods.size() > *options.max_moves)
      return "emptying it would pass --max-moves";
    if (!after_.problem().heeds_lines && !after_.problem().draining())
      return fmt::format("policy {} does not empty it", options.policy);
    if (options.goal == Goal::balance && !after_.problem().draining())
      return "--goal balance empties no node";
    if (options.goal == Goal::traffic && !after_.problem().draining())
      return "--goal traffic does not try to empty it";
    if (usable_share(options) < 1)
      return "no way was found to fit its pods on the other nodes within --elasticity";
    if (options.goal == Goal::energy && !after_.problem().draining())
      return "no way was found to run its pods on the other nodes for less power";
    if (after_.traffic().active() && !after_.problem().draining())
      return "no way was found to fit its pods on the other nodes, for less in traffic than it costs";
    return after_.lines().active() && after_.problem().heeds_lines
               ? "no way was found to fit its pods under the other nodes' load lines"
               : "no way was found to fit its pods on the other nodes";
  }

 private:
  void add(NodeId node, Keeper keeper) {
    const auto same = [&](const Keeper& other) { return other.hold.cause == keeper.hold.cause; };
    if (std::ranges::none_of(by_node_[node], same)) by_node_[node].push_back(std::move(keeper));
  }

  // A pod that the rules keep off every other remaining node, however much room those had.
  void find_stranded_pod(NodeId node) {
    const Strictness strictness =
        after_.problem().draining() ? Strictness::promises : Strictness::spread_limits;
    for (const PodId pod : after_.layout().movable_on(node)) {
      if (roster_.is_reserve(pod)) continue;
      const NodeSet& allowed = cluster_.allowed(pod);
      const auto [entry, added] = options_.try_emplace(&allowed);
      if (added) entry->second = (allowed & remaining_).members();
      if (std::ranges::any_of(entry->second, [&](NodeId other) {
            return other != node && after_.keeps_rules({pod, node, other}, strictness);
          }))
        continue;

      const Workload& workload = cluster_.snapshot().workloads[roster_[pod].workload];
      const std::vector<RefusalCount> refusals =
          survey(after_, pod, remaining_, strictness, Room::ignored).refusals;
      const std::string why = refusals.empty() ? "none remains" : describe(refusals);
      return add(node, {pod,
                        {fmt::format("{} fits no other node: {}", workload.key(), why),
                         "relax its placement rules, or pass --no-keep-spread if spread is the cause"}});
    }
  }

  Placement& after_;
  const Cluster& cluster_;
  const Roster& roster_;
  IdVector<NodeId, std::vector<Keeper>> by_node_;
  NodeSet remaining_;
  std::map<const NodeSet*, std::vector<NodeId>> options_;
};

}  // namespace

void explain_kept_nodes(Placement& after, Assessment& assessment) {
  const Cluster& cluster = after.cluster();
  const Keepers keepers(after);
  std::map<std::string, Blocker> blockers;
  for (const NodeId node : cluster.node_ids()) {
    std::vector<std::string>& reasons = assessment.nodes[node].kept_because;
    if (const auto& survival = assessment.survival;
        survival && std::ranges::binary_search(survival->kept, node)) {
      reasons.push_back(fmt::format("it is room for the loss of a {}, as --survive asks",
                                    survival->loss == Survive::zone ? "zone" : "node"));
      continue;
    }
    if (after.layout().tenants(node) == 0) {
      if (const std::string& fixture = after.problem().prices.stays_because(node); !fixture.empty())
        reasons.push_back(fixture);
      continue;
    }
    for (const Keeper& keeper : keepers.of(node)) reasons.push_back(keepers.text(keeper));
    if (reasons.empty()) reasons.push_back(keepers.need_for(node));

    const bool blocked = after.problem().draining() ? std::ranges::count(cluster.options().drain, node) > 0
                                                    : !keepers.of(node).empty();
    if (!blocked) continue;
    assessment.plan.blocked.push_back({node, reasons.front()});
    for (const Keeper& keeper : keepers.of(node)) {
      Blocker& blocker =
          blockers.try_emplace(keeper.hold.cause, Blocker{keeper.hold.cause, std::string(keeper.hold.remedy)})
              .first->second;
      ++blocker.nodes;
      if (keepers.of(node).size() == 1) ++blocker.nodes_alone;
    }
  }
  for (auto& [cause, blocker] : blockers) assessment.blockers.push_back(std::move(blocker));
  stable_sort_by(assessment.blockers, std::greater(),
                 [](const Blocker& blocker) { return std::pair(blocker.nodes, blocker.nodes_alone); });
}

}  // namespace plimsoll
