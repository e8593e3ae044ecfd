// plimsoll's own promises: a plan does not gather a workload on one node, in one zone, or on spot nodes.
// Each is a ceiling on the workload's replicas in a domain, which a move within the domain never breaks.
#include <algorithm>

#include "model/rounding.h"
#include "rules/cluster.h"

namespace plimsoll {
namespace {

struct Ceiling {
  TallyId tally;
  std::int32_t for_moves;
  std::int32_t for_new;  // allows for the pending replicas, which may not all be placed
};

class ReplicaLimit final : public CensusRule<ReplicaLimit, Ceiling> {
 public:
  ReplicaLimit(std::string_view refusal, Strictness level, std::size_t kinds)
      : CensusRule({.refusal = refusal, .level = level, .counts_nominees = false}, kinds) {}

  [[nodiscard]] std::int32_t excess(const Arrival& arrival) const override {
    const Ceiling& ceiling = checks(arrival.kind).front();
    const DomainId domain = census().domain(ceiling.tally, arrival.to);
    if (domain == kNoDomain) return 0;
    if (arrival.from != kNoNode && domain == census().domain(ceiling.tally, arrival.from)) return 0;
    return std::max(0, census().count(ceiling.tally, arrival.to) + 1 -
                           (arrival.is_new ? ceiling.for_new : ceiling.for_moves));
  }
};

// A workload's replicas, without those that are terminating.
struct Replicas {
  std::int32_t bound = 0;
  std::int32_t with_pending = 0;
  std::int32_t most_in_one_domain = 0;
  KindId pending_kind = kNone<KindId>;
};

Replicas count_replicas(const Cluster& cluster, const Workload& workload, const Topology& topology) {
  Replicas replicas;
  absl::InlinedVector<DomainId, 16> domains;
  for (const PodId id : workload.pods) {
    const Pod& pod = cluster.pods()[id];
    if (pod.terminating) continue;
    if (pod.node != kNoNode) {
      ++replicas.bound;
      if (topology[pod.node] != kNoDomain) domains.push_back(topology[pod.node]);
    } else if (pod.pending() && cluster.may_arrive(cluster.pods().kind_of(id))) {
      ++replicas.with_pending;
      replicas.pending_kind = cluster.pods().kind_of(id);
    }
  }
  replicas.with_pending += replicas.bound;
  std::ranges::sort(domains);
  std::int32_t run = 0;
  for (std::size_t position = 0; position < domains.size(); ++position) {
    run = position > 0 && domains[position] == domains[position - 1] ? run + 1 : 1;
    replicas.most_in_one_domain = std::max(replicas.most_in_one_domain, run);
  }
  return replicas;
}

// `ceiling(replicas, count)` gives the limit when the workload has `count` replicas.
template <class CeilingFor>
std::unique_ptr<Rule> limit_replicas(Cluster& cluster, std::string_view refusal, Strictness level,
                                     const Topology& topology, CeilingFor ceiling) {
  auto rule = std::make_unique<ReplicaLimit>(refusal, level, cluster.kinds().size());
  if (count_domains(topology, cluster.nodes().all()) == 0) return rule;
  for (const Workload& workload : cluster.snapshot().workloads) {
    if (workload.kind == "DaemonSet") continue;
    const Replicas replicas = count_replicas(cluster, workload, topology);
    const std::int32_t for_moves = std::max(replicas.most_in_one_domain, ceiling(replicas, replicas.bound));
    const bool stays = workload.stays_in_zones && &topology == &cluster.nodes().by_zone();
    if (!stays && std::cmp_greater_equal(for_moves, workload.pods.size())) continue;
    const Ceiling limit{rule->census().add_tally(topology, {}), stays ? 0 : for_moves,
                        std::max(for_moves, ceiling(replicas, replicas.with_pending))};
    for (const PodId pod : workload.pods) {
      const KindId kind = cluster.pods().kind_of(pod);
      if (cluster.kinds()[kind].reserve || rule->concerns(kind)) continue;
      rule->census().add_member(limit.tally, kind);
      rule->add_check(kind, limit);
    }
  }
  return rule;
}

}  // namespace

std::unique_ptr<Rule> on_demand_share_rule(Cluster& cluster) {
  return limit_replicas(
      cluster, "would lower its workload's share on on-demand nodes", Strictness::promises,
      cluster.nodes().spot(), [](const Replicas& replicas, std::int32_t count) {
        if (replicas.bound == 0) return count;
        return static_cast<std::int32_t>(std::int64_t{count} * replicas.most_in_one_domain / replicas.bound);
      });
}

std::unique_ptr<Rule> node_spread_limit_rule(Cluster& cluster) {
  return limit_replicas(cluster, "would hold over a third of its workload", Strictness::spread_limits,
                        cluster.nodes().by_node(),
                        [](const Replicas&, std::int32_t count) { return divide_up(count, 3); });
}

std::unique_ptr<Rule> zone_spread_limit_rule(Cluster& cluster) {
  std::map<const NodeSet*, std::int32_t> zones_in_reach;
  const auto ceiling = [&](const Replicas& replicas, std::int32_t count) {
    const std::int32_t half = std::max(count / 2, 1);
    if (count == replicas.bound) return half;
    // New replicas that can reach only one or two zones are spread as evenly as those allow.
    const NodeSet* allowed = cluster.reach(replicas.pending_kind).allowed;
    const auto [zones, added] = zones_in_reach.try_emplace(allowed);
    if (added) zones->second = static_cast<std::int32_t>(count_domains(cluster.nodes().by_zone(), *allowed));
    return std::max(half, divide_up(count, std::max(zones->second, 1)));
  };
  return limit_replicas(cluster, "would put over half of its workload in one zone", Strictness::spread_limits,
                        cluster.nodes().by_zone(), ceiling);
}

}  // namespace plimsoll
