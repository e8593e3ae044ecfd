#include "rules/cluster.h"

#include <algorithm>
#include <array>

#include "rules/rule_table.h"

namespace plimsoll {
namespace {

// Looks a set up by what it is computed from. The key is copied only when it is new.
template <class Memo, class Key, class Compute>
const NodeSet* remembered(Memo& memo, const Key& key, NodeSetStore& store, Compute compute) {
  const auto found = memo.find(key);
  return found != memo.end() ? found->second : memo.emplace(key, store.intern(compute())).first->second;
}

template <class Key>
using SetsBy = std::map<Key, const NodeSet*, std::less<>>;

}  // namespace

Cluster::Cluster(const Snapshot& snapshot, const PlanOptions& options,
                 const std::vector<ExpectedReplicas>& expected, Occasion occasion)
    : snapshot_(snapshot),
      options_(options),
      occasion_(occasion),
      roster_(snapshot, expected),
      nodes_(snapshot.nodes, options.network.zone_key),
      kind_index_(snapshot, roster_),
      mounts_(snapshot.storage, roster_),
      holds_(snapshot, roster_, mounts_, kind_index_, options),
      schedulable_(nodes_.none()),
      nominees_(snapshot.nodes.size()) {
  for (const NodeId node : node_ids()) {
    if (snapshot.nodes[node].ready && !snapshot.nodes[node].cordoned) schedulable_.insert(node);
  }
  for (const NodeId node : options.drain) schedulable_.erase(node);
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    const NodeId promised = pod.pending() ? nodes_.named(pod.nominated_node_name) : kNoNode;
    if (promised != kNoNode) nominees_[promised].push_back(id);
  }
  compile_reach();
  compile_rules();
}

void Cluster::compile_reach() {
  SetsBy<std::vector<Toleration>> tolerated;
  SetsBy<std::tuple<Labels, std::optional<NodeSelector>>> wanted;
  SetsBy<std::tuple<Labels, std::optional<NodeSelector>>> by_volume;
  SetsBy<std::array<const NodeSet*, 3>> allowed;
  const NodeSet* everywhere = node_sets_.intern(nodes_.all());

  for (const Volume& volume : snapshot_.storage.volumes) {
    volume_reach_.push_back(remembered(by_volume, std::tie(volume.labels, volume.node_affinity), node_sets_,
                                       [&] { return nodes_reaching(volume, nodes_); }));
  }

  const auto volume_nodes = [&](KindId kind) {
    if (mounts_.of(kind).empty()) return everywhere;
    NodeSet nodes = nodes_.all();
    for (const Mount& mount : mounts_.of(kind)) {
      // A lost pod's ephemeral volumes are made anew.
      if (occasion_ == Occasion::loss && std::ranges::count(kinds()[kind].sample->ephemeral_claims,
                                                            mount.claim->name, &EphemeralClaim::name) > 0)
        continue;
      if (mount.volume != nullptr) {
        nodes &= reaching(*mount.volume);
      } else if (!mount.claim->bound && !mount.claim->selected_node.empty()) {
        nodes &= nodes_.matching(
            NodeTerm{.fields = {{"metadata.name", Operator::in, {mount.claim->selected_node}}}});
      }
    }
    return node_sets_.intern(std::move(nodes));
  };

  reach_.resize(kinds().size());
  for (const KindId kind : kinds().ids()) {
    const auto arrives = [&](PodId pod) {
      return is_free(pod) || (occasion_ == Occasion::loss && !roster_.belongs_to_node(pod));
    };
    if (std::ranges::none_of(kinds()[kind].pods, arrives)) continue;
    const PodSpec& spec = kinds()[kind].spec();
    Reach& reach = reach_[kind];
    reach.tolerated = remembered(tolerated, spec.tolerations, node_sets_,
                                 [&] { return nodes_.tolerated_by(spec.tolerations); });
    reach.wanted = remembered(wanted, std::tie(spec.node_selector, spec.node_affinity), node_sets_,
                              [&] { return nodes_.wanted_by(spec); });
    reach.volumes = volume_nodes(kind);
    reach.allowed =
        remembered(allowed, std::array{reach.tolerated, reach.wanted, reach.volumes}, node_sets_,
                   [&] { return schedulable_ & *reach.tolerated & *reach.wanted & *reach.volumes; });
  }
}

void Cluster::compile_rules() {
  rule_masks_.resize(kinds().size());
  for (const auto factory : rule_factories()) {
    std::unique_ptr<Rule> rule = factory(*this);
    if (rule->traits().level == Strictness::spread_limits && !options_.keep_spread) continue;
    bool needed = false;
    for (const KindId kind : kinds().ids()) {
      if (!rule->concerns(kind)) continue;
      rule_masks_[kind] |= 1U << rules_.size();
      needed = true;
    }
    if (needed) rules_.push_back(std::move(rule));
  }
}

std::string_view Cluster::static_refusal(KindId kind, NodeId node) const {
  const Reach& reach = reach_[kind];
  if (reach.allowed->contains(node)) return {};
  if (!snapshot_.nodes[node].ready) return "not ready";
  if (snapshot_.nodes[node].cordoned) return "cordoned";
  if (!schedulable_.contains(node)) return "named by --drain";
  if (!reach.tolerated->contains(node)) return "with an untolerated taint";
  if (!reach.wanted->contains(node)) return "outside its node selector or affinity";
  return "out of reach of its volume";
}

}  // namespace plimsoll
