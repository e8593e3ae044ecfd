// Amounts are scaled integers, so that sums never drift and units never mix.
#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <string>

namespace plimsoll {

template <class Unit>
struct Amount {
  std::int64_t value = 0;

  auto operator<=>(const Amount&) const = default;
  constexpr Amount operator+(Amount other) const { return {value + other.value}; }
  constexpr Amount operator-(Amount other) const { return {value - other.value}; }
  constexpr Amount& operator+=(Amount other) { return *this = *this + other; }
  constexpr Amount& operator-=(Amount other) { return *this = *this - other; }
};

using Millicores = Amount<struct MillicoreUnit>;
using Bytes = Amount<struct ByteUnit>;
using Seconds = std::chrono::seconds;
using Timestamp = std::chrono::sys_seconds;

inline constexpr std::int64_t kMillicoresPerCore = 1000;
inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
inline constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;

[[nodiscard]] constexpr double in_cores(Millicores cpu) {
  return static_cast<double>(cpu.value) / kMillicoresPerCore;
}
[[nodiscard]] constexpr double in_seconds(std::chrono::duration<double> span) { return span.count(); }
[[nodiscard]] constexpr double in_hours(std::chrono::duration<double> span) { return span.count() / 3600; }

// The exact amount as a Kubernetes quantity: "350m", "2", "900Mi".
[[nodiscard]] std::string to_quantity(Millicores cpu);
[[nodiscard]] std::string to_quantity(Bytes memory);

}  // namespace plimsoll
