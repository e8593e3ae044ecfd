// Reads what `kubectl get -o json` or `-o yaml` printed. docs/inputs.md lists the forms and the limits.
#pragma once

#include <string>
#include <vector>

#include "model/snapshot.h"

namespace plimsoll {

// Each path is a file, a folder or "-". The result is linked, and the same at any thread count.
// Throws InputError, also when there is no node.
[[nodiscard]] Snapshot read_cluster(const std::vector<std::string>& paths);

// The cluster files of a folder, in order; else the path itself. Throws InputError.
[[nodiscard]] std::vector<std::string> files_at(const std::string& path);

// Throws an InputError that blames `source` when the planner's sums could overflow.
void require_sums_fit(const Snapshot& snapshot, const std::string& source);

}  // namespace plimsoll
