#include "cli/flag_values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/duration.h"
#include "formats/shown.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

// A node that is overloaded more often than not is surely a slip, such as 0.9 for 0.9%.
constexpr double kMostRisk = 0.5;

}  // namespace

std::chrono::nanoseconds parse_duration(const std::string& flag, const std::string& text,
                                        const std::string& least, const std::string& most) {
  const auto duration = to_duration(text);
  if (!duration || duration < to_duration(least) || duration > to_duration(most)) {
    throw InputError(
        flag, "", fmt::format("\"{}\" is {}", text, duration ? "out of range" : "not a duration"),
        fmt::format("give a number and its unit (ms, s, m, h or d), from {} to {}", least, most));
  }
  return *duration;
}

double parse_risk(const std::string& flag, const std::string& text) {
  const bool is_percent = text.ends_with('%');
  double value = 0;
  const bool is_number = absl::SimpleAtod(text.substr(0, text.size() - (is_percent ? 1 : 0)), &value);
  const double share = is_percent ? value / 100 : value;
  if (is_number && share > 0 && share <= kMostRisk) return share;
  throw InputError(flag, "",
                   fmt::format("\"{}\" is not a share above 0 and at most {}%", text, kMostRisk * 100),
                   "write a percentage such as 0.1%, or a fraction such as 0.001");
}

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t count = 0;
  if (absl::SimpleAtoi(text, &count) && count >= least && count <= most) return count;
  throw InputError(
      flag, "", fmt::format("\"{}\" is not a whole number in range", text),
      most == UINT64_MAX ? fmt::format("give {} or more", least) : fmt::format("give {} to {}", least, most));
}

std::function<void(const std::string&, const std::string&)> into_range(double& target, double least,
                                                                       double most, const char* example) {
  return [=, &target](const std::string& flag, const std::string& text) {
    if (absl::SimpleAtod(text, &target) && target >= least && target <= most) return;
    throw InputError(flag, "", fmt::format("{} is not a number from {} to {}", shown(text), least, most),
                     fmt::format("write it like {}", example));
  };
}

std::string parse_name(const std::string& flag, const std::string& text) {
  constexpr std::size_t kLongestName = 63;
  constexpr std::string_view kAllowed = "abcdefghijklmnopqrstuvwxyz0123456789-.";
  if (!text.empty() && text.size() <= kLongestName && text.find_first_not_of(kAllowed) == std::string::npos &&
      absl::ascii_isalnum(text.front()) && absl::ascii_isalnum(text.back())) {
    return text;
  }
  throw InputError(flag, "", fmt::format("\"{}\" is not a Kubernetes name", text),
                   fmt::format("give up to {} lower-case letters, digits and inner dashes", kLongestName));
}

ListenAddress parse_address(const std::string& flag, const std::string& text) {
  const std::size_t colon = text.rfind(':');
  ListenAddress address{text.substr(0, colon)};
  if (colon == std::string::npos || !absl::SimpleAtoi(text.substr(colon + 1), &address.port) ||
      address.port < 1 || address.port > UINT16_MAX) {
    throw InputError(flag, "", fmt::format("\"{}\" is not a host and a port", text),
                     "write it like 127.0.0.1:8080");
  }
  std::erase_if(address.host, [](char letter) { return letter == '[' || letter == ']'; });
  if (address.host.empty()) address.host = "0.0.0.0";
  return address;
}

std::size_t require_one_of(const std::string& flag, const std::string& text,
                           const std::vector<std::string>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  throw InputError(flag, "", fmt::format("\"{}\" is not a choice", text),
                   fmt::format("use one of: {}", fmt::join(choices, ", ")));
}

}  // namespace plimsoll
