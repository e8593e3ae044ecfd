// Controllers, the workloads that they add up to, and the objects that govern those.
#pragma once

#include "model/pod.h"
#include "model/traffic.h"

namespace plimsoll {

// A Deployment, ReplicaSet, StatefulSet, DaemonSet, ReplicationController, Job or CronJob.
struct Owner {
  std::string kind;
  std::string space;
  std::string name;
  ControllerRef controller;
  std::shared_ptr<const Labels> template_labels;  // both null when it has no template
  std::shared_ptr<const PodSpec> template_spec;
  std::int32_t replicas = 1;  // spec.replicas
  // A Deployment or StatefulSet whose status is behind its spec, or that has pods of an older revision.
  bool rolling_out = false;
  bool recreates = false;               // a Deployment with the Recreate strategy
  std::vector<NamedFlow> dependencies;  // from its annotation
  std::string dependency_fault;         // why that was ignored, if it was
  std::shared_ptr<const Aims> aims;     // from its own annotations; null when it has none
  Timestamp created;
  std::optional<Seconds> took;  // a Job that succeeded: from its start to its completion
};

// A HorizontalPodAutoscaler, a KEDA ScaledObject, or a VerticalPodAutoscaler that is not Off.
struct Autoscaler {
  std::string space;
  ControllerRef target;
  bool vertical = false;
  bool targets_utilisation = false;  // so a change of requests would change its replica count
};

// A Service that has a selector.
struct Service {
  std::string space;
  std::string name;
  Labels selector;
  std::optional<Routing> routing;  // absent when it says nothing
  bool apportions = false;         // topology-mode Auto, whose routing holds only while zones are in balance
  bool node_only = false;  // internalTrafficPolicy: Local, so a caller without a replica on its node fails
  bool headless = false;   // callers choose for themselves, so no setting of its has any effect
};

// A PodDisruptionBudget.
struct Budget {
  std::string space;
  std::string name;
  std::optional<Selector> selector;  // policy/v1beta1's empty selector, which selects nothing, is null
  std::int32_t disruptions_allowed = 0;
  std::int32_t current_healthy = 0;
  std::int32_t desired_healthy = 0;
  bool stale = false;  // it has no status, or observedGeneration is behind
  bool always_allows_unready = false;
};

// A LimitRange's entry for containers. Zero means no bound.
struct ContainerBounds {
  std::string space;
  Resources min;
  double max_cpu_ratio = 0;  // limit over request
  double max_memory_ratio = 0;
};

// The pods under one Deployment, StatefulSet, CronJob and so on. A pod with no controller is its own
// workload, of kind "Pod". An owner that is scaled to zero is a workload without pods.
struct Workload {
  std::string kind;
  std::string space;
  std::string name;
  std::vector<PodId> pods;
  std::optional<std::size_t> owner;  // in Snapshot::owners, when it was read
  bool under_vpa = false;
  bool scales_on_utilisation = false;
  bool stays_in_zones = false;  // a replica that changed zone could turn its Service's hints off

  [[nodiscard]] std::string key() const { return space + "/" + name; }
};

}  // namespace plimsoll
