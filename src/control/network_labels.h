// Finds a --zone-label or --rack-label that no node has, which would make all nodes look like one domain.
#pragma once

#include <algorithm>
#include <optional>

#include "model/snapshot.h"
#include "model/traffic.h"

namespace plimsoll {

struct UnknownLabel {
  std::string flag;
  std::string problem;
};

// The default labels may be absent: many clusters have no zones or racks.
[[nodiscard]] inline std::optional<UnknownLabel> unknown_network_label(const Snapshot& snapshot,
                                                                       const NetworkOptions& network) {
  const NetworkOptions usual;
  for (const auto key : {&NetworkOptions::zone_key, &NetworkOptions::rack_key}) {
    const std::string& label = network.*key;
    const auto has_it = [&](const Node& node) { return node.labels.contains(label); };
    if (label == usual.*key || std::ranges::any_of(snapshot.nodes, has_it)) continue;
    return UnknownLabel{key == &NetworkOptions::zone_key ? "--zone-label" : "--rack-label",
                        "no node has the label \"" + label + '"'};
  }
  return std::nullopt;
}

}  // namespace plimsoll
