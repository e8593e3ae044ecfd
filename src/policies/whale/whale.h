// Whale optimisation (Putra, Ijtihadie and Ahmad, JoWUA 15(2), 2024) bets that a batch of pods is best placed
// by giving each empty node one, and the rest by a search that follows spread assignments but keeps a compact
// one. It places pending pods, and moves nothing unasked.
#pragma once

#include <array>

#include "policies/policy.h"

namespace plimsoll::whale {

// With both of these off it is DWOCP.
inline constexpr Knob kHybrid{.name = "hybrid", .usual = 1, .most = 1, .whole = true};
inline constexpr Knob kProposed{.name = "proposed", .usual = 1, .most = 1, .whole = true};

inline constexpr Knob kWhales{.name = "whales", .usual = 30, .least = 1, .most = 200, .whole = true};
inline constexpr Knob kIterations{.name = "iterations", .usual = 100, .most = 1000, .whole = true};
inline constexpr Knob kSpiral{.name = "b", .usual = 1, .most = 5};
inline constexpr Knob kPrinted{.name = "printed", .most = 1, .whole = true};
inline constexpr std::array kKnobs{kHybrid, kProposed, kWhales, kIterations, kSpiral, kPrinted};

Target by_whales(const Problem& problem, const SearchLimits& limits);

inline constexpr Policy kPolicy{.name = "whale", .choose = by_whales, .heeds_lines = false, .knobs = kKnobs};

}  // namespace plimsoll::whale
