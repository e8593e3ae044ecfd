#include "formats/objects/object.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>

#include "formats/objects/aims.h"
#include "formats/objects/decoders.h"

namespace plimsoll {
namespace {

enum class Scope : std::uint8_t { cluster, namespaced };

struct Kind {
  std::string_view name;
  std::string_view group;
  Scope scope;
  ObjectValue (*decode)(const RawObject&);
  bool live_only = false;
};

constexpr auto kKinds = std::to_array<Kind>({
    {"Pod", "", Scope::namespaced, decode_pod},
    {"Node", "", Scope::cluster, decode_node},
    {"Namespace", "", Scope::cluster, decode_namespace},
    {"ReplicaSet", "apps", Scope::namespaced, decode_owner},
    {"ReplicaSet", "extensions", Scope::namespaced, decode_owner},
    {"Deployment", "apps", Scope::namespaced, decode_owner},
    {"Deployment", "extensions", Scope::namespaced, decode_owner},
    {"DaemonSet", "apps", Scope::namespaced, decode_owner},
    {"DaemonSet", "extensions", Scope::namespaced, decode_owner},
    {"StatefulSet", "apps", Scope::namespaced, decode_owner},
    {"ReplicationController", "", Scope::namespaced, decode_owner},
    {"Job", "batch", Scope::namespaced, decode_owner},
    {"CronJob", "batch", Scope::namespaced, decode_owner},
    {"PodDisruptionBudget", "policy", Scope::namespaced, decode_budget},
    {"LimitRange", "", Scope::namespaced, decode_limit_range},
    {"PriorityClass", "scheduling.k8s.io", Scope::cluster, decode_priority_class},
    {"HorizontalPodAutoscaler", "autoscaling", Scope::namespaced, decode_horizontal_autoscaler},
    {"ScaledObject", "keda.sh", Scope::namespaced, decode_scaled_object},
    {"ScaledObject", "keda.k8s.io", Scope::namespaced, decode_scaled_object},
    {"VerticalPodAutoscaler", "autoscaling.k8s.io", Scope::namespaced, decode_vertical_autoscaler},
    {"PersistentVolumeClaim", "", Scope::namespaced, decode_claim},
    {"PersistentVolume", "", Scope::cluster, decode_volume},
    {"StorageClass", "storage.k8s.io", Scope::cluster, decode_storage_class},
    {"CSINode", "storage.k8s.io", Scope::cluster, decode_csi_node},
    {"CSIDriver", "storage.k8s.io", Scope::cluster, decode_csi_driver},
    {"VolumeAttachment", "storage.k8s.io", Scope::cluster, decode_attachment},
    {"CSIStorageCapacity", "storage.k8s.io", Scope::namespaced, decode_storage_capacity},
    {"Service", "", Scope::namespaced, decode_service},
    {"NodePool", "karpenter.sh", Scope::cluster, decode_node_pool, true},
});

template <class Same = std::equal_to<>>
const Kind* find_kind(const ObjectType& type, Same same = {}) {
  const std::string_view version = type.api_version;
  const std::size_t slash = version.find('/');
  const std::string_view group = version.substr(0, slash == std::string_view::npos ? 0 : slash);
  for (const Kind& kind : kKinds) {
    if (same(kind.name, type.kind) && (version.empty() || kind.group == group)) return &kind;
  }
  return nullptr;
}

// Kubernetes would refuse such a kind too. To ignore it would be to plan without the object.
bool is_misspelt(const ObjectType& type) {
  const auto same_letters = [](std::string_view known, const std::string& given) {
    return absl::EqualsIgnoreCase({known.data(), known.size()}, given);
  };
  const auto allowed = [](char letter) { return absl::ascii_isalnum(letter) || letter == '-'; };
  return !type.api_version.empty() &&
         (!std::ranges::all_of(type.kind, allowed) || find_kind(type, same_letters) != nullptr);
}

Field controlling_owner(Field metadata) {
  for (const Field owner : metadata["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner;
  }
  return {};
}

Timestamp read_timestamp(Field field) {
  const std::optional<Timestamp> time = read_time(field);
  if (field && !time) field.fail("expected a time", "write it like 2026-01-31T12:00:00Z");
  return time.value_or(Timestamp());
}

Meta read_meta(const RawObject& raw) {
  Meta meta{.uid = raw.metadata["uid"].string(),
            .version = raw.metadata["resourceVersion"].string(),
            .controller_uid = raw.controller_uid(),
            .created = read_timestamp(raw.metadata["creationTimestamp"])};
  for (const auto& [key, value] : raw.annotations.members()) {
    if (key.starts_with(kNotePrefix) && !is_aim(key))
      meta.notes.emplace(key.substr(kNotePrefix.size()), value.text());
  }
  return meta;
}

}  // namespace

std::string RawObject::controller_uid() const { return controlling_owner(metadata)["uid"].string(); }

Timestamp RawObject::past_time(Field field) const {
  return shared.note_time(read_time(field).value_or(Timestamp()));
}

ControllerRef RawObject::controller() const {
  const Field owner = controlling_owner(metadata);
  return {owner["kind"].string(), owner["name"].string()};
}

Field RawObject::condition(std::string_view condition_type) const {
  for (const Field entry : status["conditions"].items()) {
    if (entry["type"].text() == condition_type) return entry;
  }
  return {};
}

bool RawObject::forbids_disruption() const { return protects(annotations["karpenter.sh/do-not-disrupt"]); }

std::string object_key(std::string_view kind, std::string_view space, std::string_view name) {
  std::string key;
  key.reserve(kind.size() + space.size() + name.size() + 2);
  key.append(kind).append(" ");
  if (!space.empty()) key.append(space).append("/");
  key.append(name);
  return key;
}

std::string_view known_kind(const ObjectType& type) {
  const Kind* kind = find_kind(type);
  return kind == nullptr ? "" : kind->name;
}

std::optional<Object> decode_object(Field object, const ObjectType& type, SharedParts& shared,
                                    DecodeFor purpose) {
  const bool live = purpose == DecodeFor::live_loop;
  const Kind* kind = find_kind(type);
  if (kind == nullptr && is_misspelt(type)) {
    object.fail("the kind is misspelt", "write it as kubectl api-resources does, such as Pod");
  }
  if (kind == nullptr || (kind->live_only && !live)) return std::nullopt;
  const Field metadata = object["metadata"];
  const std::string space = kind->scope == Scope::namespaced ? metadata["namespace"].string("default") : "";
  const std::string name = metadata["name"].string();
  if (name.empty()) {
    object.fail("this " + type.kind + " has no metadata.name", "name it, or save it again with kubectl");
  }
  try {
    const RawObject raw{
        type,   space, name, object, metadata, metadata["annotations"], object["spec"], object["status"],
        shared, live};
    return Object{kind->name, object_key(kind->name, space, name), kind->decode(raw),
                  live ? read_meta(raw) : Meta{}};
  } catch (FieldError& error) {
    error.object = object_key(kind->name, printable(space), printable(name));
    throw;
  }
}

}  // namespace plimsoll
