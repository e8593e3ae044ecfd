#include "control/scope.h"

#include <algorithm>

namespace plimsoll {
namespace {

class ScopeRules {
 public:
  ScopeRules(const Context& context, View& view, Cooldowns cooldowns)
      : context_(context),
        options_(context.options),
        view_(view),
        snapshot_(view.snapshot),
        cooldowns_(cooldowns) {
    for (const Service& service : snapshot_.services) {
      if (service.selector.contains(kTemplateHashLabel)) services_.push_back(&service);
    }
    for (Node& node : snapshot_.nodes) {
      const std::string* pool = find_label(node.labels, "karpenter.sh/nodepool");
      const bool theirs = pool != nullptr && !options_.moves_on_karpenter_nodes && !options_.undo &&
                          context.store.find(key_of("NodePool", *pool)) == nullptr;
      karpenters_.push_back(theirs);
      node.cordoned |= theirs;
    }
  }

  std::set<PodId> apply() && {
    for (const Workload& workload : snapshot_.workloads) {
      const char* untouchable = why_untouchable(workload);
      const char* immovable = untouchable != nullptr ? untouchable : why_immovable(workload);
      for (const PodId id : workload.pods) restrict_pod(id, workload, untouchable, immovable);
    }
    return std::move(guests_);
  }

 private:
  void restrict_pod(PodId id, const Workload& workload, const char* untouchable, const char* immovable) {
    Pod& pod = snapshot_.pods[id];
    if (pod.node != kNoNode && karpenters_[pod.node])
      untouchable = immovable = "runs on nodes that Karpenter consolidates";
    const bool steerable = untouchable == nullptr && context_.is_ours(pod) && replacements_are_ours(workload);
    pod.unresizable_because = untouchable != nullptr || steerable ? untouchable : "has another scheduler";
    if (pod.pending()) return;
    pod.pinned_because = immovable != nullptr ? immovable : why_pinned(id, workload, steerable);
    if (pod.pinned_because == nullptr && !steerable) guests_.insert(id);
  }

  [[nodiscard]] const Owner& owner(const Workload& workload) const {
    return snapshot_.owners[*workload.owner];
  }

  [[nodiscard]] const char* why_untouchable(const Workload& workload) const {
    if (!context_.in_scope(workload.space)) return kOutsideNamespaces;
    const bool known =
        workload.kind == "Deployment" || workload.kind == "StatefulSet" || workload.kind == "ReplicaSet";
    if (!known || !workload.owner || !owner(workload).template_spec)
      return "is not a Deployment, StatefulSet or ReplicaSet";
    if (owner(workload).rolling_out && !options_.moves_during_rollouts) return "is in mid-rollout";
    return nullptr;
  }

  [[nodiscard]] const char* why_immovable(const Workload& workload) const {
    if (!options_.rebalance && !options_.undo) return "stays, since --rebalance is off";
    for (const PodId id : workload.pods) {
      const Object* object = view_.objects[id];
      const Pod& pod = snapshot_.pods[id];
      if (object == nullptr || !pod.ready || pod.terminating || pod.node == kNoNode ||
          !snapshot_.nodes[pod.node].ready) {
        return "has a replica that is not ready";
      }
      if (cooldowns_ == Cooldowns::apply && context_.now < object->meta.created + options_.cooldown)
        return "changed within --cooldown";
    }
    // A surplus replica is about to be deleted, so it cannot stand in for the one that moves.
    return std::cmp_equal(workload.pods.size(), owner(workload).replicas) ? nullptr : "is being scaled";
  }

  [[nodiscard]] bool replacements_are_ours(const Workload& workload) const {
    const std::string& named = owner(workload).template_spec->scheduler_name;
    const auto space = snapshot_.namespaces.find(workload.space);
    return named == options_.scheduler_name ||
           (named == PodSpec().scheduler_name && space != snapshot_.namespaces.end() &&
            says_true(space->second, kScheduleLabel));
  }

  [[nodiscard]] const char* why_pinned(PodId id, const Workload& workload, bool steerable) const {
    const Pod& pod = snapshot_.pods[id];
    if (!steerable && !options_.undo && !says_true(view_.objects[id]->meta.notes, kMovableNote))
      return "has another scheduler";
    if (workload.pods.size() > 1 || pod.consent == EvictionConsent::given || workload.kind != "Deployment")
      return nullptr;
    if (!pod.labels->contains(kTemplateHashLabel)) return "has one ready pod, which has no pod-template-hash";
    const auto selects_it = [&](const Service* service) {
      return service->space == pod.space && std::ranges::includes(*pod.labels, service->selector);
    };
    return std::ranges::any_of(services_, selects_it)
               ? "has one ready pod, which a Service selects by its template hash"
               : nullptr;
  }

  const Context& context_;
  const ControlOptions& options_;
  View& view_;
  Snapshot& snapshot_;
  Cooldowns cooldowns_;
  std::vector<const Service*> services_;
  IdVector<NodeId, bool> karpenters_;
  std::set<PodId> guests_;
};

}  // namespace

std::set<PodId> restrict_to_scope(const Context& context, View& view, Cooldowns cooldowns) {
  return ScopeRules(context, view, cooldowns).apply();
}

}  // namespace plimsoll
