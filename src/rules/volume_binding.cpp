// A claim that waits for its first consumer needs a free volume that the node reaches, or a provisioner
// that can make one there. Placing its pod takes that volume, and ties the claim to the node.
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "rules/cluster.h"
#include "rules/selectors.h"

namespace plimsoll {
namespace {

struct Offer {
  const Volume* volume;
  const NodeSet* nodes;
};

struct Supply {
  std::vector<Offer> offers;  // smallest first
  NodeSet provisionable;
};

bool grants(const AccessModes& offered, const AccessModes& wanted) {
  return offered.write_once >= wanted.write_once && offered.write_once_pod >= wanted.write_once_pod &&
         offered.read_many >= wanted.read_many && offered.write_many >= wanted.write_many;
}

NodeSet provisionable_nodes(Cluster& cluster, const Mount& mount) {
  const NodeIndex& nodes = cluster.nodes();
  const Storage& storage = cluster.snapshot().storage;
  const StorageClass& storage_class = *mount.storage_class;
  if (storage_class.provisioner.empty()) return nodes.none();
  NodeSet allowed =
      storage_class.allowed_topologies ? nodes.matching(*storage_class.allowed_topologies) : nodes.all();
  if (std::ranges::count(storage.capacity_tracking_drivers, storage_class.provisioner) == 0) return allowed;
  NodeSet roomy = nodes.none();
  for (const StorageCapacity& capacity : storage.capacities) {
    if (capacity.storage_class == storage_class.name && capacity.topology &&
        capacity.largest_volume >= mount.claim->size) {
      roomy |= nodes.matching(*capacity.topology);
    }
  }
  return allowed & roomy;
}

class VolumeBinding final : public Rule {
 public:
  explicit VolumeBinding(Cluster& cluster)
      : Rule({.refusal = "without a volume for its unbound claim", .counts_nominees = false}) {
    for (const KindId kind : cluster.kinds().ids()) {
      if (cluster.kinds()[kind].reserve || !cluster.may_arrive(kind) ||
          !cluster.mounts().problem(kind).empty())
        continue;
      for (const Mount& mount : cluster.mounts().of(kind)) {
        if (mount.volume != nullptr) continue;
        unbound_[kind].push_back(mount.claim);
        if (!supplies_.contains(mount.claim)) supplies_[mount.claim] = supply_for(cluster, mount);
      }
    }
  }

  [[nodiscard]] std::unique_ptr<Rule> clone() const override {
    return std::make_unique<VolumeBinding>(*this);
  }
  [[nodiscard]] bool concerns(KindId kind) const override { return unbound_.contains(kind); }

  [[nodiscard]] std::int32_t excess(const Arrival& arrival) const override {
    std::vector<const Volume*> chosen;
    for (const Claim* claim : unbound_.at(arrival.kind)) {
      if (const auto tie = ties_.find(claim); tie != ties_.end()) {
        if (tie->second.node != arrival.to) return 1;
      } else if (const Volume* volume = choose(*claim, arrival.to, chosen)) {
        chosen.push_back(volume);
      } else if (!supplies_.at(claim).provisionable.contains(arrival.to)) {
        return 1;
      }
    }
    return 0;
  }

  void apply(KindId kind, NodeId node, Change change) override {
    for (const Claim* claim : unbound_.at(kind)) {
      const auto [entry, added] = ties_.try_emplace(claim, Tie{.node = node});
      Tie& tie = entry->second;
      if (added) {
        tie.volume = choose(*claim, node, {});
        taken_.insert(tie.volume);
      }
      tie.users += sign(change);
      if (tie.users == 0) {
        taken_.erase(tie.volume);
        ties_.erase(entry);
      }
    }
  }

  void complete(KindId kind, Action& action) const override {
    for (const Claim* claim : unbound_.at(kind)) {
      const Volume* volume = ties_.at(claim).volume;
      action.claims.push_back({claim->name, volume == nullptr ? "" : volume->name});
    }
  }

 private:
  struct Tie {
    NodeId node = kNoNode;
    const Volume* volume = nullptr;  // null when one is to be provisioned
    std::int32_t users = 0;
  };

  Supply supply_for(Cluster& cluster, const Mount& mount) {
    const Claim& claim = *mount.claim;
    Supply supply{.provisionable = provisionable_nodes(cluster, mount)};
    // A selected node means that provisioning has begun.
    if (!claim.selected_node.empty()) return supply;
    const std::string key = claim.space + "/" + claim.name;
    for (const Volume& volume : cluster.snapshot().storage.volumes) {
      if (volume.storage_class != claim.storage_class || volume.size < claim.size ||
          volume.block != claim.block || volume.attributes_class != claim.attributes_class ||
          volume.terminating)
        continue;
      const bool reserved = volume.claim == key;
      const bool free = volume.claim.empty() && volume.available && selects(claim.selector, volume.labels) &&
                        grants(volume.modes, claim.modes);
      if (!reserved && !free) continue;
      const auto [nodes, added] = reach_.try_emplace(&volume);
      if (added) {
        const NodeIndex& index = cluster.nodes();
        nodes->second = cluster.node_sets().intern(
            volume.node_affinity ? index.matching(*volume.node_affinity) : index.all());
      }
      if (reserved) supply.offers.clear();
      supply.offers.push_back({&volume, nodes->second});
      if (reserved) break;
    }
    std::ranges::sort(supply.offers, {},
                      [](const Offer& offer) { return std::tie(offer.volume->size, offer.volume->name); });
    return supply;
  }

  [[nodiscard]] const Volume* choose(const Claim& claim, NodeId node,
                                     const std::vector<const Volume*>& chosen) const {
    for (const Offer& offer : supplies_.at(&claim).offers) {
      if (offer.nodes->contains(node) && !taken_.contains(offer.volume) &&
          std::ranges::count(chosen, offer.volume) == 0) {
        return offer.volume;
      }
    }
    return nullptr;
  }

  absl::flat_hash_map<KindId, std::vector<const Claim*>> unbound_;
  absl::flat_hash_map<const Claim*, Supply> supplies_;
  absl::flat_hash_map<const Volume*, const NodeSet*> reach_;
  absl::flat_hash_map<const Claim*, Tie> ties_;
  absl::flat_hash_set<const Volume*> taken_;
};

}  // namespace

std::unique_ptr<Rule> volume_binding_rule(Cluster& cluster) {
  return std::make_unique<VolumeBinding>(cluster);
}

}  // namespace plimsoll
