#include "model/assembler.h"

#include <algorithm>

namespace plimsoll {

void Assembler::add(ObjectValue value) {
  std::visit([this](auto& held) { this->take(std::move(held)); }, value);
}

void Assembler::take(const CapacityTrackingDriver& driver) {
  snapshot_.storage.capacity_tracking_drivers.push_back(driver.name);
}

void Assembler::take(const std::vector<AttachLimit>& limits) {
  snapshot_.storage.attach_limits.insert(snapshot_.storage.attach_limits.end(), limits.begin(), limits.end());
}

void Assembler::take(PodObject&& object) {
  const PodId pod = snapshot_.pods.add(std::move(object.pod));
  if (!object.states_priority) without_priority_.push_back(pod);
}

void Assembler::take(const LimitRange& range) {
  snapshot_.container_bounds.push_back(range.bounds);
  // Which of several ranges gives the default is undefined, so the largest is charged.
  Resources& defaults = snapshot_.admission.default_requests[range.bounds.space];
  raise_to(defaults, range.default_requests);
  // Every container gets a copy. Planning refuses a pod that asks for even this many, so more add nothing.
  constexpr std::size_t kMostDefaults = 300;
  while (defaults.others.size() > kMostDefaults) defaults.others.erase(std::prev(defaults.others.end()));
}

void Assembler::take(const PriorityClass& entry) {
  snapshot_.admission.priorities[entry.name] = entry.value;
  if (!entry.is_default) return;
  // Of several defaults, Kubernetes takes the lowest.
  std::int32_t& unnamed = snapshot_.admission.priorities.try_emplace("", entry.value).first->second;
  unnamed = std::min(unnamed, entry.value);
}

void Assembler::complete() {
  for (const PodId pod : without_priority_) give_priority(snapshot_.pods[pod].spec);
  for (Owner& owner : snapshot_.owners) {
    if (!owner.template_spec) continue;
    if (owner.template_spec->priority == 0) give_priority(owner.template_spec);
    give_default_requests(owner);
  }
  link(snapshot_);
  hold_pods_with_unsupported_templates();
}

template <class Change>
void Assembler::edit(std::shared_ptr<const PodSpec>& spec, Change change) {
  PodSpec copy = *spec;
  change(copy);
  spec = share_(std::move(copy));
}

void Assembler::give_priority(std::shared_ptr<const PodSpec>& spec) {
  const auto found = snapshot_.admission.priorities.find(spec->priority_class);
  if (found != snapshot_.admission.priorities.end())
    edit(spec, [&](PodSpec& copy) { copy.priority = found->second; });
}

void Assembler::give_default_requests(Owner& owner) {
  const auto found = snapshot_.admission.default_requests.find(owner.space);
  if (found == snapshot_.admission.default_requests.end()) return;
  edit(owner.template_spec, [&](PodSpec& copy) {
    for (Container& container : copy.containers) fill_missing(container.requests, found->second);
  });
}

// To move a running pod is to start one from its template, so that must be understood too.
void Assembler::hold_pods_with_unsupported_templates() {
  for (const PodId id : snapshot_.pods.ids()) {
    Pod& pod = snapshot_.pods[id];
    const PodSpec* source = snapshot_.templates[id].get();
    if (source == nullptr || source->unsupported.empty() || pod.pending()) continue;
    edit(pod.spec, [&](PodSpec& copy) { copy.unsupported = source->unsupported; });
  }
}

}  // namespace plimsoll
