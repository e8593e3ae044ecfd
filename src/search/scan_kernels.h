// Vector kernels that scan columns for the next entry better than the best so far.
// They only rank. Whatever they find is then checked exactly, in integers.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "model/rounding.h"

namespace plimsoll {

// Columns are padded to a whole number of these.
inline constexpr std::size_t kScanBlock = 64;
[[nodiscard]] constexpr std::size_t padded_for_scan(std::size_t count) { return round_up(count, kScanBlock); }

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct Found {
  static constexpr std::size_t kNothing = SIZE_MAX;
  std::size_t position = kNothing;
  float score = 0;

  explicit operator bool() const { return position != kNothing; }
};

struct FitColumn {
  const float* room;  // for each node
  float need;
  float pods_per_unit;  // average pods that a unit of room holds; 0 leaves the column out of the score
};

// The first node from `start` that is in both sets, has the room, and scores under `bound`.
// The score is how many average pods the arrival displaces, and a little for the room left over.
[[nodiscard]] Found next_better_fit(std::span<const FitColumn> columns, std::span<const std::uint64_t> some,
                                    std::span<const std::uint64_t> others, std::size_t start, float bound);

// One resource, for a pod whose load would cost `load * (slope + load * bend)` on each node.
struct LoadColumn {
  const float* slope;
  const float* bend;
  const float* room;
  float load;
  float need;
};

// The first node from `start` that is in both sets, has the room, and where the load costs under `bound`.
[[nodiscard]] Found next_cheaper_node(std::span<const LoadColumn> columns,
                                      std::span<const std::uint64_t> some,
                                      std::span<const std::uint64_t> others, std::size_t start, float bound);

// One resource, for a pod leaving an overfull node in exchange for each row: another pod, or nothing.
struct ExchangeColumn {
  const float* size;     // of the row's pod
  const float* vacancy;  // its node's room without it
  const float* weight;   // what overfilling its node costs
  float need;            // of the leaving pod
  float own_vacancy;
  float own_weight;
};

// The first row from `start` whose `base`, plus both nodes' weighted overfill afterwards, is under `bound`.
[[nodiscard]] Found next_better_exchange(std::span<const ExchangeColumn> columns, std::span<const float> base,
                                         std::size_t start, float bound);

}  // namespace plimsoll
