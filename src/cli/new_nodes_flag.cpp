#include "cli/new_nodes_flag.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "formats/quantity.h"
#include "formats/shown.h"
#include "formats/suggestion.h"

namespace plimsoll {
namespace {

constexpr const char* kAddNodes = "--add-nodes";
constexpr const char* kShapeExample = "write it like 3,like=m5.xlarge or 3,cpu=8,memory=32Gi";

std::pair<std::string, std::string> split_at(const std::string& text, char mark) {
  return absl::StrSplit(text, absl::MaxSplits(mark, 1));
}

std::int64_t parse_amount_of(const std::string& key, const std::string& text) {
  const QuantityScale scale = key == "cpu" ? QuantityScale::milli : QuantityScale::whole;
  const auto [value, fault] = parse_quantity(text, scale);
  if (fault != QuantityFault::none)
    throw InputError(kAddNodes, key, quantity_problem(text, fault), quantity_remedy(fault, scale));
  if (value < (key == "memory" ? kMebibyte : 1))
    throw InputError(kAddNodes, key, shown(text) + " is too little for a node", kShapeExample);
  return value;
}

Taint parse_taint(const std::string& text) {
  const auto [pair, effect] = split_at(text, ':');
  const auto [key, value] = split_at(pair, '=');
  constexpr std::array kEffects{TaintEffect::no_schedule, TaintEffect::prefer_no_schedule,
                                TaintEffect::no_execute};
  return {key, value,
          kEffects.at(effect.empty() ? 0
                                     : require_one_of(kAddNodes, effect,
                                                      {"NoSchedule", "PreferNoSchedule", "NoExecute"}))};
}

// A node by its name, or else the most ordinary one of an instance type.
NodeId find_model(const Snapshot& snapshot, const std::string& name) {
  NodeId best = kNoNode;
  const auto oddity = [&](NodeId id) {
    const Node& node = snapshot.nodes[id];
    return std::tuple(node.is_control_plane(), node.is_spot(), !node.ready, node.taints.size());
  };
  std::set<std::string> types;
  for (const NodeId id : snapshot.nodes.ids()) {
    const Node& node = snapshot.nodes[id];
    if (node.name == name) return id;
    if (!node.instance_type().empty()) types.emplace(node.instance_type());
    if (node.instance_type() == name && (best == kNoNode || oddity(id) < oddity(best))) best = id;
  }
  if (best != kNoNode) return best;
  std::vector<std::string> choices(types.begin(), types.end());
  for (const Node& node : snapshot.nodes) choices.push_back(node.name);
  throw InputError(kAddNodes, "like", "the cluster has no node or instance type " + shown(name),
                   suggest_name(name, choices));
}

void take_setting(const std::string& key, const std::string& value, const Snapshot& snapshot,
                  NewNodes& nodes) {
  constexpr std::uint64_t kMostVolumes = 10'000;
  if (key == "like") {
    nodes.like = find_model(snapshot, value);
  } else if (key == "cpu") {
    nodes.allocatable.cpu = {parse_amount_of(key, value)};
  } else if (key == "memory") {
    nodes.allocatable.memory = {parse_amount_of(key, value)};
  } else if (key == "zone") {
    nodes.zone = value;
  } else if (key == "type") {
    nodes.labels[kInstanceTypeLabel] = value;
  } else if (key == "label") {
    nodes.labels.insert(split_at(value, '='));
  } else if (key == "taint") {
    nodes.taints.push_back(parse_taint(value));
  } else if (key == "volumes") {
    nodes.volumes = static_cast<std::int32_t>(parse_count(kAddNodes, value, 0, kMostVolumes));
  } else if (key == "pods" || key == "ephemeral-storage" || key.starts_with("hugepages-") ||
             key.find('/') != std::string::npos) {
    nodes.allocatable.others[key] = parse_amount_of(key, value);
  } else {
    throw InputError(kAddNodes, "", shown(key) + " is not a key",
                     suggest(key, {"like", "cpu", "memory", "pods", "ephemeral-storage", "zone", "type",
                                   "label", "taint", "volumes"}));
  }
}

}  // namespace

void require_zone(const Snapshot& snapshot, std::string_view zone_key, const std::string& zone,
                  const std::string& flag) {
  std::set<std::string> zones;
  for (const Node& node : snapshot.nodes) zones.emplace(node.zone(zone_key));
  zones.erase("");
  if (zones.contains(zone)) return;
  throw InputError(flag, "", "the cluster has no zone " + shown(zone),
                   zones.empty() ? "no node has a zone; name its label with --zone-label"
                                 : suggest_name(zone, {zones.begin(), zones.end()}));
}

NewNodes parse_new_nodes(const std::string& text, const Snapshot& snapshot, std::string_view zone_key,
                         const std::vector<std::string>& lost_zones) {
  const auto [count, shape] = split_at(text, ',');
  if (shape.empty() || count.find('=') != std::string::npos)
    throw InputError(kAddNodes, "", shown(text) + " is not a count and a shape", kShapeExample);
  NewNodes nodes{.count = parse_count(kAddNodes, count, 1, kMostAddedNodes)};
  bool like_by_name = false;
  for (const std::string& setting : std::vector<std::string>(absl::StrSplit(shape, ','))) {
    const auto [key, value] = split_at(setting, '=');
    if (value.empty()) throw InputError(kAddNodes, "", shown(setting) + " is not KEY=VALUE", kShapeExample);
    take_setting(key, value, snapshot, nodes);
    if (key == "like") like_by_name = snapshot.nodes[nodes.like].name == value;
  }
  if (nodes.like == kNoNode && (nodes.allocatable.cpu == Millicores{} || nodes.allocatable.memory == Bytes{}))
    throw InputError(kAddNodes, "", "a shape needs like, or both cpu and memory", kShapeExample);

  const auto is_lost = [&](std::string_view zone) { return std::ranges::count(lost_zones, zone) > 0; };
  if (!nodes.zone.empty()) require_zone(snapshot, zone_key, nodes.zone, kAddNodes);
  if (is_lost(nodes.zone))
    throw InputError(kAddNodes, "zone", "--lose-zone names it too", "add them in another zone");
  if (nodes.zone.empty() && like_by_name && !is_lost(snapshot.nodes[nodes.like].zone(zone_key)))
    nodes.zone = snapshot.nodes[nodes.like].zone(zone_key);
  return nodes;
}

}  // namespace plimsoll
