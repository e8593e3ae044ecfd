#include "control/fault_notices.h"

#include <fmt/format.h>

#include <span>

namespace plimsoll {
namespace {

template <class Annotated>
std::span<const std::string> faults_on(const Annotated* object) {
  if (object == nullptr || !object->aims) return {};
  return object->aims->faults;
}

std::span<const std::string> faults_of_owner(const Object* object) {
  return faults_on(object == nullptr ? nullptr : std::get_if<Owner>(&object->value));
}

}  // namespace

void FaultNotices::changed(const Object* before, const Object* after) {
  if (before != nullptr && (after == nullptr || after->meta.uid != before->meta.uid)) {
    faulty_owners_.erase(before->key);
    edited_owners_.erase(before->key);
    suspects_.erase(before->key);
    told_.erase(before->key);
    before = nullptr;
  }
  if (after == nullptr) return;
  if (const auto* pod = std::get_if<PodObject>(&after->value)) {
    if (!faulty_owners_.empty() || !faults_on(&pod->pod).empty()) suspects_.insert(after->key);
  } else if (const auto* owner = std::get_if<Owner>(&after->value)) {
    faults_on(owner).empty() ? void(faulty_owners_.erase(after->key))
                             : void(faulty_owners_.insert(after->key));
    // Watches race, so a pod may be seen before the ReplicaSet or Job that links it to a faulty owner.
    const bool links =
        before == nullptr && !faulty_owners_.empty() &&
        faulty_owners_.contains(key_of(owner->controller.kind, owner->space, owner->controller.name));
    if (links || !std::ranges::equal(faults_of_owner(before), faults_on(owner)))
      edited_owners_.insert(after->key);
  }
}

void FaultNotices::suspect_pods_under(const Object& object) {
  for (const Object* pod : context_.store.pods_of(object.meta.uid)) suspects_.insert(pod->key);
  const auto& owner = std::get<Owner>(object.value);
  if (owner.kind != "Deployment" && owner.kind != "CronJob") return;
  for (const Object* child : context_.store.of_kind(owner.kind == "CronJob" ? "Job" : "ReplicaSet")) {
    const auto& below = std::get<Owner>(child->value);
    if (below.space == owner.space && below.controller.name == owner.name &&
        below.controller.kind == owner.kind)
      suspect_pods_under(*child);
  }
}

std::set<std::string> FaultNotices::faults_of(const Pod& pod) const {
  const auto [controller, above] = owners_of(context_.store, pod);
  std::set<std::string> faults;
  for (const auto some : {faults_on(&pod), faults_on(controller), faults_on(above)})
    faults.insert(some.begin(), some.end());
  return faults;
}

void FaultNotices::step() {
  for (const std::string& key : std::exchange(edited_owners_, {}))
    suspect_pods_under(*context_.store.find(key));
  for (const std::string& key : std::exchange(suspects_, {})) {
    const Object& object = *context_.store.find(key);
    const auto& seen = std::get<PodObject>(object.value);
    if (!context_.is_ours(seen.pod)) continue;
    const std::set<std::string> faults = faults_of(seen.pod);
    if (faults.empty()) continue;
    const bool is_news = !std::ranges::includes(std::exchange(told_[key], faults), faults);
    if (is_news && (has_stepped_ || (seen.pod.pending() && seen.unscheduled_reason.empty())))
      context_.send(
          Announce{ref_to(object), true, "InvalidAnnotation", fmt::format("{}", fmt::join(faults, "; "))});
  }
  has_stepped_ = true;
}

}  // namespace plimsoll
