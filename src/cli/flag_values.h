// Turns the text of a flag into its value. Each function throws an InputError that names the flag.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "live/listen_address.h"

namespace plimsoll {

// "500ms", "10s", "1h30m" or "7d", from `least` to `most`, which are written the same way.
[[nodiscard]] std::chrono::nanoseconds parse_duration(const std::string& flag, const std::string& text,
                                                      const std::string& least, const std::string& most);

// "0.1%" or "0.001".
[[nodiscard]] double parse_risk(const std::string& flag, const std::string& text);

[[nodiscard]] std::uint64_t parse_count(const std::string& flag, const std::string& text,
                                        std::uint64_t least = 0, std::uint64_t most = UINT64_MAX);

// For FlagGroup::value. `example` is a value to show in the remedy.
[[nodiscard]] std::function<void(const std::string&, const std::string&)> into_range(double& target,
                                                                                     double least,
                                                                                     double most,
                                                                                     const char* example);

// The name of a namespace or a scheduler.
[[nodiscard]] std::string parse_name(const std::string& flag, const std::string& text);

// "127.0.0.1:8080", "[::1]:8080", or ":8080" for every IPv4 address.
[[nodiscard]] ListenAddress parse_address(const std::string& flag, const std::string& text);

// Returns its position among the choices.
std::size_t require_one_of(const std::string& flag, const std::string& text,
                           const std::vector<std::string>& choices);

}  // namespace plimsoll
