// The cluster as the planner should see it: the store, with everything that is promised but not yet seen.
#pragma once

#include "control/neighbourhood.h"

namespace plimsoll {

struct View {
  Snapshot snapshot;
  // Null for a pod that only holds a reservation, or stands in for others. Valid until the store changes.
  IdVector<PodId, const Object*> objects;
  Demand demand;

  // Both give kNone when there is no such thing.
  [[nodiscard]] PodId pod(const std::string& key) const;
  [[nodiscard]] NodeId node(const std::string& name) const;
};

// Whether lenders of CPU count at what they are owed: see loans.h.
enum class Loans : std::uint8_t { charged, ignored };

// Of the pods that wait for a node, it holds those that are `to_place`, and those that were promised one.
[[nodiscard]] View make_view(const Context& context, const std::function<bool(const Object&)>& to_place,
                             Loans loans = Loans::charged);
// These two show only `part`, if there is one.
[[nodiscard]] View make_view(const Context& context, const std::optional<Neighbourhood>& part = {},
                             Loans loans = Loans::charged);
// Good only for placing these pods: see bystanders.h.
[[nodiscard]] View make_batch_view(const Context& context, const std::set<std::string>& batch,
                                   const std::optional<Neighbourhood>& part = {});
[[nodiscard]] std::vector<const Pod*> pods_by_key(const Store& store, const std::set<std::string>& keys);

// Whether the pod's node has room for it with these requests. A pending pod always has.
[[nodiscard]] bool has_room_to_resize(const View& view, PodId pod, const Requests& requests);
// Counts the growth of a resize that has just begun.
void count_resize(Pod& pod, const Requests& requests);

}  // namespace plimsoll
