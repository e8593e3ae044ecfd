#include "report/estimates.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "report/wording.h"

namespace plimsoll {

std::string figure_text(double value, double largest) {
  const int decimals =
      largest == 0 ? 0 : std::clamp(2 - static_cast<int>(std::floor(std::log10(largest))), 0, 6);
  return decimals > 0 ? fmt::format("{:.{}f}", value, decimals)
                      : fmt::format("{}{}", value < 0 ? "-" : "", number(std::llround(std::abs(value))));
}

std::string estimate_text(const Estimate& estimate) {
  const double margin = estimate.margin.value_or(0);
  const bool is_whole = margin == 0 && estimate.mean == std::round(estimate.mean);
  const double largest = is_whole ? 0 : std::max(std::abs(estimate.mean), margin);
  const std::string mean = figure_text(estimate.mean, largest);
  return margin > 0 ? fmt::format("{} ± {}", mean, figure_text(margin, largest)) : mean;
}

bool is_clear(const Estimate& difference) {
  return difference.margin && std::abs(difference.mean) > *difference.margin;
}

Standing standing_of(const SweptMeasure& measure) {
  if (!measure.difference || !is_clear(*measure.difference) || measure.about.better == Better::neither)
    return Standing::level;
  return (measure.difference->mean > 0) == (measure.about.better == Better::higher) ? Standing::better
                                                                                    : Standing::worse;
}

std::string difference_text(const SweptMeasure* measure, const SweptMeasure* base) {
  if (measure == nullptr || !measure->difference) return "-";
  const Estimate& difference = *measure->difference;
  std::string text = fmt::format("{}{}", difference.mean > 0 ? "+" : "", estimate_text(difference));
  if (difference.mean != 0 && base->overall->mean > 0)
    text += fmt::format(" ({}{})", difference.mean > 0 ? '+' : '-',
                        percent(std::abs(difference.mean) / base->overall->mean));
  return text + (is_clear(difference) ? " *" : "  ");
}

std::vector<const SweptMeasure*> measures_to_show(const Sweep& sweep, const Entrant& first) {
  std::vector<const SweptMeasure*> shown;
  for (const std::string& key : sweep.columns) {
    if (const SweptMeasure* measure = first.find(key)) shown.push_back(measure);
  }
  for (const SweptMeasure& measure : first.measures) {
    if (sweep.columns.empty()) shown.push_back(&measure);
  }
  return shown;
}

std::vector<std::span<const Entrant>> by_case(const Sweep& sweep) {
  std::vector<std::span<const Entrant>> cases;
  for (auto first = sweep.entrants.begin(); first != sweep.entrants.end();) {
    const auto last = std::find_if(first, sweep.entrants.end(),
                                   [&](const Entrant& each) { return each.case_name != first->case_name; });
    cases.emplace_back(std::exchange(first, last), last);
  }
  return cases;
}

}  // namespace plimsoll
