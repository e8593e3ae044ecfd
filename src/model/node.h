// A node, as far as scheduling and pricing depend on it.
#pragma once

#include "model/labels.h"
#include "model/resources.h"

namespace plimsoll {

// `any` appears only in tolerations.
enum class TaintEffect : std::uint8_t { any, no_schedule, prefer_no_schedule, no_execute };

struct Taint {
  std::string key;
  std::string value;
  TaintEffect effect = TaintEffect::no_schedule;

  auto operator<=>(const Taint&) const = default;
};

struct Node {
  std::string name;
  Labels labels;
  std::vector<Taint> taints;
  Resources allocatable;
  bool ready = true;
  bool cordoned = false;      // also when it is being deleted
  bool asks_to_stay = false;  // annotated do-not-disrupt or scale-down-disabled
  double speed = 1;           // at a Job's work, by its plimsoll.io/speed label

  bool operator==(const Node&) const = default;

  [[nodiscard]] bool is_control_plane() const;
  // By the capacity-type labels of Karpenter, EKS, GKE and AKS. Any other node is on-demand.
  [[nodiscard]] bool is_spot() const;
  // From the current label or its deprecated spelling; empty when the node has neither.
  [[nodiscard]] std::string_view zone() const;
  // From the label that --zone-label names, if the node has it.
  [[nodiscard]] std::string_view zone(std::string_view key) const;
  [[nodiscard]] std::string_view instance_type() const;
};

}  // namespace plimsoll
