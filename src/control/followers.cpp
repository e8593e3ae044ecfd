#include "control/followers.h"

#include "control/loan_note.h"
#include "control/loans.h"
#include "model/latency_aims.h"
#include "planner/resize_limits.h"

namespace plimsoll {
namespace {

// Without plimsoll.io/cpu-bounds, as multiples of the baseline.
constexpr double kUsualLeastShare = 0.5;
constexpr double kUsualMostShare = 4;

std::string objection_to_following(const Workload& workload, const Pod& pod) {
  if (pod.unresizable_because != nullptr) return std::string("it ") + pod.unresizable_because;
  for (const char* objection : {objection_to_resizing(workload), objection_to_resizing(*pod.spec)}) {
    if (objection != nullptr) return objection;
  }
  return "";
}

ShareHolder bounded_share(const Snapshot& snapshot, const Pod& pod, const Container& container,
                          Millicores original, const LatencyAims& aims) {
  const auto usual = [&](double share) {
    return Millicores{round_up_request(share * static_cast<double>(original.value), Metric::cpu)};
  };
  const Millicores least = std::max({aims.least_cpu.value_or(usual(kUsualLeastShare)),
                                     {least_request(snapshot, pod.space, container, Metric::cpu)},
                                     {kSmallestRequest.cpu}});
  const Millicores most =
      std::min(aims.most_cpu.value_or(usual(kUsualMostShare)), {most_request(container, Metric::cpu)});
  const Millicores cpu = container.requests.cpu;
  return {.cpu = cpu, .original = original, .least = std::min(least, cpu), .most = std::max(most, cpu)};
}

}  // namespace

bool awaits_kubelet(const Pod& pod) {
  return std::ranges::any_of(pod.spec->containers, [](const Container& container) {
    return container.role == ContainerRole::app && container.allocated &&
           container.allocated->cpu != container.requests.cpu;
  });
}

Follower as_follower(const Context& context, const View& view, PodId id) {
  const Snapshot& snapshot = view.snapshot;
  const Pod& pod = snapshot.pods[id];
  const Object* object = view.objects[id];
  const LatencyAims aims = latency_aims(snapshot, pod);
  if (object == nullptr || pod.node == kNoNode || !snapshot.nodes[pod.node].ready || pod.terminating)
    return {};
  const bool only_settles = aims.target <= 0 || !pod.ready;
  if (only_settles && !deals_in_loans(context, *object)) return {};
  if (std::string why = objection_to_following(snapshot.workloads[pod.workload], pod); !why.empty())
    return {.left_alone = std::move(why)};

  const std::string& scheduler = context.options.scheduler_name;
  if (object->meta.notes.contains(kOriginalRequestsNote) && !original_requests(*object, scheduler))
    return {.left_alone = "its original requests cannot be read"};
  std::optional<Requests> baseline =
      deals_in_loans(context, *object) ? loan_baseline(*object, scheduler) : requests_of(*pod.spec);
  if (!baseline || baseline->empty()) return {.left_alone = "its baseline cannot be read"};
  const ContainerRequests largest = std::ranges::max(*baseline, {}, &ContainerRequests::cpu);
  const Millicores original = largest.cpu.value_or(Millicores{});
  const auto container = std::ranges::find(pod.spec->containers, largest.container, &Container::name);
  if (container == pod.spec->containers.end() || original == Millicores{})
    return {.left_alone = "it requests no CPU"};
  if (container->cpu_resize_restarts) return {.left_alone = "a change of its CPU would restart it"};

  // A pod that is warming up is slow for reasons of its own.
  if (context.now < object->meta.created + context.options.cooldown || pod.resize_infeasible ||
      awaits_kubelet(pod) || context.intentions.resizing.contains(object->key) ||
      context.intentions.reserved.contains(object->key) || context.is_replacement(object->key))
    return {};
  ShareHolder share = bounded_share(snapshot, pod, *container, original, aims);
  if (only_settles) share.most = std::clamp(original, share.cpu, share.most);
  return {.container = container->name,
          .baseline = std::move(*baseline),
          .target = only_settles ? 0 : aims.target,
          .share = share};
}

bool follows_target(const Context& context, const Pod& pod) {
  if (!context.options.follows_latency) return false;
  const auto owner_of = [&](const ControllerRef& controller) {
    return context.store.get<Owner>(key_of(controller.kind, pod.space, controller.name));
  };
  const Owner* owner = owner_of(pod.controller);
  if (owner != nullptr && owner->controller.kind == "Deployment") owner = owner_of(owner->controller);
  return latency_aims(&pod, owner).target > 0;
}

}  // namespace plimsoll
