// Applies manifests as `kubectl apply` would, and makes the pods that their controllers would. A workload
// whose template is unchanged is only scaled; any other is taken as its rollout would leave it.
#include <fmt/format.h>

#include <algorithm>

#include "model/assembler.h"
#include "model/input_error.h"
#include "model/ordering.h"
#include "planner/what_if/supposition.h"
#include "rules/requests.h"

namespace plimsoll::what_if {
namespace {

WorkloadName key_of(const auto& owner) { return {owner.kind, owner.space, owner.name}; }
std::string title_of(const WorkloadName& name) {
  return fmt::format("{} {}/{}", std::get<0>(name), std::get<1>(name), std::get<2>(name));
}
std::string title_of(const Owner& owner) { return title_of(key_of(owner)); }

// Without the pods that are pending.
IdVector<NodeId, Resources> requested_on_nodes(const Snapshot& snapshot) {
  IdVector<NodeId, Resources> requested(snapshot.nodes.size());
  for (const Pod& pod : snapshot.pods) {
    if (pod.node == kNoNode || pod.terminating) continue;
    add_to(requested[pod.node], effective_request(*pod.spec, pod.resize_infeasible));
  }
  return requested;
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

class Deployer {
 public:
  Deployer(Supposition& state, const Manifests& manifests)
      : state_(state), snapshot_(state.snapshot), ranges_(manifests.autoscaled) {
    for (const Autoscaler& scaler : snapshot_.autoscalers) {
      if (!scaler.vertical) scaled_in_cluster_.emplace(scaler.target.kind, scaler.space, scaler.target.name);
    }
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

  // One note for each doubt, however many workloads it concerns.
  void add_notes() {
    for (const auto& [name, range] : ranges_) {
      if (!latest_.contains(name))
        doubts_["an autoscaler is not applied without its workload's manifest"].push_back(
            fmt::format("{} may run {} to {} pods", title_of(name), range.least, range.most));
    }
    for (const auto& [doubt, cases] : doubts_) {
      state_.findings.notes.insert(
          fmt::format("{}: {}{}", doubt, cases.front(),
                      cases.size() > 1 ? fmt::format(", and {} more", cases.size() - 1) : ""));
    }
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

  // An autoscaler leaves a workload with no replica alone.
  std::size_t as_autoscaled(const Owner& owner, std::size_t count) {
    const auto range = ranges_.find(key_of(owner));
    if (range == ranges_.end() && scaled_in_cluster_.contains(key_of(owner)))
      doubts_["the cluster's autoscaler may change a count"].push_back(
          fmt::format("{} is counted at {}", title_of(owner), count));
    if (range == ranges_.end() || count == 0) return count;
    const auto [least, most] = range->second;
    count = std::clamp(count, least, most);
    if (count < most)
      doubts_["an autoscaler may add pods"].push_back(
          fmt::format("{} is counted at {}, and its maxReplicas is {}", title_of(owner), count, most));
    return count;
  }

  // A rollout that may stop no old pod needs room for a new one beside them. Percentages round down.
  void check_surge(const WorkloadManifest& manifest, const PodSpec& spec, std::size_t live,
                   std::size_t wanted, const NodeIndex& nodes) {
    if (!manifest.most_unavailable || live == 0) return;
    const auto value = static_cast<std::size_t>(manifest.most_unavailable->value);
    if (live + (manifest.most_unavailable->is_percentage ? wanted * value / 100 : value) > wanted) return;
    if (requested_.empty()) requested_ = requested_on_nodes(snapshot_);
    const Resources request = effective_request(spec, false);
    const auto has_room = [&](NodeId id) {
      const Node& node = snapshot_.nodes[id];
      // Asking for none of a resource fits even a node that is overcommitted in it.
      const auto fits = [](std::int64_t asked, std::int64_t taken, std::int64_t all) {
        return asked == 0 || asked <= all - taken;
      };
      const auto other_fits = [&](const auto& asked) {
        const auto in = [&](const Resources& amounts) {
          const auto found = amounts.others.find(asked.first);
          return found == amounts.others.end() ? 0 : found->second;
        };
        return fits(asked.second, in(requested_[id]), in(node.allocatable));
      };
      return node.ready && !node.cordoned &&
             fits(request.cpu.value, requested_[id].cpu.value, node.allocatable.cpu.value) &&
             fits(request.memory.value, requested_[id].memory.value, node.allocatable.memory.value) &&
             std::ranges::all_of(request.others, other_fits);
    };
    if (std::ranges::none_of(daemon_nodes(nodes, spec).members(), has_room))
      doubts_["a rollout may stall, as maxUnavailable lets no old pod stop and no node has room to surge"]
          .push_back(title_of(manifest.owner));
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
    const std::size_t wanted = as_autoscaled(owner, manifest.pods.value_or(exists ? usual : 1));
    const bool same = old.owner && old.owner->template_spec &&
                      *old.owner->template_spec == *owner.template_spec &&
                      *old.owner->template_labels == *owner.template_labels;
    if (same && owner.kind == "DaemonSet") return;

    const Pod model = model_pod(manifest, owner, live);
    if (!same) check_surge(manifest, *model.spec, live.size(), wanted, nodes);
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
  const std::map<WorkloadName, ReplicaRange>& ranges_;
  std::set<WorkloadName> scaled_in_cluster_;
  std::map<std::string_view, std::vector<std::string>> doubts_;
  IdVector<NodeId, Resources> requested_;
  std::map<WorkloadName, const WorkloadManifest*> latest_;
  std::map<WorkloadName, Existing> existing_;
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
  if (manifests.has_quota)
    state.findings.notes.insert("a ResourceQuota in the manifests is not checked, and may refuse pods");
  Deployer deployer(state, manifests);
  deployer.add_objects(manifests);
  deployer.add_pods();
  deployer.add_notes();
}

}  // namespace plimsoll::what_if
