// A cluster at one moment, in plain values. Readers fill it, then call link().
#pragma once

#include <set>

#include "model/node.h"
#include "model/pod.h"
#include "model/storage.h"
#include "model/traffic.h"
#include "model/workload.h"

namespace plimsoll {

// What the API server fills in when it admits a pod.
struct Admission {
  std::map<std::string, Resources> default_requests;  // from LimitRanges, by namespace
  // By class; the empty name is the global default.
  std::map<std::string, std::int32_t> priorities{{"system-cluster-critical", 2'000'000'000},
                                                 {"system-node-critical", 2'000'001'000}};
};

struct Snapshot {
  Timestamp now;  // for a dump, the latest time in it
  IdVector<NodeId, Node> nodes;
  IdVector<PodId, Pod> pods;
  std::map<std::string, Labels> namespaces;
  std::vector<Owner> owners;
  std::vector<Autoscaler> autoscalers;
  std::vector<Budget> budgets;
  std::vector<ContainerBounds> container_bounds;
  Storage storage;
  std::vector<Service> services;
  Admission admission;
  // Each kind of which an object or a typed list, even an empty one, was read.
  std::set<std::string, std::less<>> kinds_read;

  // Set by link().
  IdVector<WorkloadId, Workload> workloads;
  // The template that a pod's replacement comes from; null when its controller was not read.
  IdVector<PodId, std::shared_ptr<const PodSpec>> templates;

  // Set by link_traffic() in model/flows.h, in order of source and then destination.
  std::vector<Flow> flows;
  std::vector<NamedFlow> unknown_flows;  // that name a workload which is not here
};

// Resolves node names, and groups pods into workloads. A ReplicaSet that was not read is taken to
// belong to the Deployment whose name is its own without "-<pod-template-hash>".
void link(Snapshot& snapshot);

}  // namespace plimsoll
