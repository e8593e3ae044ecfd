// The arithmetic of a run's measures. Each is zero when there is nothing to measure.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace plimsoll::figures {

[[nodiscard]] inline double ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

[[nodiscard]] inline double mean(const std::vector<double>& values) {
  return ratio(std::accumulate(values.begin(), values.end(), 0.0), static_cast<double>(values.size()));
}

// By nearest rank, for a share above 0 and up to 1.
[[nodiscard]] inline double percentile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto rank =
      values.begin() + static_cast<std::ptrdiff_t>(std::ceil(share * static_cast<double>(values.size())) - 1);
  std::ranges::nth_element(values, rank);
  return *rank;
}

}  // namespace plimsoll::figures
