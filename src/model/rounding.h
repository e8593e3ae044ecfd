// Integer division that rounds up. Amounts are at least zero, and divisors above it.
#pragma once

#include <concepts>
#include <type_traits>

namespace plimsoll {

template <std::integral T>
[[nodiscard]] constexpr T divide_up(T amount, std::type_identity_t<T> parts) {
  return (amount + parts - 1) / parts;
}

// To a whole number of blocks.
template <std::integral T>
[[nodiscard]] constexpr T round_up(T amount, std::type_identity_t<T> block) {
  return divide_up(amount, block) * block;
}

}  // namespace plimsoll
