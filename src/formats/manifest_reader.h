// Reads manifests as `helm template` or `kustomize build` print them, for `--add`.
#pragma once

#include "model/manifests.h"

namespace plimsoll {

// Each path is a file, a folder or "-". `usual_space` is for objects that name no namespace.
// Throws InputError, also when a path has nothing that a plan depends on.
[[nodiscard]] Manifests read_manifests(const std::vector<std::string>& paths, const std::string& usual_space);

}  // namespace plimsoll
