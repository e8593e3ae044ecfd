// What stands in the way of any resize, whatever it is for.
#pragma once

#include "model/demand.h"
#include "model/snapshot.h"

namespace plimsoll {

// Each gives a reason that begins with "it" or the like, or null when there is none.
[[nodiscard]] const char* objection_to_resizing(const Workload& workload);
[[nodiscard]] const char* objection_to_resizing(const PodSpec& spec);

// The smallest request that the namespace's LimitRanges allow the container.
[[nodiscard]] std::int64_t least_request(const Snapshot& snapshot, const std::string& space,
                                         const Container& container, Metric metric);
// The largest: staying under its limit keeps a pod from becoming Guaranteed.
[[nodiscard]] std::int64_t most_request(const Container& container, Metric metric);

// Requests are whole multiples of these, unless a limit or the present request says otherwise.
inline constexpr PerMetric<std::int64_t> kRequestGrain{5, kMebibyte};
inline constexpr PerMetric<std::int64_t> kSmallestRequest{10, 16 * kMebibyte};
[[nodiscard]] std::int64_t round_up_request(double amount, Metric metric);

}  // namespace plimsoll
