// Nodes, their pools, and namespaces.
#include "formats/objects/aims.h"
#include "formats/objects/amounts.h"
#include "formats/objects/decoders.h"
#include "formats/objects/guards.h"
#include "formats/objects/selectors.h"

namespace plimsoll {

std::optional<TaintEffect> read_taint_effect(Field effect) {
  const std::string_view name = effect.text();
  if (name.empty()) return TaintEffect::any;
  if (name == "NoSchedule") return TaintEffect::no_schedule;
  if (name == "PreferNoSchedule") return TaintEffect::prefer_no_schedule;
  if (name == "NoExecute") return TaintEffect::no_execute;
  return std::nullopt;
}

ObjectValue decode_node(const RawObject& raw) {
  // The API server defaults allocatable to capacity.
  const Field allocatable = raw.status["allocatable"];
  Node node{
      .name = raw.name,
      .labels = read_labels(raw.metadata["labels"]),
      .allocatable = read_resources(allocatable ? allocatable : raw.status["capacity"]),
      .ready = raw.ready(),
      .cordoned = raw.spec["unschedulable"].flag() || raw.terminating(),
      .asks_to_stay = raw.forbids_disruption() ||
                      protects(raw.annotations["karpenter.sh/do-not-consolidate"]) ||
                      protects(raw.annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"]),
  };
  node.speed = read_speed(node.labels).value_or(1);
  // A kubelet reports every five minutes, which makes this the best clock of a quiet cluster.
  std::ignore = raw.past_time(raw.condition("Ready")["lastHeartbeatTime"]);
  constexpr std::size_t kMostTaints = 1000;
  for (const Field taint : bounded_items(raw.spec["taints"], kMostTaints, "taints")) {
    const TaintEffect effect = read_taint_effect(taint["effect"]).value_or(TaintEffect::any);
    node.taints.push_back({taint["key"].string(), taint["value"].string(),
                           effect == TaintEffect::any ? TaintEffect::no_schedule : effect});
  }
  return node;
}

ObjectValue decode_node_pool(const RawObject& raw) {
  const Field disruption = raw.spec["disruption"];
  const bool quiet = disruption["consolidationPolicy"].text() == "WhenEmpty" ||
                     disruption["consolidateAfter"].text() == "Never";
  if (!quiet) return Inert{};
  return QuietNodePool{raw.name};
}

ObjectValue decode_namespace(const RawObject& raw) {
  NamespaceObject space{raw.name, read_labels(raw.metadata["labels"])};
  space.labels["kubernetes.io/metadata.name"] = space.name;
  return space;
}

}  // namespace plimsoll
