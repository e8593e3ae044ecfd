// Summaries of series with gaps. Each skips unknown samples, and is unknown when no sample is known.
#pragma once

#include <span>

#include "model/history.h"

namespace plimsoll {

using Samples = std::span<const float>;

[[nodiscard]] float mean_of(Samples samples);
[[nodiscard]] float max_of(Samples samples);
// The smallest sample that is at or above this share of the way through the sorted samples.
[[nodiscard]] float quantile_of(Samples samples, double share);
[[nodiscard]] float median_of(Samples samples);

// Leaves the known samples in order.
void sort_known(std::vector<float>& samples);

// Each gap takes the sample before it, and one at the start the first that is known.
[[nodiscard]] std::vector<float> carried_over_gaps(Samples samples);
[[nodiscard]] float last_of(Samples samples);

// The largest sample in each run of `width`. Runs are counted back from the end, so the first may be short.
[[nodiscard]] std::vector<float> slot_peaks(Samples samples, std::size_t width);

// How much time the samples cover, in hours, or longer steps, that have at least one.
[[nodiscard]] Seconds coverage(Samples samples, Seconds step);

// How many whole steps fit in the duration, and at least one.
[[nodiscard]] std::size_t steps_in(Seconds duration, Seconds step);

}  // namespace plimsoll
