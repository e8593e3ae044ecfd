// ReadWriteOnce claims that several pods use. kube-scheduler may place those pods apart, but they only run
// on one node.
#pragma once

#include "model/snapshot.h"

namespace plimsoll {

struct SharedClaim {
  std::string key;          // "shop/data"
  std::vector<PodId> pods;  // in id order, without terminating ones
};

[[nodiscard]] inline std::vector<SharedClaim> find_shared_claims(const Snapshot& snapshot) {
  std::map<std::pair<std::string_view, std::string_view>, std::vector<PodId>> users;
  for (const Claim& claim : snapshot.storage.claims) {
    if (claim.modes.single_node()) users.try_emplace({claim.space, claim.name});
  }
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    for (const std::string& name : pod.claims) {
      const auto found = users.find({pod.space, name});
      if (found == users.end() || pod.terminating) continue;
      if (found->second.empty() || found->second.back() != id) found->second.push_back(id);
    }
  }
  std::vector<SharedClaim> shared;
  for (auto& [claim, pods] : users) {
    if (pods.size() > 1)
      shared.push_back({std::string(claim.first).append("/").append(claim.second), std::move(pods)});
  }
  return shared;
}

}  // namespace plimsoll
