#include "forecast/statistics.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>

#include "model/rounding.h"

namespace plimsoll {
namespace {

using Sorted = absl::InlinedVector<float, 128>;

Sorted known_of(Samples samples) {
  Sorted known(samples.begin(), samples.end());
  known.erase(std::remove_if(known.begin(), known.end(), [](float sample) { return !is_known(sample); }),
              known.end());
  return known;
}

constexpr std::size_t kFew = 16;

// Without a branch on the values, which for a few of them costs more than the extra comparisons.
void sort_few(std::span<float> values) {
  for (std::size_t sorted = 1; sorted < values.size(); ++sorted) {
    float next = values[sorted];
    for (float& value : values.first(sorted)) {
      const float held = value;
      value = next < held ? next : held;
      next = held < next ? next : held;
    }
    values[sorted] = next;
  }
}

float ranked(Sorted& known, std::size_t rank) {
  constexpr std::size_t kNearTop = 6;
  if (rank + kNearTop < known.size()) {
    std::nth_element(known.begin(), known.begin() + rank, known.end());
    return known[rank];
  }
  // High percentiles of short series are the most asked for, and need only the few largest.
  std::array<float, kNearTop> largest{};
  largest.fill(-std::numeric_limits<float>::infinity());
  for (const float value : known) {
#pragma GCC unroll 8
    for (std::size_t at = kNearTop - 1; at > 0; --at)
      largest[at] = std::max(largest[at], std::min(largest[at - 1], value));
    largest[0] = std::max(largest[0], value);
  }
  return largest[known.size() - 1 - rank];
}

}  // namespace

float mean_of(Samples samples) {
  double sum = 0;
  std::size_t count = 0;
  for (const float sample : samples) {
    if (!is_known(sample)) continue;
    sum += sample;
    ++count;
  }
  return count == 0 ? kUnknown : static_cast<float>(sum / static_cast<double>(count));
}

float max_of(Samples samples) {
  constexpr float kBelowAll = -std::numeric_limits<float>::infinity();
  float most = kBelowAll;
  // A comparison with an unknown sample is false.
  for (const float sample : samples) most = sample > most ? sample : most;
  return most == kBelowAll ? kUnknown : most;
}

float quantile_of(Samples samples, double share) {
  Sorted known = known_of(samples);
  if (known.empty()) return kUnknown;
  return ranked(known, static_cast<std::size_t>(std::ceil(share * static_cast<double>(known.size() - 1))));
}

float median_of(Samples samples) {
  Sorted known = known_of(samples);
  if (known.empty()) return kUnknown;
  if (known.size() > kFew)
    return (ranked(known, (known.size() - 1) / 2) + ranked(known, known.size() / 2)) / 2;
  sort_few({known.data(), known.size()});
  return (known[(known.size() - 1) / 2] + known[known.size() / 2]) / 2;
}

void sort_known(std::vector<float>& samples) {
  std::erase_if(samples, [](float sample) { return !is_known(sample); });
  samples.size() > kFew ? std::sort(samples.begin(), samples.end()) : sort_few(samples);
}

std::vector<float> carried_over_gaps(Samples samples) {
  std::vector<float> carried(samples.begin(), samples.end());
  const auto first = std::ranges::find_if(samples, is_known);
  float latest = first == samples.end() ? kUnknown : *first;
  for (float& sample : carried) sample = latest = is_known(sample) ? sample : latest;
  return carried;
}

float last_of(Samples samples) {
  const auto last = std::find_if(samples.rbegin(), samples.rend(), is_known);
  return last == samples.rend() ? kUnknown : *last;
}

std::vector<float> slot_peaks(Samples samples, std::size_t width) {
  std::vector<float> peaks(divide_up(samples.size(), width));
  for (std::size_t slot = peaks.size(); slot-- > 0;) {
    const std::size_t count = std::min(width, samples.size());
    peaks[slot] = max_of(samples.last(count));
    samples = samples.first(samples.size() - count);
  }
  return peaks;
}

Seconds coverage(Samples samples, Seconds step) {
  const std::size_t width = steps_in(std::chrono::hours(1), step);
  const std::size_t covered =
      width * static_cast<std::size_t>(std::ranges::count_if(slot_peaks(samples, width), is_known));
  return step * static_cast<std::int64_t>(std::min(covered, samples.size()));
}

std::size_t steps_in(Seconds duration, Seconds step) {
  return static_cast<std::size_t>(std::max<std::int64_t>(duration / step, 1));
}

}  // namespace plimsoll
