// What the scheduler reserves for a pod, now and after a move or a resize.
#pragma once

#include <span>

#include "model/plan.h"
#include "model/pod_spec.h"

namespace plimsoll {

// The larger of the running and the start-up total, or the pod-level request, plus overhead.
// Containers count what an unfinished resize still holds. The pod's own slot is not included.
[[nodiscard]] Resources effective_request(const PodSpec& spec, bool resize_infeasible = false);

// The containers of its replacement: nothing is allocated yet, and no request is below the template's, if
// there is one.
[[nodiscard]] PodSpec as_replaced(PodSpec spec, const PodSpec* source);

// The effective request of that replacement, once `requests` has resized it.
[[nodiscard]] Resources replacement_request(PodSpec spec, const PodSpec* source,
                                            std::span<const ContainerRequests> requests = {});

// The spec once the kubelet has applied these requests.
[[nodiscard]] PodSpec resized(PodSpec spec, std::span<const ContainerRequests> requests);

// Whether every container requests both.
[[nodiscard]] bool requests_cpu_and_memory(const PodSpec& spec);

enum class QosClass : std::uint8_t { best_effort, burstable, guaranteed };
[[nodiscard]] QosClass qos_class(const PodSpec& spec);

}  // namespace plimsoll
