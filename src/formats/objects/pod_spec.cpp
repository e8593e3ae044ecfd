// The spec of a pod or a template, with the defaults that the API server gives a pod.
#include <absl/strings/str_split.h>

#include <set>

#include "formats/objects/amounts.h"
#include "formats/objects/decoders.h"
#include "formats/objects/guards.h"
#include "formats/objects/selectors.h"

namespace plimsoll {
namespace {

constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
// A pod may have two for each topology key, and clusters use a handful of those.
constexpr std::size_t kMostSpreadConstraints = 100;
constexpr std::size_t kMostPodVolumes = 5000;

Container read_container(Field source, ContainerRole role) {
  const Field resources = source["resources"];
  Container container{
      .name = source["name"].string(), .role = role, .limits = read_resources(resources["limits"])};
  container.requests = read_resources(resources["requests"], container.limits);
  for (const Field policy : source["resizePolicy"].items()) {
    const bool restarts = policy["restartPolicy"].text("NotRequired") != "NotRequired";
    const std::string_view resource = policy["resourceName"].text();
    if (resource == "cpu") container.cpu_resize_restarts = restarts;
    if (resource == "memory") container.memory_resize_restarts = restarts;
  }
  return container;
}

void read_host_ports(Field container, bool host_network, PodSpec& spec) {
  for (const Field port : container["ports"].items()) {
    std::int32_t number = port["hostPort"].int32();
    if (number == 0 && host_network) number = port["containerPort"].int32();
    if (number <= 0) continue;
    const std::string_view ip = port["hostIP"].text();
    spec.host_ports.push_back(
        {number, port["protocol"].string("TCP"), std::string(ip == "0.0.0.0" ? "" : ip)});
  }
}

void read_containers(Field source, PodSpec& spec) {
  const bool host_network = source["hostNetwork"].flag();
  const auto add = [&](Field container, ContainerRole role) {
    spec.containers.push_back(read_container(container, role));
    if (role != ContainerRole::init) read_host_ports(container, host_network, spec);
  };
  const std::vector<Field> inits = source["initContainers"].items();
  const std::vector<Field> apps = source["containers"].items();
  spec.containers.reserve(inits.size() + apps.size());
  for (const Field container : inits) {
    add(container,
        container["restartPolicy"].text() == "Always" ? ContainerRole::sidecar : ContainerRole::init);
  }
  for (const Field container : apps) add(container, ContainerRole::app);
}

// A pod-level limit stands in for a missing request only where no container asks for that resource.
void read_pod_resources(Field resources, PodSpec& spec) {
  if (!resources) return;
  spec.pod_limits = read_resources(resources["limits"]);
  Resources defaults = spec.pod_limits;
  for (const Container& container : spec.containers) {
    if (container.requests.cpu != Millicores{}) defaults.cpu = {};
    if (container.requests.memory != Bytes{}) defaults.memory = {};
  }
  spec.pod_requests = read_resources(resources["requests"], std::move(defaults));
}

void read_tolerations(Field tolerations, PodSpec& spec) {
  for (const Field toleration : tolerations.items()) {
    const std::string_view op = toleration["operator"].text("Equal");
    const std::optional<TaintEffect> effect = read_taint_effect(toleration["effect"]);
    if (op != "Equal" && op != "Exists") {
      spec.unsupported = "it has a toleration operator that plimsoll does not know";
    } else if (!effect) {
      spec.unsupported = "it tolerates a taint effect that plimsoll does not know";
    } else {
      spec.tolerations.push_back(
          {toleration["key"].string(), op == "Exists", toleration["value"].string(), *effect});
    }
  }
}

void read_pod_terms(Field affinity, const Labels& labels, SelectorReader& selectors,
                    std::vector<PodTerm>& required, std::vector<Preferred<PodTerm>>& preferred) {
  const auto read_term = [&](Field term) {
    return PodTerm{selectors.pods(term, labels), term["topologyKey"].string(), term["namespaces"].strings(),
                   selectors.labels(term["namespaceSelector"])};
  };
  for (const Field term : affinity[kRequired].items()) required.push_back(read_term(term));
  for (const Field entry : affinity[kPreferred].items()) {
    preferred.push_back({entry["weight"].int32(1), read_term(entry["podAffinityTerm"])});
  }
}

void read_placement(Field source, const Labels& labels, PodSpec& spec) {
  SelectorReader selectors;
  if (const Field affinity = source["affinity"]) {
    const Field nodes = affinity["nodeAffinity"];
    spec.node_affinity = selectors.nodes(nodes[kRequired]);
    for (const Field entry : nodes[kPreferred].items()) {
      spec.preferred_nodes.push_back({entry["weight"].int32(1), selectors.node_term(entry["preference"])});
    }
    read_pod_terms(affinity["podAffinity"], labels, selectors, spec.affinity, spec.preferred_affinity);
    read_pod_terms(affinity["podAntiAffinity"], labels, selectors, spec.anti_affinity,
                   spec.preferred_anti_affinity);
  }
  // Such constraints bind only their own pod, so it is enough that this one stays where it is.
  Field constraints = source["topologySpreadConstraints"];
  if (constraints.size() > kMostSpreadConstraints) {
    spec.unsupported =
        "it has over " + std::to_string(kMostSpreadConstraints) + " topology spread constraints";
    constraints = {};
  }
  for (const Field constraint : constraints.items()) {
    spec.spread.push_back({
        .selector = selectors.pods(constraint, labels),
        .topology_key = constraint["topologyKey"].string(),
        .max_skew = constraint["maxSkew"].int32(1),
        .min_domains = constraint["minDomains"].int32(1),
        .required = constraint["whenUnsatisfiable"].text() != "ScheduleAnyway",
        .honours_node_affinity = constraint["nodeAffinityPolicy"].text("Honor") == "Honor",
        .honours_taints = constraint["nodeTaintsPolicy"].text() == "Honor",
    });
  }
  if (selectors.met_unknown_operator())
    spec.unsupported = "it has a selector operator that plimsoll does not know";
}

bool is_on_node_disk(Field volume) {
  const Field scratch = volume["emptyDir"];
  const std::string_view medium = scratch["medium"].text();
  return volume["hostPath"] || (scratch && medium != "Memory" && !medium.starts_with("HugePages"));
}

void read_volumes(Field volumes, Field annotations, PodSpec& spec) {
  for (const Field volume : bounded_items(volumes, kMostPodVolumes, "volumes")) {
    if (is_on_node_disk(volume)) spec.local_volumes.push_back(volume["name"].string());
    for (InlineDisk& disk : read_in_tree_disk(volume)) spec.inline_disks.push_back(std::move(disk));
  }
  if (spec.local_volumes.empty()) return;
  const std::string listed(
      annotations["cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes"].text());
  const std::set<std::string> expendable = absl::StrSplit(listed, absl::ByAnyChar(", "), absl::SkipEmpty());
  std::erase_if(spec.local_volumes, [&](const std::string& name) { return expendable.contains(name); });
}

}  // namespace

PodSpec read_pod_spec(Field source, const Labels& labels, Field annotations) {
  PodSpec spec{
      .overhead = read_resources(source["overhead"]),
      .node_selector = read_labels(source["nodeSelector"]),
      .priority = source["priority"].int32(),
      .priority_class = source["priorityClassName"].string(),
  };
  spec.scheduler_name = source["schedulerName"].text(spec.scheduler_name);
  read_containers(source, spec);
  read_pod_resources(source["resources"], spec);
  read_tolerations(source["tolerations"], spec);
  read_placement(source, labels, spec);
  read_volumes(source["volumes"], annotations, spec);
  for (const Field gate : source["schedulingGates"].items()) spec.gates.push_back(gate["name"].string());
  if (source["resourceClaims"].size() > 0) spec.unsupported = "it has dynamic resource claims";
  return spec;
}

}  // namespace plimsoll
