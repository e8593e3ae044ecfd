#include "policies/whale/encoding.h"

#include <algorithm>
#include <numbers>
#include <tuple>

#include "model/ids.h"

namespace plimsoll::whale {

double boldness(std::size_t iteration, std::size_t iterations) {
  return 2 * (1 - static_cast<double>(iteration) / static_cast<double>(iterations));
}

Move choose_move(double a, const Dice& dice, const Style& style) {
  if (dice.p >= 0.5) return {.stride = std::exp(style.b * dice.z) * std::cos(2 * std::numbers::pi * dice.z)};
  const double pull = 2 * a * dice.r1 - a;
  const Guide base = std::abs(pull) < 1 ? Guide::leader : Guide::stranger;
  return {
      .base = base, .mark = style.printed ? Guide::stranger : base, .stride = -pull, .scale = 2 * dice.r2};
}

Entry wrap(double raw, Entry count) {
  // std::lround is a library call, which takes longer than the rest of a move.
  const Entry rest = (static_cast<Entry>(raw + std::copysign(0.5, raw)) - 1) % count;
  return 1 + (rest < 0 ? rest + count : rest);
}

void swim(const Sea& sea, const Move& move, const Whale& own, const Whale& leader, const Whale& stranger,
          Whale& moved) {
  const Whale& base = move.base == Guide::leader ? leader : stranger;
  const Whale& mark = move.mark == Guide::leader ? leader : stranger;
  for (const auto& [row, count] : {std::pair(&Whale::vms, sea.vms), std::pair(&Whale::pms, sea.pms)}) {
    std::vector<Entry>& entries = moved.*row;
    entries.resize((own.*row).size());
    for (std::size_t at = 0; at < entries.size(); ++at)
      entries[at] = wrap(move.from((own.*row)[at], (base.*row)[at], (mark.*row)[at]), count);
  }
}

void make_consistent(const Sea& sea, Whale& whale) {
  if (whale.pms.empty()) return;
  std::vector<Entry> hosts(index(sea.vms) + 1);
  for (std::size_t at = 0; at < whale.vms.size(); ++at) {
    if (whale.vms[at] == kWaits) continue;
    Entry& host = hosts[index(whale.vms[at])];
    if (host == 0) host = whale.pms[at];
    whale.pms[at] = host;
  }
}

Fitness fitness_of(const Sea& sea, const Whale& whale) {
  const auto distinct = [&](std::span<const Entry> row, Entry count) {
    std::vector<std::uint8_t> seen(index(count) + 1);
    std::int32_t total = 0;
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (whale.vms[at] != kWaits) total += 1 - std::exchange(seen[index(row[at])], 1);
    }
    return total;
  };
  const std::int32_t vms = distinct(whale.vms, sea.vms);
  return {.waiting = static_cast<std::int32_t>(std::ranges::count(whale.vms, kWaits)),
          .vms = vms,
          .pms = whale.pms.empty() ? vms : distinct(whale.pms, sea.pms)};
}

std::size_t fittest(std::span<const Fitness> population, Taste taste, std::size_t incumbent) {
  const std::int32_t sign = taste == Taste::compact ? 1 : -1;
  const auto rank = [&](const Fitness& one) {
    return std::tuple(one.waiting, sign * (one.vms + one.pms), sign * one.pms);
  };
  const auto best = std::ranges::min_element(population, {}, rank);
  return rank(*best) < rank(population[incumbent]) ? static_cast<std::size_t>(best - population.begin())
                                                   : incumbent;
}

}  // namespace plimsoll::whale
