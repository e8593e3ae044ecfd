// Reads a value of --add-nodes: a count, then KEY=VALUE pairs, between commas.
#pragma once

#include "model/snapshot.h"
#include "model/what_if.h"

namespace plimsoll {

// These throw InputError.
[[nodiscard]] NewNodes parse_new_nodes(const std::string& text, const Snapshot& snapshot,
                                       std::string_view zone_key, const std::vector<std::string>& lost_zones);
void require_zone(const Snapshot& snapshot, std::string_view zone_key, const std::string& zone,
                  const std::string& flag);

}  // namespace plimsoll
