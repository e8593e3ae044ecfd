#include "planner/what_if/supposition.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/input_error.h"
#include "rules/requests.h"

namespace plimsoll::what_if {
namespace {

void count_addition(std::size_t& count, const char* things) {
  if (++count <= kMostAddedPods) return;
  throw InputError("--add and --add-nodes", "",
                   fmt::format("they come to more {} than the limit of {}", things, kMostAddedPods),
                   "add fewer");
}

}  // namespace

Supposition::Supposition(Snapshot& changed) : snapshot(changed) {
  findings.origins.assign(snapshot.pods.size(), PodOrigin::cluster);
  for (const PodId pod : snapshot.pods.ids()) former_ids.push_back(pod);
  const std::vector<Claim>& claims = snapshot.storage.claims;
  for (std::size_t at = 0; at < claims.size(); ++at) claims_[{claims[at].space, claims[at].name}] = at;
}

void Supposition::add_pod(Pod pod, PodOrigin origin) {
  count_addition(added_pods_, "pods");
  snapshot.pods.push_back(std::move(pod));
  findings.origins.push_back(origin);
  former_ids.push_back(kNoPod);
}

void Supposition::remove_pods(const IdVector<PodId, bool>& removed) {
  const auto compact = [&](auto& column) {
    std::remove_reference_t<decltype(column)> kept;
    for (const PodId pod : column.ids()) {
      if (index(pod) >= removed.size() || !removed[pod]) kept.push_back(std::move(column[pod]));
    }
    column = std::move(kept);
  };
  compact(snapshot.pods);
  compact(findings.origins);
  compact(former_ids);
}

void Supposition::count_disruption(const Pod& pod) {
  if (pod.ready && !pod.terminating) ++disruptions[pod.space][pod.labels];
}

void Supposition::add_claim(Claim claim) {
  std::vector<Claim>& claims = snapshot.storage.claims;
  if (!claims_.try_emplace({claim.space, claim.name}, claims.size()).second) return;
  count_addition(added_claims_, "claims");
  provision(claims.emplace_back(std::move(claim)));
}

void Supposition::renew_ephemeral_claims(const Pod& pod) {
  for (const EphemeralClaim& own : pod.ephemeral_claims) {
    const auto found = claims_.find({pod.space, own.name});
    if (found == claims_.end()) continue;
    Claim& claim = snapshot.storage.claims[found->second];
    claim.bound = false;
    claim.volume.clear();
    claim.selected_node.clear();
    claim.controller_uid = own.pod_uid;
    provision(claim);
  }
}

// A claim that waits for its pod is the planner's to bind. Any other is bound before its pod is looked at.
void Supposition::provision(Claim& claim) {
  Storage& storage = snapshot.storage;
  const bool unnamed = claim.storage_class == kDefaultStorageClass;
  const auto kind = std::ranges::find_if(storage.classes, [&](const StorageClass& each) {
    return unnamed ? each.is_default : each.name == claim.storage_class;
  });
  const bool known = kind != storage.classes.end();
  if (unnamed) claim.storage_class = known ? kind->name : "";
  if (known && kind->waits_for_consumer && claim.volume.empty()) return;

  const std::string key = claim.space + "/" + claim.name;
  const bool provisions = known && !kind->provisioner.empty() && claim.volume.empty();
  if (provisions) {
    storage.volumes.push_back({.name = "new/" + key,
                               .node_affinity = kind->allowed_topologies,
                               .driver = kind->provisioner,
                               .handle = "new/" + key,
                               .storage_class = kind->name,
                               .modes = claim.modes,
                               .size = claim.size});
    findings.notes.insert(
        fmt::format("class {} binds at once, and its new volumes are taken to reach every zone", kind->name));
  }
  const auto suits = [&](const Volume& volume) {
    if (!claim.volume.empty())
      return volume.name == claim.volume && (volume.available || volume.claim == key);
    return volume.claim == key || (volume.available && claim.selector.empty() &&
                                   volume.storage_class == claim.storage_class && volume.size >= claim.size);
  };
  const auto volume = provisions ? storage.volumes.end() - 1 : std::ranges::find_if(storage.volumes, suits);
  if (volume != storage.volumes.end()) {
    volume->claim = key;
    volume->available = false;
    claim.volume = volume->name;
    claim.bound = true;
  } else if (!known) {
    findings.notes.insert(unnamed ? "no default StorageClass was read, so claims that name none cannot bind"
                                  : fmt::format("no StorageClass \"{}\" was read, so its claims cannot bind",
                                                claim.storage_class));
  }
}

std::shared_ptr<const PodSpec> replacement_spec(const PodSpec& spec, const PodSpec* source) {
  PodSpec next = as_replaced(spec, source);
  if (source != nullptr) {
    raise_to(next.pod_requests, source->pod_requests);
    raise_to(next.overhead, source->overhead);
  }
  return std::make_shared<const PodSpec>(std::move(next));
}

std::shared_ptr<const PodSpec> pinned_to(const std::string& node, PodSpec spec) {
  spec.node_affinity = NodeSelector{{.fields = {{"metadata.name", Operator::in, {node}}}}};
  return std::make_shared<const PodSpec>(std::move(spec));
}

Pod reborn(Pod pod, Timestamp now) {
  pod.node_name.clear();
  pod.nominated_node_name.clear();
  pod.created = now;
  pod.started = {};
  pod.ready = pod.terminating = pod.resize_infeasible = false;
  return pod;
}

PodSpec with_daemon_tolerations(PodSpec spec) {
  for (const char* trouble :
       {"not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    spec.tolerations.push_back({.key = std::string("node.kubernetes.io/") + trouble, .any_value = true});
  return spec;
}

NodeSet daemon_nodes(const NodeIndex& nodes, const PodSpec& spec) {
  return nodes.wanted_by(spec) & nodes.tolerated_by(spec.tolerations);
}

}  // namespace plimsoll::what_if
