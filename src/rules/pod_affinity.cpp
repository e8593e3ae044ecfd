// Required pod affinity. A pod needs, in each of its terms' domains, a partner that matches all the terms.
// kube-scheduler checks that only on arrival; the partner rule also stops the last partner from leaving.
#include <algorithm>

#include "rules/cluster.h"

namespace plimsoll {
namespace {

// The pods that state one list of terms, and the pods that satisfy it.
struct Bond {
  std::vector<const Topology*> topologies;
  std::vector<KindId> dependents;
  std::vector<KindId> partners;

  [[nodiscard]] bool is_partner(KindId kind) const { return std::ranges::binary_search(partners, kind); }
};

std::vector<Bond> find_bonds(Cluster& cluster) {
  std::map<std::vector<TermIdentity>, std::vector<KindId>> dependents_by_terms;
  for (const KindId kind : cluster.kinds().ids()) {
    const Pod& pod = *cluster.kinds()[kind].sample;
    if (pod.spec->affinity.empty() || cluster.kinds()[kind].reserve) continue;
    std::vector<TermIdentity> terms;
    terms.reserve(pod.spec->affinity.size());
    for (const PodTerm& term : pod.spec->affinity) {
      // After a loss, a pod is tried by the rules that are known.
      if (cluster.occasion() == Occasion::plan || !cluster.kind_index().cannot_resolve(term))
        terms.push_back(identity_of(pod, term));
    }
    if (!terms.empty()) dependents_by_terms[terms].push_back(kind);
  }

  std::vector<Bond> bonds;
  for (const auto& [terms, dependents] : dependents_by_terms) {
    Bond& bond = bonds.emplace_back(Bond{.dependents = dependents});
    for (const auto& [space, term] : terms) {
      const std::vector<KindId> chosen = cluster.kind_index().select(space, term);
      if (bond.topologies.empty()) bond.partners = chosen;
      std::erase_if(bond.partners, [&](KindId kind) {
        return cluster.kinds()[kind].reserve || !std::ranges::binary_search(chosen, kind);
      });
      bond.topologies.push_back(&cluster.nodes().by_label(term.topology_key));
    }
  }
  return bonds;
}

struct Need {
  TallyId partners;
  bool matches_itself;
};

class PodAffinity final : public CensusRule<PodAffinity, Need> {
 public:
  explicit PodAffinity(std::size_t kinds)
      : CensusRule({.refusal = "without a pod that its affinity requires"}, kinds) {}

  [[nodiscard]] std::int32_t excess(const Arrival& arrival) const override {
    bool accompanied = true;
    bool first_of_group = true;
    for (const Need& need : checks(arrival.kind)) {
      if (census().domain(need.partners, arrival.to) == kNoDomain) return 1;
      accompanied &= census().count(need.partners, arrival.to) > 0;
      first_of_group &= need.matches_itself && census().empty(need.partners);
    }
    return accompanied || first_of_group ? 0 : 1;
  }
};

struct Duty {
  TallyId partners;
  TallyId outside_dependents;  // not partners themselves
  TallyId inside_dependents;
};

class PartnerStays final : public CensusRule<PartnerStays, Duty> {
 public:
  explicit PartnerStays(std::size_t kinds)
      : CensusRule({.refusal = "too far from a pod whose affinity needs it", .counts_nominees = false},
                   kinds) {}

  [[nodiscard]] std::int32_t excess(const Arrival& arrival) const override {
    if (arrival.from == kNoNode) return 0;
    for (const Duty& duty : checks(arrival.kind)) {
      if (census().domain(duty.partners, arrival.from) == census().domain(duty.partners, arrival.to))
        continue;
      const std::int32_t left = census().count(duty.partners, arrival.from);
      if (left == 0 && census().count(duty.outside_dependents, arrival.from) > 0) return 1;
      if (left == 1 && census().count(duty.inside_dependents, arrival.from) > 0) return 1;
    }
    return 0;
  }
};

}  // namespace

std::unique_ptr<Rule> pod_affinity_rule(Cluster& cluster) {
  auto rule = std::make_unique<PodAffinity>(cluster.kinds().size());
  for (const Bond& bond : find_bonds(cluster)) {
    for (const Topology* topology : bond.topologies) {
      const TallyId partners = rule->census().add_tally(*topology, bond.partners);
      for (const KindId kind : bond.dependents) rule->add_check(kind, {partners, bond.is_partner(kind)});
    }
  }
  return rule;
}

std::unique_ptr<Rule> partner_rule(Cluster& cluster) {
  auto rule = std::make_unique<PartnerStays>(cluster.kinds().size());
  Census& census = rule->census();
  for (const Bond& bond : find_bonds(cluster)) {
    for (const Topology* topology : bond.topologies) {
      const Duty duty{census.add_tally(*topology, bond.partners), census.add_tally(*topology, {}),
                      census.add_tally(*topology, {})};
      for (const KindId kind : bond.dependents) {
        census.add_member(bond.is_partner(kind) ? duty.inside_dependents : duty.outside_dependents, kind);
      }
      for (const KindId kind : bond.partners) rule->add_check(kind, duty);
    }
  }
  return rule;
}

}  // namespace plimsoll
