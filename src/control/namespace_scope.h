// What --namespace means, for a plan and for the live loop alike: pods elsewhere are neither moved nor
// resized, though they still take room and are still placed when pending.
#pragma once

#include <algorithm>

#include "model/snapshot.h"

namespace plimsoll {

inline constexpr const char* kOutsideNamespaces = "is outside --namespace";

// No namespaces stand for all.
[[nodiscard]] inline bool in_namespaces(const std::vector<std::string>& namespaces,
                                        const std::string& space) {
  return namespaces.empty() || std::ranges::count(namespaces, space) > 0;
}

inline void restrict_to_namespaces(Snapshot& snapshot, const std::vector<std::string>& namespaces) {
  for (Pod& pod : snapshot.pods) {
    if (in_namespaces(namespaces, pod.space)) continue;
    pod.unresizable_because = kOutsideNamespaces;
    if (!pod.pending()) pod.pinned_because = kOutsideNamespaces;
  }
}

}  // namespace plimsoll
