// A whale is one assignment of containers to VMs, and of those VMs to physical machines (PMs). This is the
// paper's arithmetic on whales: their moves, the two repairs that make a moved whale valid, and its fitness.
// VMs and PMs count from 1, since the moves multiply their numbers.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace plimsoll::whale {

using Entry = std::int32_t;
// In place of a VM, for a container that none has room for.
inline constexpr Entry kWaits = 0;

struct Sea {
  std::size_t containers = 0;
  Entry vms = 1;
  Entry pms = 0;  // zero when each VM is its own PM, as a Kubernetes node is
};

// Eq. 1, with a column for each container.
struct Whale {
  std::vector<Entry> vms;
  std::vector<Entry> pms;  // empty when it would repeat `vms`
};

struct Fitness {
  std::int32_t waiting = 0;
  std::int32_t vms = 0;
  std::int32_t pms = 0;

  bool operator==(const Fitness&) const = default;
};

enum class Taste : std::uint8_t { compact, spread };

// One whale's random numbers for one iteration: z from -1 to 1, and the others from 0 to 1.
struct Dice {
  double r1 = 0;
  double r2 = 0;
  double p = 0;
  double z = 0;
};

enum class Guide : std::uint8_t { leader, stranger };

// All three moves (eqs. 3 to 5) have the form S' = base + stride * |scale * mark - S|.
struct Move {
  Guide base = Guide::leader;
  Guide mark = Guide::leader;
  double stride = 0;
  double scale = 1;

  [[nodiscard]] double from(Entry own, Entry of_base, Entry of_mark) const {
    return of_base + stride * std::abs(scale * of_mark - own);
  }
};

struct Style {
  double b = 1;          // how wide the spiral is
  bool printed = false;  // encircling measures its distance from the stranger, as eq. 4 is printed
};

// The paper's `a`, which falls from 2 towards 0.
[[nodiscard]] double boldness(std::size_t iteration, std::size_t iterations);

// Encircles the leader, explores around a stranger, or spirals in on the leader.
[[nodiscard]] Move choose_move(double a, const Dice& dice, const Style& style);

// The range repair (eqs. 8 and 9): the nearest whole number, taken round into 1 to `count`.
[[nodiscard]] Entry wrap(double raw, Entry count);

// Moves both rows and repairs their range. `moved` is none of the other three.
void swim(const Sea& sea, const Move& move, const Whale& own, const Whale& leader, const Whale& stranger,
          Whale& moved);

// The consistency repair (eq. 2): a VM stays on the PM of its first column.
void make_consistent(const Sea& sea, Whale& whale);

[[nodiscard]] Fitness fitness_of(const Sea& sea, const Whale& whale);

// Of those that leave fewest containers waiting, the one with fewest or most VMs and PMs, and then PMs.
// A tie keeps the incumbent, and else goes to the first.
[[nodiscard]] std::size_t fittest(std::span<const Fitness> population, Taste taste, std::size_t incumbent);

}  // namespace plimsoll::whale
