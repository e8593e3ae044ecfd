#include "rules/requests.h"

#include <algorithm>

namespace plimsoll {
namespace {

Resources held_by(const Container& container, bool resize_infeasible) {
  if (!container.allocated || container.role == ContainerRole::init) return container.requests;
  Resources held = *container.allocated;
  if (!resize_infeasible) raise_to(held, container.requests);
  return held;
}

}  // namespace

Resources effective_request(const PodSpec& spec, bool resize_infeasible) {
  Resources running;
  Resources sidecars;
  Resources starting;
  for (const Container& container : spec.containers) {
    Resources own = held_by(container, resize_infeasible);
    if (container.role == ContainerRole::init) {
      add_to(own, sidecars);
      raise_to(starting, own);
    } else {
      add_to(running, own);
      if (container.role == ContainerRole::sidecar) add_to(sidecars, own);
    }
  }
  raise_to(running, starting);

  if (spec.pod_requests.cpu.value > 0) running.cpu = spec.pod_requests.cpu;
  if (spec.pod_requests.memory.value > 0) running.memory = spec.pod_requests.memory;
  for (const auto& [name, amount] : spec.pod_requests.others) {
    if (name.starts_with("hugepages-") && amount > 0) running.others[name] = amount;
  }
  add_to(running, spec.overhead);
  return running;
}

PodSpec as_replaced(PodSpec spec, const PodSpec* source) {
  for (Container& container : spec.containers) container.allocated.reset();
  if (source == nullptr) return spec;
  for (const Container& original : source->containers) {
    const auto twin = std::ranges::find(spec.containers, original.name, &Container::name);
    if (twin == spec.containers.end()) {
      spec.containers.push_back(original);
    } else {
      raise_to(twin->requests, original.requests);
    }
  }
  return spec;
}

Resources replacement_request(PodSpec spec, const PodSpec* source,
                              std::span<const ContainerRequests> requests) {
  spec = resized(as_replaced(std::move(spec), source), requests);
  Resources request = effective_request(spec);
  if (source == nullptr) return request;
  spec.pod_requests = source->pod_requests;
  spec.overhead = source->overhead;
  raise_to(request, effective_request(spec));
  return request;
}

PodSpec resized(PodSpec spec, std::span<const ContainerRequests> requests) {
  for (Container& container : spec.containers) {
    const auto change = std::ranges::find(requests, container.name, &ContainerRequests::container);
    if (change == requests.end()) continue;
    container.requests.cpu = change->cpu.value_or(container.requests.cpu);
    container.requests.memory = change->memory.value_or(container.requests.memory);
    if (container.allocated) {
      container.allocated->cpu = change->cpu.value_or(container.allocated->cpu);
      container.allocated->memory = change->memory.value_or(container.allocated->memory);
    }
  }
  return spec;
}

bool requests_cpu_and_memory(const PodSpec& spec) {
  return std::ranges::all_of(spec.containers, [](const Container& container) {
    return container.requests.cpu.value > 0 && container.requests.memory.value > 0;
  });
}

QosClass qos_class(const PodSpec& spec) {
  bool asks = false;
  bool pinned = true;
  const auto visit = [&](const Resources& requests, const Resources& limits) {
    asks |= requests.cpu.value > 0 || requests.memory.value > 0 || limits.cpu.value > 0 ||
            limits.memory.value > 0;
    pinned &= limits.cpu.value > 0 && limits.memory.value > 0 && requests.cpu == limits.cpu &&
              requests.memory == limits.memory;
  };
  if (spec.pod_requests != Resources{} || spec.pod_limits != Resources{}) {
    visit(spec.pod_requests, spec.pod_limits);
  } else {
    for (const Container& container : spec.containers) visit(container.requests, container.limits);
  }
  if (!asks) return QosClass::best_effort;
  return pinned ? QosClass::guaranteed : QosClass::burstable;
}

}  // namespace plimsoll
