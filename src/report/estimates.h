// How a sweep's means and differences are spelled and judged.
#pragma once

#include <span>

#include "model/sweep.h"

namespace plimsoll {

// With every whole digit, and the decimals that give `largest` three significant ones.
[[nodiscard]] std::string figure_text(double value, double largest);
// "12.3 ± 0.4"
[[nodiscard]] std::string estimate_text(const Estimate& estimate);

// Whether a difference's confidence interval leaves out zero.
[[nodiscard]] bool is_clear(const Estimate& difference);

enum class Standing : std::uint8_t { level, better, worse };

// Against its case's first contender.
[[nodiscard]] Standing standing_of(const SweptMeasure& measure);

// "+1.2 ± 0.4 (+10%) *", against `base`, the first contender's.
[[nodiscard]] std::string difference_text(const SweptMeasure* measure, const SweptMeasure* base);

// Those of a case's first contender that the sweep's columns name.
[[nodiscard]] std::vector<const SweptMeasure*> measures_to_show(const Sweep& sweep, const Entrant& first);

// The entrants of each case.
[[nodiscard]] std::vector<std::span<const Entrant>> by_case(const Sweep& sweep);

}  // namespace plimsoll
