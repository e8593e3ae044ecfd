// What must hold before the loop starts, so that a missing right is a clear refusal and not a stalled move.
// Each check throws std::runtime_error.
#pragma once

#include "control/options.h"
#include "kube/reflector.h"

namespace plimsoll {

// The rights to write that --rebalance, --resize and --follow-latency need.
void require_write_rights(ApiClient& api, const ControlOptions& options);

// Scheduling needs the required kinds; moving, resizing and undoing need every kind. Says whether they have
// all been read. One that is forbidden fails at once, and any other once the loop is `out_of_patience`.
[[nodiscard]] bool require_kinds(const std::vector<KindGap>& gaps, const ControlOptions& options,
                                 bool out_of_patience);

}  // namespace plimsoll
