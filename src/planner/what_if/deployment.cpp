// Applies manifests as `kubectl apply` would, and makes the pods that their controllers would. A workload
// whose template is unchanged is only scaled; any other is taken as its rollout would leave it.
#include <fmt/format.h>

#include <algorithm>

#include "model/assembler.h"
#include "model/input_error.h"
#include "model/ordering.h"
#include "planner/what_if/supposition.h"

namespace plimsoll::what_if {
namespace {

using OwnerKey = std::tuple<std::string, std::string, std::string>;

OwnerKey key_of(const auto& owner) { return {owner.kind, owner.space, owner.name}; }
std::string title_of(const Owner& owner) {
  return fmt::format("{} {}/{}", owner.kind, owner.space, owner.name);
}

void remove_namesake(Snapshot& snapshot, const ObjectValue& value) {
  if (const auto* kind = std::get_if<StorageClass>(&value)) {
    std::erase_if(snapshot.storage.classes, [&](const StorageClass& old) { return old.name == kind->name; });
  } else if (const auto* service = std::get_if<Service>(&value)) {
    std::erase_if(snapshot.services, [&](const Service& old) {
      return old.space == service->space && old.name == service->name;
    });
  }
}

// The DaemonSet controller lets its pods onto nodes that are in trouble.
PodSpec with_daemon_tolerations(PodSpec spec) {
  for (const char* trouble :
       {"not-ready", "unreachable", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"})
    spec.tolerations.push_back({.key = std::string("node.kubernetes.io/") + trouble, .any_value = true});
  return spec;
}

class Deployer {
 public:
  Deployer(Supposition& state, const Manifests& manifests) : state_(state), snapshot_(state.snapshot) {
    for (const WorkloadManifest& manifest : manifests.workloads) latest_[key_of(manifest.owner)] = &manifest;
  }

  // Owners go through the assembler, which gives their templates priorities and default requests.
  void add_objects(const Manifests& manifests) {
    for (const Workload& workload : snapshot_.workloads) {
      if (latest_.contains(key_of(workload))) existing_[key_of(workload)].pods = workload.pods;
    }
    std::erase_if(snapshot_.owners, [&](const Owner& owner) {
      if (!latest_.contains(key_of(owner))) return false;
      existing_[key_of(owner)].owner = owner;
      return true;
    });
    former_templates_ = snapshot_.templates;
    Assembler assembler(snapshot_,
                        [](PodSpec&& spec) { return std::make_shared<const PodSpec>(std::move(spec)); });
    for (const ObjectValue& value : manifests.others) {
      const auto* volume = std::get_if<Volume>(&value);
      if (volume != nullptr && std::ranges::count(snapshot_.storage.volumes, volume->name, &Volume::name) > 0)
        continue;
      remove_namesake(snapshot_, value);
      assembler.add(value);
    }
    first_owner_ = snapshot_.owners.size();
    for (const auto& [key, manifest] : latest_) {
      Owner owner = manifest->owner;
      owner.created = snapshot_.now;
      assembler.add(std::move(owner));
    }
    assembler.complete();
    for (const Claim& claim : manifests.claims) state_.add_claim(claim);
  }

  void add_pods() {
    removed_.resize(snapshot_.pods.size());
    for (const Pod& pod : snapshot_.pods) names_.insert(pod.key());
    const NodeIndex nodes(snapshot_.nodes);
    std::size_t at = first_owner_;
    for (const auto& [key, manifest] : latest_) {
      const Owner owner = snapshot_.owners[at++];
      apply(*manifest, owner, nodes);
    }
    std::erase_if(snapshot_.owners, [](const Owner& owner) { return owner.kind == "Pod"; });
    state_.remove_pods(removed_);
    link(snapshot_);
  }

 private:
  struct Existing {
    std::optional<Owner> owner;
    std::vector<PodId> pods;
  };

  void check(const WorkloadManifest& manifest, const Owner& owner, bool exists) {
    if (exists && (owner.kind == "Job" || owner.kind == "Pod")) {
      throw InputError(manifest.source, title_of(owner), "it exists already, and cannot be changed",
                       "give it another name, or leave it out");
    }
    const std::string& priority = owner.template_spec->priority_class;
    if (priority.empty() || snapshot_.admission.priorities.contains(priority)) return;
    if (snapshot_.kinds_read.contains("PriorityClass")) {
      throw InputError(manifest.source, title_of(owner),
                       fmt::format("the cluster has no PriorityClass \"{}\"", priority),
                       "name one that `kubectl get priorityclasses` lists, or add its manifest");
    }
    state_.findings.notes.insert(
        fmt::format("no PriorityClass \"{}\" was read, so its priority is taken as 0", priority));
  }

  void apply(const WorkloadManifest& manifest, const Owner& owner, const NodeIndex& nodes) {
    const bool exists = existing_.contains(key_of(owner));
    check(manifest, owner, exists);
    (exists ? state_.findings.replaced_workloads : state_.findings.added_workloads)
        .push_back(title_of(owner));
    const Existing& old = existing_[key_of(owner)];
    std::vector<PodId> live = old.pods;
    std::erase_if(live, [&](PodId pod) { return snapshot_.pods[pod].terminating; });
    // A CronJob's change waits for its next run.
    if (owner.kind == "CronJob" && !live.empty()) return;
    const std::size_t usual = old.owner && owner.kind != "DaemonSet"
                                  ? static_cast<std::size_t>(std::max(old.owner->replicas, 0))
                                  : live.size();
    const std::size_t wanted = manifest.pods.value_or(exists ? usual : 1);
    const bool same = old.owner && old.owner->template_spec &&
                      *old.owner->template_spec == *owner.template_spec &&
                      *old.owner->template_labels == *owner.template_labels;
    if (same && owner.kind == "DaemonSet") return;

    const Pod model = model_pod(manifest, owner, live);
    // Controllers remove pending pods first, then the newest; a StatefulSet, the highest ordinals.
    stable_sort_by(live, std::less(), [&](PodId id) {
      const Pod& pod = snapshot_.pods[id];
      return owner.kind == "StatefulSet" ? std::tuple(false, Timestamp(), pod.name.size(), pod.name)
                                         : std::tuple(pod.pending(), pod.created, pod.name.size(), pod.name);
    });
    const std::size_t staying = same ? std::min(wanted, live.size()) : 0;
    for (const PodId pod : std::span(live).subspan(staying)) remove(pod);
    if (owner.kind == "DaemonSet") return add_daemons(manifest, model, nodes);
    add_replicas(manifest, model, wanted - staying);
  }

  void remove(PodId id) {
    removed_[id] = true;
    state_.count_disruption(snapshot_.pods[id]);
    names_.erase(snapshot_.pods[id].key());
  }

  // Containers that admission injected into the live pods would be injected again.
  Pod model_pod(const WorkloadManifest& manifest, const Owner& owner, const std::vector<PodId>& live) {
    PodSpec spec = *owner.template_spec;
    if (const PodSpec* source = live.empty() ? nullptr : former_templates_[live.back()].get()) {
      const auto has = [](const PodSpec& in, const Container& one) {
        return std::ranges::count(in.containers, one.name, &Container::name) > 0;
      };
      for (const Container& container : snapshot_.pods[live.back()].spec->containers) {
        if (!has(*source, container) && !has(spec, container)) spec.containers.push_back(container);
      }
    }
    Pod pod = reborn(manifest.pod, snapshot_.now);
    const bool named_node = owner.kind == "Pod" && !manifest.pod.pending();
    pod.spec = named_node ? pinned_to(manifest.pod.node_name, spec) : replacement_spec(spec, nullptr);
    pod.controller = owner.kind == "Pod" ? ControllerRef() : ControllerRef{owner.kind, owner.name};
    if (owner.kind != "Deployment" && owner.kind != "CronJob") return pod;
    Owner between = owner;
    between.kind = owner.kind == "CronJob" ? "Job" : "ReplicaSet";
    between.name += "-new";
    between.controller = std::exchange(pod.controller, {between.kind, between.name});
    between.dependencies.clear();
    between.dependency_fault.clear();
    between.aims = owner.kind == "CronJob" ? owner.aims : nullptr;
    snapshot_.owners.push_back(std::move(between));
    return pod;
  }

  void add_daemons(const WorkloadManifest& manifest, Pod pod, const NodeIndex& nodes) {
    const PodSpec spec = with_daemon_tolerations(*pod.spec);
    for (const NodeId id : daemon_nodes(nodes, spec).members()) {
      const Node& node = snapshot_.nodes[id];
      // A plan places nothing on these.
      if (!node.ready || node.cordoned) continue;
      pod.name = manifest.owner.name + "-" + node.name;
      pod.spec = pinned_to(node.name, spec);
      add(manifest, pod);
    }
  }

  void add_replicas(const WorkloadManifest& manifest, Pod pod, std::size_t count) {
    const Owner& owner = manifest.owner;
    const std::string stem = owner.kind == "StatefulSet" ? owner.name : owner.name + "-new";
    for (std::size_t ordinal = manifest.first_ordinal; count > 0; ++ordinal) {
      if (owner.kind != "Pod") {
        pod.name = fmt::format("{}-{}", stem, ordinal);
        if (!names_.insert(pod.key()).second) continue;
      }
      add(manifest, pod);
      --count;
    }
  }

  void add(const WorkloadManifest& manifest, Pod pod) {
    for (Claim claim : manifest.claim_templates) {
      claim.name = pod.claims.emplace_back(claim.name + "-" + pod.name);
      state_.add_claim(std::move(claim));
    }
    for (Claim claim : manifest.ephemeral_claims) {
      claim.name = pod.claims.emplace_back(pod.name + "-" + claim.name);
      state_.add_claim(std::move(claim));
    }
    state_.add_pod(std::move(pod), PodOrigin::manifest);
  }

  Supposition& state_;
  Snapshot& snapshot_;
  std::map<OwnerKey, const WorkloadManifest*> latest_;
  std::map<OwnerKey, Existing> existing_;
  IdVector<PodId, std::shared_ptr<const PodSpec>> former_templates_;
  std::size_t first_owner_ = 0;
  IdVector<PodId, bool> removed_;
  std::set<std::string> names_;
};

}  // namespace

void deploy(Supposition& state, const Manifests& manifests) {
  if (manifests.workloads.empty() && manifests.claims.empty() && manifests.others.empty()) return;
  if (!manifests.custom_kinds.empty()) {
    state.findings.notes.insert(fmt::format("any pods that an operator makes for {} are not counted",
                                            fmt::join(manifests.custom_kinds, ", ")));
  }
  Deployer deployer(state, manifests);
  deployer.add_objects(manifests);
  deployer.add_pods();
}

}  // namespace plimsoll::what_if
