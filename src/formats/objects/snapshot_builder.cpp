#include "formats/objects/snapshot_builder.h"

#include <algorithm>

#include "model/assembler.h"

namespace plimsoll {
void SnapshotBuilder::add(Object&& object) {
  add_kind(object.kind);
  Held& added = objects_.emplace_back(Held{std::move(object.key), std::move(object.value)});
  const auto [entry, is_new] = values_.try_emplace(added.key, &added.value);
  if (is_new) {
    pods_ += std::holds_alternative<PodObject>(added.value) ? 1 : 0;
  } else {
    *entry->second = std::move(added.value);
    objects_.pop_back();
  }
}

void SnapshotBuilder::add_kind(std::string_view kind) {
  if (!snapshot_.kinds_read.contains(kind)) snapshot_.kinds_read.emplace(kind);
}

Snapshot SnapshotBuilder::finish() && {
  values_.clear();
  snapshot_.pods.reserve(pods_);
  Assembler assembler(snapshot_, [&](PodSpec&& spec) { return shared_.share(std::move(spec)); });
  for (; !objects_.empty(); objects_.pop_front()) assembler.add(std::move(objects_.front().value));
  snapshot_.now = shared_.latest_time();
  // A manifest that has not been applied yet would be created now.
  const auto date = [&](auto& object) {
    if (object.created == Timestamp()) object.created = snapshot_.now;
  };
  std::ranges::for_each(snapshot_.pods, date);
  std::ranges::for_each(snapshot_.owners, date);
  assembler.complete();
  return std::move(snapshot_);
}

}  // namespace plimsoll
