// Objects that are not deployed yet, with what their controllers would need to make pods and claims.
#pragma once

#include <set>

#include "model/object.h"

namespace plimsoll {

// The class of a claim that names none. No real class can have this name.
inline constexpr const char* kDefaultStorageClass = "(default)";

// A count of pods, or a percentage of them.
struct PodAmount {
  std::int32_t value = 0;
  bool is_percentage = false;
};

// What a horizontal autoscaler allows.
struct ReplicaRange {
  std::size_t least = 0;
  std::size_t most = 0;
};

// A workload's kind, namespace and name.
using WorkloadName = std::tuple<std::string, std::string, std::string>;

struct WorkloadManifest {
  std::string source;               // its file
  Owner owner;                      // of kind "Pod" for a bare pod
  Pod pod;                          // as the template describes it, without its ephemeral claims
  std::optional<std::size_t> pods;  // at once; absent when it does not say, and for a DaemonSet
  std::size_t first_ordinal = 0;
  std::optional<PodAmount> most_unavailable;  // only for a Deployment whose rollout may surge
  std::vector<Claim> claim_templates;         // a StatefulSet's
  std::vector<Claim> ephemeral_claims;        // named after their volumes
};

struct BudgetManifest {
  Budget budget;
  PodAmount amount;
  bool counts_unavailable = false;  // maxUnavailable, rather than minAvailable
};

struct Manifests {
  std::vector<WorkloadManifest> workloads;
  std::vector<BudgetManifest> budgets;
  std::vector<Claim> claims;
  std::vector<ObjectValue> others;
  std::map<WorkloadName, ReplicaRange> autoscaled;
  bool has_quota = false;
  std::set<std::string> custom_kinds;  // whose operators may make pods that nothing here shows
};

}  // namespace plimsoll
