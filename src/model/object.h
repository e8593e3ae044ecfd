// One Kubernetes object in the model's values, as a dump, a list page or a watch event gives it.
#pragma once

#include <variant>

#include "model/storage.h"
#include "model/workload.h"

namespace plimsoll {

// The prefix of plimsoll's own labels and annotations.
inline constexpr std::string_view kNotePrefix = "plimsoll.io/";

// It holds nothing that matters to a plan, like a finished pod, but still replaces an earlier version.
struct Inert {};

struct PodObject {
  Pod pod;
  bool states_priority = false;  // else its PriorityClass decides
  bool never_preempts = false;   // preemptionPolicy: Never
  // The reason and message of its PodScheduled condition, when that is False.
  std::string unscheduled_reason;
  std::string unscheduled_message;
};

struct NamespaceObject {
  std::string name;
  Labels labels;
};

struct PriorityClass {
  std::string name;
  std::int32_t value = 0;
  bool is_default = false;
};

struct LimitRange {
  ContainerBounds bounds;
  Resources default_requests;
};

struct CapacityTrackingDriver {
  std::string name;
};

// A Karpenter NodePool that removes only empty nodes, or none. One that consolidates is Inert.
struct QuietNodePool {
  std::string name;
};

using ObjectValue =
    std::variant<Inert, Node, PodObject, NamespaceObject, Owner, Autoscaler, Budget, LimitRange,
                 PriorityClass, Claim, Volume, StorageClass, std::vector<AttachLimit>, Attachment,
                 StorageCapacity, CapacityTrackingDriver, Service, QuietNodePool>;

// What writing to a live object needs. Readers of dumps may leave it empty.
struct Meta {
  std::string uid;
  std::string version;  // resourceVersion
  std::string controller_uid;
  Timestamp created;  // of any kind; unlike a Pod's own, a malformed one is refused
  Labels notes;       // the annotations under kNotePrefix, without it
};

struct Object {
  std::string_view kind;  // static text
  std::string key;        // "Pod shop/web-0" or "Node a": what makes two objects the same one
  ObjectValue value;
  Meta meta;
};

}  // namespace plimsoll
