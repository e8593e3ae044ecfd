// Reads plimsoll's annotations about time and latency, and a node's speed. Nothing that they hold is an
// error: what is malformed is left out, with a fault that names it.
#pragma once

#include "formats/objects/field.h"
#include "model/snapshot.h"

namespace plimsoll {

// Null when neither has any of them. What `overriding` has wins.
[[nodiscard]] std::shared_ptr<const Aims> read_aims(Field annotations, Field overriding = {});
[[nodiscard]] bool is_aim(std::string_view annotation);

// Nothing when the node's label is malformed, and 1 when it has none.
[[nodiscard]] std::optional<double> read_speed(const Labels& labels);

// RFC 3339, from 1970 to 9999.
[[nodiscard]] std::optional<Timestamp> read_time(Field field);

// A few warnings about those that were ignored.
[[nodiscard]] std::vector<std::string> ignored_aims(const Snapshot& snapshot);

}  // namespace plimsoll
