// Turns a cluster into the one that a what-if question supposes, which is then planned like any other.
#pragma once

#include "model/history.h"
#include "model/snapshot.h"
#include "model/what_if.h"

namespace plimsoll {

// The snapshot is linked, and stays so; its flows must be linked afterwards. The history follows the new ids.
// `zone_key` is the label that names zones. Throws InputError.
[[nodiscard]] WhatIfFindings suppose(const WhatIf& question, std::string_view zone_key, Snapshot& snapshot,
                                     History& history);

}  // namespace plimsoll
