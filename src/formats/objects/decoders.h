// One decoder for each kind, and the metadata that they all read. object.cpp chooses among them.
#pragma once

#include "formats/objects/object.h"

namespace plimsoll {

struct RawObject {
  const ObjectType& type;
  const std::string& space;  // empty for a cluster-wide kind
  const std::string& name;
  Field root;
  Field metadata;
  Field annotations;
  Field spec;
  Field status;
  SharedParts& shared;
  bool live;  // for the live loop, rather than for a plan

  [[nodiscard]] bool terminating() const { return static_cast<bool>(metadata["deletionTimestamp"]); }
  [[nodiscard]] bool status_is_behind() const {
    return status["observedGeneration"].int64() < metadata["generation"].int64();
  }
  // Zero when it is absent or malformed. It moves the dump's clock on.
  [[nodiscard]] Timestamp past_time(Field field) const;
  [[nodiscard]] ControllerRef controller() const;
  [[nodiscard]] std::string controller_uid() const;
  [[nodiscard]] Field condition(std::string_view condition_type) const;
  [[nodiscard]] bool ready() const { return condition("Ready")["status"].text() == "True"; }
  // Karpenter's annotation. A duration counts for ever, since a plan has no clock.
  [[nodiscard]] bool forbids_disruption() const;
};

// Any value but "false" switches a protective annotation on.
[[nodiscard]] inline bool protects(Field annotation) { return annotation.text("false") != "false"; }

ObjectValue decode_node(const RawObject& raw);
ObjectValue decode_namespace(const RawObject& raw);
ObjectValue decode_node_pool(const RawObject& raw);
ObjectValue decode_pod(const RawObject& raw);

ObjectValue decode_owner(const RawObject& raw);
ObjectValue decode_service(const RawObject& raw);
ObjectValue decode_budget(const RawObject& raw);
ObjectValue decode_limit_range(const RawObject& raw);
ObjectValue decode_priority_class(const RawObject& raw);
ObjectValue decode_horizontal_autoscaler(const RawObject& raw);
ObjectValue decode_scaled_object(const RawObject& raw);
ObjectValue decode_vertical_autoscaler(const RawObject& raw);

ObjectValue decode_claim(const RawObject& raw);
ObjectValue decode_volume(const RawObject& raw);
ObjectValue decode_storage_class(const RawObject& raw);
ObjectValue decode_csi_node(const RawObject& raw);
ObjectValue decode_csi_driver(const RawObject& raw);
ObjectValue decode_attachment(const RawObject& raw);
ObjectValue decode_storage_capacity(const RawObject& raw);

// A pod's spec or a template's, without what only a status can tell.
[[nodiscard]] PodSpec read_pod_spec(Field source, const Labels& labels, Field annotations);

// The in-tree disk that a pod's volume or a PersistentVolume's spec names, if any, once for each way to it.
[[nodiscard]] std::vector<InlineDisk> read_in_tree_disk(Field volume);

// Empty text is `any`; an effect that plimsoll does not know is nothing.
[[nodiscard]] std::optional<TaintEffect> read_taint_effect(Field effect);

}  // namespace plimsoll
