// One live pod. Succeeded and Failed pods hold nothing, so they are never part of a snapshot.
#pragma once

#include <memory>

#include "model/aims.h"
#include "model/ids.h"
#include "model/pod_spec.h"

namespace plimsoll {

// An ownerReference with controller: true. `kind` is empty when there is none.
struct ControllerRef {
  std::string kind;
  std::string name;

  bool operator==(const ControllerRef&) const = default;
};

// From cluster-autoscaler's safe-to-evict and Karpenter's do-not-disrupt; a refusal wins.
enum class EvictionConsent : std::uint8_t { unstated, given, refused };

// The claim of a generic ephemeral volume. A claim of that name with another controller is not the pod's.
struct EphemeralClaim {
  std::string name;
  std::string pod_uid;
};

struct Pod {
  std::string space;  // its namespace
  std::string name;
  // Never null. Pods that are alike share them, and the planner works once for each distinct pointer.
  std::shared_ptr<const Labels> labels;
  std::shared_ptr<const PodSpec> spec;
  std::vector<std::string> claims;  // with generic ephemeral volumes, as <pod>-<volume>
  std::vector<EphemeralClaim> ephemeral_claims;
  ControllerRef controller;
  std::string node_name;  // empty while pending
  std::string nominated_node_name;
  std::shared_ptr<const Aims> aims;  // from its own annotations; null when it has none
  Timestamp created;
  Timestamp started;  // on its node; zero until then
  EvictionConsent consent = EvictionConsent::unstated;
  bool ready = false;
  bool terminating = false;
  bool mirror = false;
  bool resize_infeasible = false;  // PodResizePending with reason Infeasible
  bool oom_killed = false;         // a container's current or last state says so
  bool under_vpa = false;          // annotated by the VPA's admission controller

  // Set by the live loop, for pods that it may not place, move or resize. Each is static text that follows
  // the workload's name, such as "is in mid-rollout".
  const char* pinned_because = nullptr;
  const char* unresizable_because = nullptr;

  // Set by link(). `node` is kNoNode while pending, and when node_name is not in the snapshot.
  NodeId node = kNoNode;
  WorkloadId workload{};
  // From its aims, its owners' and earlier runs.
  Timestamp deadline = kNoDeadline;
  Seconds duration{0};  // on a node of speed 1; zero when it is unknown or has no end

  [[nodiscard]] std::string key() const { return space + "/" + name; }
  [[nodiscard]] bool pending() const { return node_name.empty(); }
  // DaemonSet and static pods come and go with their node, so they do not keep it in use.
  [[nodiscard]] bool belongs_to_node() const {
    return mirror || controller.kind == "DaemonSet" || controller.kind == "Node";
  }
  // Whether a controller would start it elsewhere if its node were lost.
  [[nodiscard]] bool outlives_node() const {
    return !controller.kind.empty() && !belongs_to_node() && !terminating;
  }
};

}  // namespace plimsoll
