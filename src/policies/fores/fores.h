// FoRES (Jeon, Park, Jeong and Jeong, IEEE Access 12, 2024) bets that the next 20 forecast steps are enough
// to place a pod by, and that a node is best used at 85%. It places pending pods, and moves nothing unasked.
#pragma once

#include "policies/fores/projection.h"
#include "policies/policy.h"

namespace plimsoll {

inline constexpr OutlookNeed kForesOutlook{.model = "dehyfo", .steps_ahead = fores::kStepsAhead};
// The conditional availability provider as the paper prints it.
inline constexpr Knob kForesAsPrinted{.name = "printed", .most = 1, .whole = true};
inline constexpr std::array kForesKnobs{kForesAsPrinted};

Target fores_policy(const Problem& problem, const SearchLimits& limits);

inline constexpr Policy kForesPolicy{.name = "fores",
                                     .choose = fores_policy,
                                     .outlook = kForesOutlook,
                                     .heeds_lines = false,
                                     .knobs = kForesKnobs};

}  // namespace plimsoll
