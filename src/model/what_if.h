// Changes to suppose before planning, and what they came to.
#pragma once

#include "model/manifests.h"
#include "model/shared_claims.h"

namespace plimsoll {

// Kubernetes supports no more in a whole cluster.
inline constexpr std::size_t kMostAddedNodes = 5'000;
inline constexpr std::size_t kMostAddedPods = 150'000;  // and as many claims

struct NewNodes {
  std::size_t count = 0;
  NodeId like = kNoNode;
  // The rest override what that node has.
  Resources allocatable;
  std::string zone;  // empty: each goes to the zone with the fewest nodes
  Labels labels;
  std::vector<Taint> taints;
  std::optional<std::int32_t> volumes;  // that each CSI driver can attach
};

struct WhatIf {
  std::vector<NodeId> lost_nodes;
  std::vector<std::string> lost_zones;
  std::vector<NewNodes> new_nodes;
  Manifests manifests;
};

enum class PodOrigin : std::uint8_t { cluster, lost_node, manifest, new_node };

// Ids refer to the changed snapshot.
struct WhatIfFindings {
  std::vector<std::string> lost_zones;
  std::vector<std::string> lost_nodes;     // with those of the zones
  std::size_t gone_with_nodes = 0;         // DaemonSet, static and terminating pods
  std::vector<std::string> gone_for_good;  // pods without a controller
  std::vector<NodeId> added_nodes;
  std::vector<std::string> added_workloads;  // "Deployment shop/web"
  std::vector<std::string> replaced_workloads;
  IdVector<PodId, PodOrigin> origins;
  std::vector<SharedClaim> shared_claims;
  std::set<std::string> notes;  // what had to be assumed
};

}  // namespace plimsoll
