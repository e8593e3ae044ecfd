// A pod: its identity, its state, and what its annotations allow.
#include <algorithm>

#include "formats/objects/aims.h"
#include "formats/objects/amounts.h"
#include "formats/objects/decoders.h"
#include "formats/objects/selectors.h"

namespace plimsoll {
namespace {

EvictionConsent read_consent(const RawObject& raw) {
  if (raw.forbids_disruption() || protects(raw.annotations["karpenter.sh/do-not-evict"])) {
    return EvictionConsent::refused;
  }
  const std::string_view safe = raw.annotations["cluster-autoscaler.kubernetes.io/safe-to-evict"].text();
  if (safe.empty()) return EvictionConsent::unstated;
  return safe == "true" ? EvictionConsent::given : EvictionConsent::refused;
}

void read_claims(const RawObject& raw, Pod& pod) {
  std::vector<std::string>& claims = pod.claims;
  for (const Field volume : raw.spec["volumes"].items()) {
    if (const Field claim = volume["persistentVolumeClaim"]) {
      claims.push_back(claim["claimName"].string());
    } else if (volume["ephemeral"]) {
      claims.push_back(raw.name + "-" + volume["name"].string());
      pod.ephemeral_claims.push_back({claims.back(), raw.metadata["uid"].string()});
    }
  }
  // A pod may mount one claim as several volumes, and is still its only user.
  std::sort(claims.begin(), claims.end());
  claims.erase(std::unique(claims.begin(), claims.end()), claims.end());
}

std::optional<Resources> read_allocated(Field status) {
  const Field enacted = status["resources"]["requests"];
  const Field admitted = status["allocatedResources"];
  if (!enacted && !admitted) return std::nullopt;
  Resources allocated = read_resources(enacted);
  raise_to(allocated, read_resources(admitted));
  return allocated;
}

void read_container_statuses(Field pod_status, Pod& pod, PodSpec& spec) {
  std::map<std::string_view, Field> statuses;
  for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Field status : pod_status[list].items()) {
      statuses[status["name"].text()] = status;
      for (const char* state : {"state", "lastState"}) {
        pod.oom_killed |= status[state]["terminated"]["reason"].text() == "OOMKilled";
      }
    }
  }
  for (Container& container : spec.containers) {
    const auto status = statuses.find(container.name);
    if (status != statuses.end()) container.allocated = read_allocated(status->second);
  }
}

void read_scheduling_state(const RawObject& raw, PodObject& object) {
  object.never_preempts = raw.spec["preemptionPolicy"].text() == "Never";
  const Field scheduled = raw.condition("PodScheduled");
  if (scheduled["status"].text() != "False") return;
  object.unscheduled_reason = scheduled["reason"].text();
  object.unscheduled_message = scheduled["message"].text();
}

}  // namespace

ObjectValue decode_pod(const RawObject& raw) {
  const std::string_view phase = raw.status["phase"].text();
  if (phase == "Succeeded" || phase == "Failed") return Inert{};
  if (raw.spec["containers"].size() == 0) {
    raw.root.fail("it has no spec.containers, so what it requests is unknown",
                  "save whole pods, as kubectl get pods -A -o json does");
  }

  Pod pod{
      .space = raw.space,
      .name = raw.name,
      .labels = raw.shared.share(read_labels(raw.metadata["labels"])),
      .controller = raw.controller(),
      .node_name = raw.spec["nodeName"].string(),
      .nominated_node_name = raw.status["nominatedNodeName"].string(),
      .aims = read_aims(raw.annotations),
      .created = raw.past_time(raw.metadata["creationTimestamp"]),
      .started = raw.past_time(raw.status["startTime"]),
      .consent = read_consent(raw),
      .ready = raw.ready(),
      .terminating = raw.terminating(),
      .mirror = static_cast<bool>(raw.annotations["kubernetes.io/config.mirror"]),
      // Before Kubernetes 1.33, status.resize said what the condition says now.
      .resize_infeasible = raw.condition("PodResizePending")["reason"].text() == "Infeasible" ||
                           raw.status["resize"].text() == "Infeasible",
      .under_vpa = raw.annotations["vpaUpdates"] || raw.annotations["vpaObservedContainers"],
  };
  read_claims(raw, pod);
  PodSpec spec = read_pod_spec(raw.spec, *pod.labels, raw.annotations);
  read_container_statuses(raw.status, pod, spec);
  pod.spec = raw.shared.share(std::move(spec));
  PodObject object{std::move(pod), static_cast<bool>(raw.spec["priority"])};
  if (raw.live) read_scheduling_state(raw, object);
  return object;
}

}  // namespace plimsoll
