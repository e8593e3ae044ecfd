// A snapshot while it is being changed, which the steps of a what-if question pass along.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "planner/what_if/what_if.h"
#include "rules/node_index.h"

namespace plimsoll::what_if {

class Supposition {
 public:
  explicit Supposition(Snapshot& changed);

  // Throws InputError past kMostAddedPods.
  void add_pod(Pod pod, PodOrigin origin);
  // The pods' ids change, so the snapshot must be linked again.
  void remove_pods(const IdVector<PodId, bool>& removed);
  // Its budgets have one healthy pod fewer.
  void count_disruption(const Pod& pod);

  // A claim that exists already stays as it is, as it would under `kubectl apply`.
  void add_claim(Claim claim);
  // The pod's ephemeral volumes are made anew with it.
  void renew_ephemeral_claims(const Pod& pod);

  Snapshot& snapshot;
  WhatIfFindings findings;
  IdVector<PodId, PodId> former_ids;  // kNoPod for a new pod
  // Ready pods that stopped, by namespace and labels.
  std::map<std::string, absl::flat_hash_map<std::shared_ptr<const Labels>, std::int32_t>> disruptions;

 private:
  void provision(Claim& claim);

  absl::flat_hash_map<std::pair<std::string, std::string>, std::size_t> claims_;
  std::size_t added_pods_ = 0;
  std::size_t added_claims_ = 0;
};

// The spec of the pod's replacement: nothing is allocated, and no request is below the template's.
[[nodiscard]] std::shared_ptr<const PodSpec> replacement_spec(const PodSpec& spec, const PodSpec* source);
// The spec for one node alone, as the DaemonSet controller writes it.
[[nodiscard]] std::shared_ptr<const PodSpec> pinned_to(const std::string& node, PodSpec spec);
// The pod as its controller would make it again: pending, with no past.
[[nodiscard]] Pod reborn(Pod pod, Timestamp now);
// The DaemonSet controller lets its pods onto nodes that are in trouble.
[[nodiscard]] PodSpec with_daemon_tolerations(PodSpec spec);
// The nodes on which a DaemonSet with this template runs a pod.
[[nodiscard]] NodeSet daemon_nodes(const NodeIndex& nodes, const PodSpec& spec);

// Each step takes a linked snapshot, and leaves one.
void add_nodes(Supposition& state, const std::vector<NewNodes>& groups, const IdVector<NodeId, bool>& lost,
               std::string_view zone_key);
void lose_nodes(Supposition& state, const IdVector<NodeId, bool>& lost);
void deploy(Supposition& state, const Manifests& manifests);

}  // namespace plimsoll::what_if
