// Makes nodes as they would be on joining: healthy workers, with their DaemonSet pods and attach limits.
#include <fmt/core.h>

#include <algorithm>

#include "planner/what_if/supposition.h"
#include "rules/requests.h"

namespace plimsoll::what_if {
namespace {

constexpr std::int64_t kUsualPodSlots = 110;

// Those that tell of the model's role or its present state, rather than of its kind.
bool is_passing_mark(std::string_view key) {
  return key == "node-role.kubernetes.io/control-plane" || key == "node-role.kubernetes.io/master" ||
         key.ends_with("ClusterAutoscaler") || key.starts_with("karpenter.sh/disrupt");
}

// Such as a CSI driver's own topology key, which repeats the zone or the node's name.
void relabel(Labels& labels, std::string_view from, const std::string& to) {
  for (auto& [key, value] : labels) {
    if (!from.empty() && value == from) value = to;
  }
}

// What a node of no known kind would share with its neighbours.
Node blank_beside(const Node& neighbour, std::string_view zone_key) {
  Node node{.allocatable = {.others = {{"pods", kUsualPodSlots}}}};
  const std::string_view zone = neighbour.zone(zone_key);
  for (const auto& [key, value] : neighbour.labels) {
    if (key.ends_with("kubernetes.io/os") || key.ends_with("kubernetes.io/arch") ||
        key.ends_with("kubernetes.io/region") || (!zone.empty() && value == zone))
      node.labels[key] = value;
  }
  const auto disk = neighbour.allocatable.others.find("ephemeral-storage");
  if (disk != neighbour.allocatable.others.end()) node.allocatable.others.insert(*disk);
  return node;
}

Node make_node(const Snapshot& snapshot, const NewNodes& group, const std::string& name,
               const std::string& zone, std::string_view zone_key) {
  const Node& model = snapshot.nodes[group.like == kNoNode ? NodeId{0} : group.like];
  Node node = group.like == kNoNode ? blank_beside(model, zone_key)
                                    : Node{.labels = model.labels,
                                           .taints = model.taints,
                                           .allocatable = model.allocatable,
                                           .speed = model.speed};
  node.name = name;
  std::erase_if(node.labels, [](const auto& label) { return is_passing_mark(label.first); });
  std::erase_if(node.taints, [](const Taint& taint) {
    return is_passing_mark(taint.key) || taint.key.starts_with("node.kubernetes.io/");
  });
  relabel(node.labels, model.name, name);
  node.labels[kHostnameLabel] = name;
  if (!zone.empty()) {
    relabel(node.labels, model.zone(zone_key), zone);
    node.labels[std::string(zone_key)] = zone;
  }
  // Another size is another kind, at another price.
  if (group.allocatable.cpu != Millicores{} || group.allocatable.memory != Bytes{})
    std::erase_if(node.labels, [](const auto& label) { return label.first.ends_with("/instance-type"); });
  Resources allocatable = group.allocatable;
  fill_missing(allocatable, node.allocatable);
  node.allocatable = std::move(allocatable);
  for (const auto& [key, value] : group.labels) node.labels[key] = value;
  node.taints.insert(node.taints.end(), group.taints.begin(), group.taints.end());
  return node;
}

// By driver: the model's, or without one the lowest in the cluster.
std::map<std::string, std::int32_t> attach_limits_of(const Snapshot& snapshot, const NewNodes& group) {
  std::map<std::string, std::int32_t> limits;
  for (const AttachLimit& limit : snapshot.storage.attach_limits) {
    if (group.like != kNoNode && limit.node != snapshot.nodes[group.like].name) continue;
    std::int32_t& lowest = limits.try_emplace(limit.driver, limit.count).first->second;
    lowest = std::min(lowest, limit.count);
  }
  if (!group.volumes) return limits;
  for (const StorageClass& kind : snapshot.storage.classes) limits[kind.provisioner];
  for (const Volume& volume : snapshot.storage.volumes) limits[volume.driver];
  limits.erase("");
  for (auto& [driver, count] : limits) count = *group.volumes;
  return limits;
}

struct Daemon {
  Pod pod;
  NodeSet nodes;                          // that it would run on
  std::optional<std::set<NodeId>> hosts;  // when only its pods show where it runs
};

// A live pod shows what admission adds to the template. It has lost the template's node affinity, though.
Daemon daemon_from_pods(const Snapshot& snapshot, const Workload& workload, const NodeIndex& nodes) {
  const PodId sample = workload.pods.back();
  const PodSpec* source = snapshot.templates[sample].get();
  Daemon daemon{.pod = reborn(snapshot.pods[sample], snapshot.now)};
  PodSpec spec = *replacement_spec(*daemon.pod.spec, source);
  spec.node_affinity = source != nullptr ? source->node_affinity : std::nullopt;
  daemon.nodes = daemon_nodes(nodes, source != nullptr ? *source : spec);
  daemon.pod.spec = std::make_shared<const PodSpec>(std::move(spec));
  daemon.pod.name = workload.name;
  daemon.pod.claims.clear();
  daemon.pod.ephemeral_claims.clear();
  if (source != nullptr) return daemon;
  std::set<NodeId>& hosts = daemon.hosts.emplace();
  for (const PodId pod : workload.pods) hosts.insert(snapshot.pods[pod].node);
  return daemon;
}

// With the static pods of the models, such as kube-proxy on some clouds.
std::vector<Daemon> find_daemons(const Snapshot& snapshot, const std::vector<NewNodes>& groups) {
  const NodeIndex nodes(snapshot.nodes);
  std::vector<Daemon> daemons;
  std::set<std::size_t> running;
  for (const Workload& workload : snapshot.workloads) {
    if (workload.pods.empty()) continue;
    const Pod& pod = snapshot.pods[workload.pods.front()];
    const bool is_static = pod.mirror && pod.node != kNoNode &&
                           !snapshot.nodes[pod.node].is_control_plane() &&
                           std::ranges::count(groups, pod.node, &NewNodes::like) > 0;
    if (workload.kind != "DaemonSet" && !is_static) continue;
    daemons.push_back(daemon_from_pods(snapshot, workload, nodes));
    if (workload.owner) running.insert(*workload.owner);
  }
  for (std::size_t at = 0; at < snapshot.owners.size(); ++at) {
    const Owner& owner = snapshot.owners[at];
    if (owner.kind != "DaemonSet" || !owner.template_spec || running.contains(at)) continue;
    daemons.push_back({{.space = owner.space,
                        .name = owner.name,
                        .labels = owner.template_labels,
                        .spec = owner.template_spec,
                        .controller = {owner.kind, owner.name},
                        .created = snapshot.now},
                       daemon_nodes(nodes, *owner.template_spec)});
  }
  return daemons;
}

// They start before anything else can arrive. One that has no room stays pending.
void start_daemons(Supposition& state, const std::vector<Daemon>& daemons, NodeId id, NodeId like) {
  const Node& node = state.snapshot.nodes[id];
  Resources taken;
  for (const Daemon& daemon : daemons) {
    const bool on_model =
        !daemon.hosts || (like == kNoNode ? !daemon.pod.mirror : daemon.hosts->contains(like));
    if (!daemon.nodes.contains(id) || !on_model) continue;
    Pod pod = daemon.pod;
    pod.name += "-" + node.name;
    Resources wanted = effective_request(*pod.spec);
    add_to(wanted, taken);
    Resources enough = node.allocatable;
    raise_to(enough, wanted);
    if (enough == node.allocatable) {
      taken = std::move(wanted);
      pod.node_name = node.name;
      pod.ready = true;
    } else {
      pod.spec = pinned_to(node.name, *pod.spec);
    }
    state.add_pod(std::move(pod), PodOrigin::new_node);
  }
}

}  // namespace

void add_nodes(Supposition& state, const std::vector<NewNodes>& groups, const IdVector<NodeId, bool>& lost,
               std::string_view zone_key) {
  if (groups.empty()) return;
  Snapshot& snapshot = state.snapshot;
  std::set<std::string> names;
  std::map<std::string, std::size_t> zones;
  for (const NodeId node : lost.ids()) {
    names.insert(snapshot.nodes[node].name);
    const std::string zone(snapshot.nodes[node].zone(zone_key));
    if (!zone.empty() && std::ranges::count(state.findings.lost_zones, zone) == 0)
      zones[zone] += lost[node] ? 0 : 1;
  }
  std::vector<std::pair<NodeId, NodeId>> added;  // each with its model
  std::size_t serial = 0;
  for (const NewNodes& group : groups) {
    const std::map<std::string, std::int32_t> limits = attach_limits_of(snapshot, group);
    for (std::size_t made = 0; made < group.count; ++made) {
      std::string name;
      while (name.empty() || names.contains(name)) name = fmt::format("new-node-{}", ++serial);
      const auto emptiest = std::ranges::min_element(zones, {}, [](const auto& zone) { return zone.second; });
      const std::string zone = group.zone.empty() && emptiest != zones.end() ? emptiest->first : group.zone;
      ++zones[zone];
      added.emplace_back(snapshot.nodes.add(make_node(snapshot, group, name, zone, zone_key)), group.like);
      for (const auto& [driver, count] : limits)
        snapshot.storage.attach_limits.push_back({name, driver, count});
    }
  }
  const std::vector<Daemon> daemons = find_daemons(snapshot, groups);
  for (const auto& [node, like] : added) start_daemons(state, daemons, node, like);
  link(snapshot);
}

}  // namespace plimsoll::what_if
