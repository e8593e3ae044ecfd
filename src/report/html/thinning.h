// Shortens a series to what a chart can show. Each point is the highest of its run, so no peak is lost.
#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <span>

#include "model/rounding.h"
#include "report/document.h"

namespace plimsoll {

// How many samples make one point.
[[nodiscard]] inline std::size_t run_length(std::size_t samples, std::size_t most_points) {
  return std::max<std::size_t>(1, divide_up(samples, most_points));
}

// Whole numbers, and null for a run in which `value_of` gives only NaN.
template <class Sample, class ValueOf>
[[nodiscard]] Document thinned(std::span<const Sample> samples, std::size_t run, const ValueOf& value_of) {
  Document points = Document::array();
  for (std::size_t first = 0; first < samples.size(); first += run) {
    double highest = std::numeric_limits<double>::quiet_NaN();
    for (const Sample& sample : samples.subspan(first, std::min(run, samples.size() - first)))
      highest = std::fmax(highest, value_of(sample));
    points.push_back(std::isfinite(highest) ? Document(std::llround(highest)) : Document());
  }
  return points;
}

}  // namespace plimsoll
