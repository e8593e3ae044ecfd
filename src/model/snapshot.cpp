#include "model/snapshot.h"

#include <absl/container/flat_hash_map.h>

#include <tuple>

#include "model/timing.h"

namespace plimsoll {
namespace {

// Namespace, kind and name. The views point into the snapshot's pods and owners.
using ObjectKey = std::tuple<std::string_view, std::string_view, std::string_view>;

class Linker {
 public:
  explicit Linker(Snapshot& snapshot) : snapshot_(snapshot) {
    for (std::size_t position = 0; position < snapshot.owners.size(); ++position) {
      const Owner& owner = snapshot.owners[position];
      owners_.emplace(ObjectKey{owner.space, owner.kind, owner.name}, position);
      if (owner.took && owner.controller.kind == "CronJob")
        runs_[ObjectKey{owner.space, "CronJob", owner.controller.name}].add(owner.created, *owner.took);
    }
  }

  void link_pods() {
    absl::flat_hash_map<std::string_view, NodeId> nodes;
    for (const NodeId node : snapshot_.nodes.ids()) nodes.emplace(snapshot_.nodes[node].name, node);
    for (const PodId id : snapshot_.pods.ids()) {
      Pod& pod = snapshot_.pods[id];
      const auto node = nodes.find(pod.node_name);
      pod.node = node == nodes.end() ? kNoNode : node->second;
      const auto parent = find_owner({pod.space, pod.controller.kind, pod.controller.name});
      if (parent) snapshot_.templates[id] = snapshot_.owners[*parent].template_spec;
      pod.workload = workload_for(top_of(pod, parent));
      Workload& workload = snapshot_.workloads[pod.workload];
      workload.pods.push_back(id);
      workload.under_vpa |= pod.under_vpa;
      set_timing(pod, parent, workload);
    }
  }

  void add_idle_owners() {
    for (const Owner& owner : snapshot_.owners) {
      if (owner.kind == "Deployment" || owner.kind == "StatefulSet" || owner.kind == "CronJob") {
        workload_for({owner.space, owner.kind, owner.name});
      }
    }
  }

  void link_autoscalers() {
    for (const Autoscaler& scaler : snapshot_.autoscalers) {
      const auto found = workloads_.find(ObjectKey{scaler.space, scaler.target.kind, scaler.target.name});
      if (found != workloads_.end()) govern(snapshot_.workloads[found->second], scaler);
      // An autoscaler may also target the custom resource that owns a workload.
      const auto [first, last] =
          operated_.equal_range({scaler.space, scaler.target.kind, scaler.target.name});
      for (auto child = first; child != last; ++child) govern(snapshot_.workloads[child->second], scaler);
    }
  }

 private:
  void set_timing(Pod& pod, std::optional<std::size_t> parent, const Workload& workload) const {
    const auto owner_at = [&](std::optional<std::size_t> at) {
      return at ? &snapshot_.owners[*at] : nullptr;
    };
    const Timing timing = stated_timing(pod, owner_at(parent), owner_at(workload.owner));
    pod.deadline = timing.deadline;
    pod.duration = timing.duration;
    if (runs_.empty()) return;
    const auto runs = runs_.find(ObjectKey{workload.space, workload.kind, workload.name});
    if (runs != runs_.end()) pod.duration = std::max(pod.duration, runs->second.usual());
  }

  static void govern(Workload& workload, const Autoscaler& scaler) {
    workload.under_vpa |= scaler.vertical;
    workload.scales_on_utilisation |= scaler.targets_utilisation;
  }

  [[nodiscard]] std::optional<std::size_t> find_owner(const ObjectKey& key) const {
    const auto found = owners_.find(key);
    return found == owners_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] ObjectKey top_of(const Pod& pod, std::optional<std::size_t> parent) const {
    const std::string_view kind = pod.controller.kind;
    const std::string_view name = pod.controller.name;
    if (kind.empty() || kind == "Node") return {pod.space, "Pod", pod.name};
    if (parent) {
      const ControllerRef& above = snapshot_.owners[*parent].controller;
      const bool intermediate =
          kind == "ReplicaSet" || kind == "ReplicationController" || above.kind == "CronJob";
      if (intermediate && !above.kind.empty()) return {pod.space, above.kind, above.name};
    } else if (kind == "ReplicaSet") {
      const std::string* hash = find_label(*pod.labels, kTemplateHashLabel);
      if (hash != nullptr && name.ends_with("-" + *hash)) {
        return {pod.space, "Deployment", name.substr(0, name.size() - hash->size() - 1)};
      }
    }
    return {pod.space, kind, name};
  }

  WorkloadId workload_for(const ObjectKey& key) {
    const auto [entry, added] = workloads_.try_emplace(key);
    if (!added) return entry->second;
    const auto& [space, kind, name] = key;
    const auto owner = find_owner(key);
    entry->second = snapshot_.workloads.add(
        {.kind = std::string(kind), .space = std::string(space), .name = std::string(name), .owner = owner});
    if (owner) {
      const ControllerRef& above = snapshot_.owners[*owner].controller;
      if (!above.kind.empty()) operated_.emplace(ObjectKey{space, above.kind, above.name}, entry->second);
    }
    return entry->second;
  }

  Snapshot& snapshot_;
  absl::flat_hash_map<ObjectKey, std::size_t> owners_;
  absl::flat_hash_map<ObjectKey, WorkloadId> workloads_;
  std::multimap<ObjectKey, WorkloadId> operated_;
  absl::flat_hash_map<ObjectKey, PastRuns> runs_;  // by CronJob
};

}  // namespace

void link(Snapshot& snapshot) {
  snapshot.workloads.clear();
  snapshot.templates.assign(snapshot.pods.size(), nullptr);
  Linker linker(snapshot);
  linker.link_pods();
  linker.add_idle_owners();
  linker.link_autoscalers();
}

}  // namespace plimsoll
