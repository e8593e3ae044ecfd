// Whether the cluster that a plan leaves, without its freed nodes, could lose a node or a zone.
#pragma once

#include "model/plan_options.h"

namespace plimsoll {

// A loss after which some pods find no place.
struct Shortfall {
  Survive lost = Survive::node;
  std::string name;  // of the node or the zone; empty for the nodes that have no zone
  std::size_t pods = 0;
  Millicores cpu;  // that those pods request
  Bytes memory;
  PodId example = kNoPod;
  std::string reason;  // why the example finds none
};

// Some pods, and what is the matter with one of them.
struct PodsApart {
  std::size_t pods = 0;
  PodId example = kNoPod;
  std::string reason;
};

struct SurvivalFindings {
  Survive loss = Survive::node;  // a zone's includes that of any one node
  std::size_t losses = 0;
  std::size_t tried = 0;         // fewer only in a very large cluster, without --survive
  std::size_t short_losses = 0;  // of those tried
  std::optional<Shortfall> worst;
  // Pods that no amount of room would help, such as one with a local volume. No shortfall counts them.
  PodsApart tied;
  // Pods with a rule that cannot be evaluated. They get room by their requests and their other rules.
  PodsApart unverified;
  std::vector<NodeId> kept;  // for --survive, and so not freed

  [[nodiscard]] bool has_room() const { return tried == losses && !worst; }
  [[nodiscard]] bool survives() const { return has_room() && tied.pods == 0 && unverified.pods == 0; }
};

}  // namespace plimsoll
