// Controllers, and what governs their pods: services, budgets, limit ranges, priority classes and
// autoscalers.
#include <algorithm>

#include "formats/objects/aims.h"
#include "formats/objects/amounts.h"
#include "formats/objects/decoders.h"
#include "formats/objects/dependencies.h"
#include "formats/objects/selectors.h"

namespace plimsoll {
namespace {

double read_ratio(Field ratio) {
  return static_cast<double>(read_amount(ratio, QuantityScale::milli)) / 1000;
}

// Zero is no bound.
void tighten(double& bound, double other) {
  if (other > 0 && (bound == 0 || other < bound)) bound = other;
}

bool targets_utilisation(Field metric) {
  for (const char* source : {"resource", "containerResource"}) {
    const Field resource = metric[source];
    const Field target = resource["target"];
    // The first is the spelling of v2beta1 and of v1's annotation.
    if (resource["targetAverageUtilization"] || target["averageUtilization"] ||
        target["type"].text() == "Utilization") {
      return true;
    }
  }
  return false;
}

// An autoscaler with no metrics targets 80% of the CPU request.
bool any_targets_utilisation(Field metrics) {
  const std::vector<Field> items = metrics.items();
  return items.empty() || std::ranges::any_of(items, targets_utilisation);
}

// autoscaling/v1 has a field for CPU utilisation only, and keeps other metrics as JSON in an annotation.
// One that cannot be read is taken to target utilisation, which leaves the workload alone.
bool annotation_targets_utilisation(Field annotation) {
  JsonParser parser;
  const std::optional<Field> metrics = parser.parse(std::string(annotation.text("[]")));
  try {
    return !metrics || any_targets_utilisation(*metrics);
  } catch (const FieldError&) {
    return true;
  }
}

ControllerRef read_target(Field reference) {
  return {reference["kind"].string(), reference["name"].string()};
}

bool is_rolling_out(const RawObject& raw) {
  const bool stateful = raw.type.kind == "StatefulSet";
  if (!stateful && raw.type.kind != "Deployment") return false;
  if (raw.status_is_behind()) return true;
  // A StatefulSet counts a terminating pod as a replica but not as updated, so the counts alone mislead.
  if (stateful && raw.status["currentRevision"].text() == raw.status["updateRevision"].text()) return false;
  return raw.status["updatedReplicas"].int32() < raw.status["replicas"].int32();
}

// For each round of its pods. A Job that had to retry says little about the next.
std::optional<Seconds> time_taken(const RawObject& raw) {
  const Timestamp start = raw.past_time(raw.status["startTime"]);
  const Timestamp end = raw.past_time(raw.status["completionTime"]);
  if (start == Timestamp() || end < start || raw.status["failed"].int32() > 0) return std::nullopt;
  const std::int64_t at_once = std::max(raw.spec["parallelism"].int32(1), 1);
  const std::int64_t pods = std::max(raw.spec["completions"].int32(1), 1);
  return (end - start) / ((pods + at_once - 1) / at_once);
}

// A ReplicaSet only has copies of its Deployment's annotations, which may be out of date.
void read_timing(const RawObject& raw, Owner& owner) {
  owner.created = raw.past_time(raw.metadata["creationTimestamp"]);
  if (owner.kind == "Job") owner.took = time_taken(raw);
  if (owner.kind == "CronJob") {
    owner.aims = read_aims(raw.annotations, raw.spec["jobTemplate"]["metadata"]["annotations"]);
  } else if (owner.kind == "Job" || owner.kind == "Deployment" || owner.kind == "StatefulSet") {
    owner.aims = read_aims(raw.annotations);
  }
}

// In the order in which Kubernetes lets these settings override each other.
void read_routing(const RawObject& raw, Service& service) {
  const Field older = raw.annotations["service.kubernetes.io/topology-aware-hints"];
  const std::string_view mode =
      (older ? older : raw.annotations["service.kubernetes.io/topology-mode"]).text();
  const std::string_view preference = raw.spec["trafficDistribution"].text();
  const bool node_only = service.node_only = raw.spec["internalTrafficPolicy"].text() == "Local";
  service.apportions = !node_only && (mode == "Auto" || mode == "auto");
  if (node_only || (!service.apportions && preference == "PreferSameNode")) {
    service.routing = Routing::local;
  } else if (service.apportions || preference == "PreferClose" || preference == "PreferSameZone") {
    service.routing = Routing::same_zone;
  }
}

}  // namespace

ObjectValue decode_owner(const RawObject& raw) {
  Owner owner{
      .kind = raw.type.kind,
      .space = raw.space,
      .name = raw.name,
      .controller = raw.controller(),
      .replicas = raw.spec["replicas"].int32(1),
      .rolling_out = is_rolling_out(raw),
      .recreates = raw.type.kind == "Deployment" &&
                   raw.spec["strategy"]["type"].text("RollingUpdate") != "RollingUpdate",
  };
  read_timing(raw, owner);
  if (const Field annotation = raw.annotations[kDependsOn]; annotation.is_text()) {
    read_dependencies(annotation.text(), owner);
  } else if (annotation) {
    owner.dependency_fault = "it is not text";
  }
  const Field pod = (owner.kind == "CronJob" ? raw.spec["jobTemplate"]["spec"] : raw.spec)["template"];
  if (!pod["spec"]) return owner;
  owner.template_labels = raw.shared.share(read_labels(pod["metadata"]["labels"]));
  PodSpec spec = read_pod_spec(pod["spec"], *owner.template_labels, pod["metadata"]["annotations"]);
  if (!pod["spec"]["nodeName"].text().empty()) spec.unsupported = "its template sets nodeName";
  owner.template_spec = raw.shared.share(std::move(spec));
  return owner;
}

ObjectValue decode_service(const RawObject& raw) {
  Labels selector = read_labels(raw.spec["selector"]);
  if (selector.empty()) return Inert{};
  if (raw.spec["type"].text() == "ExternalName") return Inert{};
  Service service{raw.space, raw.name, std::move(selector)};
  service.headless = raw.spec["clusterIP"].text() == "None";
  if (!service.headless) read_routing(raw, service);
  return service;
}

ObjectValue decode_budget(const RawObject& raw) {
  SelectorReader selectors;
  Budget budget{
      .space = raw.space,
      .name = raw.name,
      .selector = selectors.labels(raw.spec["selector"]),
      .disruptions_allowed = std::max(0, raw.status["disruptionsAllowed"].int32()),
      .current_healthy = raw.status["currentHealthy"].int32(),
      .desired_healthy = raw.status["desiredHealthy"].int32(),
      .stale = !raw.status["disruptionsAllowed"] || raw.status_is_behind(),
      .always_allows_unready = raw.spec["unhealthyPodEvictionPolicy"].text() == "AlwaysAllow",
  };
  if (selectors.met_unknown_operator()) {
    budget.stale = true;  // so that no pod that it might select moves
  } else if (raw.type.api_version == "policy/v1beta1" && budget.selector && budget.selector->empty()) {
    budget.selector.reset();
  }
  return budget;
}

ObjectValue decode_limit_range(const RawObject& raw) {
  LimitRange range{.bounds = {.space = raw.space}};
  bool for_containers = false;
  for (const Field entry : raw.spec["limits"].items()) {
    if (entry["type"].text() != "Container") continue;
    for_containers = true;
    raise_to(range.bounds.min, read_resources(entry["min"]));
    tighten(range.bounds.max_cpu_ratio, read_ratio(entry["maxLimitRequestRatio"]["cpu"]));
    tighten(range.bounds.max_memory_ratio, read_ratio(entry["maxLimitRequestRatio"]["memory"]));
    // Each stands in for the next, as the API server defaults them.
    for (const char* source : {"min", "max", "default", "defaultRequest"}) {
      range.default_requests = read_resources(entry[source], std::move(range.default_requests));
    }
  }
  if (!for_containers) return Inert{};
  return range;
}

ObjectValue decode_priority_class(const RawObject& raw) {
  return PriorityClass{raw.name, raw.root["value"].int32(), raw.root["globalDefault"].flag()};
}

ObjectValue decode_horizontal_autoscaler(const RawObject& raw) {
  const Field metrics = raw.spec["metrics"];
  return Autoscaler{
      .space = raw.space,
      .target = read_target(raw.spec["scaleTargetRef"]),
      .targets_utilisation = raw.spec["targetCPUUtilizationPercentage"] ||
                             (metrics ? any_targets_utilisation(metrics)
                                      : annotation_targets_utilisation(
                                            raw.annotations["autoscaling.alpha.kubernetes.io/metrics"])),
  };
}

ObjectValue decode_scaled_object(const RawObject& raw) {
  const Field target = raw.spec["scaleTargetRef"];
  const auto on_utilisation = [](Field trigger) {
    const std::string_view type = trigger["type"].text();
    return (type == "cpu" || type == "memory") &&
           trigger["metricType"].text(trigger["metadata"]["type"].text()) != "AverageValue";
  };
  return Autoscaler{
      .space = raw.space,
      .target = {target["kind"].string("Deployment"), target["name"].string(target["deploymentName"].text())},
      .targets_utilisation = std::ranges::any_of(raw.spec["triggers"].items(), on_utilisation),
  };
}

ObjectValue decode_vertical_autoscaler(const RawObject& raw) {
  if (raw.spec["updatePolicy"]["updateMode"].text() == "Off") return Inert{};
  return Autoscaler{.space = raw.space, .target = read_target(raw.spec["targetRef"]), .vertical = true};
}

}  // namespace plimsoll
