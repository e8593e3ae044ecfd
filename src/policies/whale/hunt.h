// The search: a population of whales follows its leader for so many iterations, and the most compact whale
// of the last population is the answer. It takes whales x iterations moves and repairs, and gives the same
// answer at any thread count.
#pragma once

#include <functional>

#include "model/random.h"
#include "policies/whale/encoding.h"

namespace plimsoll::whale {

// Makes a row of VMs feasible. Its answer depends on the row alone. Each thread works with its own copy.
using Repair = std::function<void(std::span<Entry> vms)>;

struct Hunt {
  Sea sea;
  Taste leader = Taste::compact;  // which is DWOCP; the paper proposes `spread`
  Style style;
  std::size_t whales = 1;
  std::size_t iterations = 0;
  Seed seed{1};
  std::function<double()> time_spent;  // as in SearchLimits
};

[[nodiscard]] Whale best_whale(const Hunt& hunt, Repair repair);

}  // namespace plimsoll::whale
