// What should change in a cluster, and in what order. Ids refer to the snapshot that was planned.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/units.h"

namespace plimsoll {

// New requests for one app container. An absent resource is left as it is.
struct ContainerRequests {
  std::string container;
  std::optional<Millicores> cpu;
  std::optional<Bytes> memory;

  bool operator==(const ContainerRequests&) const = default;
};

// How a placement satisfies a claim that waits for its first consumer.
struct ClaimBinding {
  std::string claim;
  std::string volume;  // empty when one is to be provisioned

  bool operator==(const ClaimBinding&) const = default;
};

enum class ActionKind : std::uint8_t { resize, place, move };

struct Action {
  std::int32_t wave = 1;
  ActionKind kind = ActionKind::move;
  PodId pod{};
  NodeId from = kNoNode;                      // move
  NodeId to = kNoNode;                        // place and move
  std::vector<ContainerRequests> containers;  // resize
  std::string reason;
  std::vector<ClaimBinding> claims;  // place
  bool starts_first = false;         // move: the replacement must be ready before the pod is removed

  bool operator==(const Action&) const = default;
};

[[nodiscard]] inline std::size_t count_of(const std::vector<Action>& actions, ActionKind kind) {
  return static_cast<std::size_t>(std::ranges::count(actions, kind, &Action::kind));
}

struct UnplacedPod {
  PodId pod{};
  std::string reason;
};

struct BlockedNode {
  NodeId node{};
  std::string reason;
};

struct Plan {
  std::vector<Action> actions;
  std::vector<UnplacedPod> unplaced;
  std::vector<BlockedNode> blocked;
  // Nodes that hold a live pod other than DaemonSet and static pods.
  std::size_t nodes_before = 0;
  std::size_t nodes_after = 0;
  std::vector<NodeId> freed_nodes;  // safe to remove afterwards, with those that were already empty
};

}  // namespace plimsoll
