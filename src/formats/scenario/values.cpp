#include "formats/scenario/values.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "formats/duration.h"
#include "formats/objects/amounts.h"
#include "formats/shown.h"
#include "formats/suggestion.h"

namespace plimsoll::scenario {
namespace {

constexpr std::size_t kMostEntries = 100;
// Leaves room for the number of a copy within Kubernetes' 63.
constexpr std::size_t kLongestScenarioName = 48;
constexpr double kLargestPortion = 100;

[[noreturn]] void refuse(Field value, std::string_view problem, const std::string& remedy) {
  value.fail(fmt::format("{} {}", shown(value.text()), problem), remedy);
}

std::chrono::nanoseconds exact_time(Field value, const char* least, const char* most) {
  const auto parsed = to_duration(text(value));
  if (!parsed || parsed < to_duration(least) || parsed > to_duration(most)) {
    refuse(value, parsed ? "is out of range" : "is not a duration",
           fmt::format("give a number and its unit (ms, s, m, h or d), from {} to {}", least, most));
  }
  return *parsed;
}

}  // namespace

std::vector<Member> entries(Field mapping) {
  if (!mapping.is_object())
    mapping.fail("expected keys and values", "write them as {key: value}, or indented beneath it");
  std::vector<Member> members = mapping.members();
  if (members.size() > kMostEntries)
    mapping.fail(fmt::format("there are more keys than the limit of {}", kMostEntries), "remove some");
  std::set<std::string_view> seen;
  for (const auto& [key, value] : members) {
    if (!seen.insert(key).second)
      value.fail("this key appears twice", "keep one, or start the next entry of a list with \"- \"");
  }
  return members;
}

void read_keys(Field mapping, const std::vector<Key>& keys) {
  std::vector<std::string> known;
  known.reserve(keys.size());
  for (const Key& key : keys) known.emplace_back(key.name);
  for (const auto& [key, value] : entries(mapping)) {
    if (std::ranges::find(known, key) == known.end()) value.fail("this key is unknown", suggest(key, known));
  }
  for (const Key& key : keys) {
    if (const Field value = mapping[key.name]) {
      key.read(value);
    } else if (key.need == Need::required) {
      mapping.fail(fmt::format("the key {} is missing", key.name),
                   "add it; docs/simulating.md lists every key");
    }
  }
}

std::vector<Field> list(Field value, std::size_t most) {
  if (!value.is_array()) value.fail("expected a list", "start each entry with \"- \", or write [a, b]");
  if (value.size() > most)
    value.fail(fmt::format("the list is longer than the limit of {}", most), "shorten it");
  return value.items();
}

std::vector<std::string> texts(Field value) {
  if (!value.is_array()) return {text(value)};
  std::vector<std::string> all;
  for (const Field item : list(value, kMostEntries)) all.push_back(text(item));
  return all;
}

std::string text(Field value) {
  if (!value.is_text())
    value.fail("expected a single value", "check its indentation, and write it after the key");
  std::string written(absl::StripAsciiWhitespace(value.string()));
  if (written.empty()) value.fail("it has no value", "give one after a colon and a space, or remove the key");
  return written;
}

std::string name(Field value) {
  std::string written = text(value);
  if (written.size() > kLongestScenarioName ||
      written.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos ||
      written.starts_with('-') || written.ends_with('-')) {
    refuse(value, "is not a name",
           fmt::format("use up to {} lower-case letters, digits and inner dashes", kLongestScenarioName));
  }
  return written;
}

Labels labels(Field value) {
  Labels all;
  for (const auto& [key, given] : entries(value)) all.emplace(key, text(given));
  return all;
}

bool flag(Field value) {
  try {
    return !text(value).empty() && value.flag();
  } catch (const FieldError&) {
    value.fail("expected true or false", "write one of the two");
  }
}

std::uint32_t count(Field value, std::uint32_t least, std::uint32_t most) {
  double parsed = 0;
  if (!absl::SimpleAtod(text(value), &parsed) || parsed != std::floor(parsed) || parsed < least ||
      parsed > most)
    refuse(value, "is not a whole number in range", fmt::format("give {} to {}", least, most));
  return static_cast<std::uint32_t>(parsed);
}

double number(Field value, double least, double most) {
  double parsed = 0;
  if (absl::SimpleAtod(text(value), &parsed) && parsed >= least && parsed <= most) return parsed;
  refuse(value, "is not a number in range",
         fmt::format("give {} to {}, with a point for decimals", least, most));
}

double share(Field value, double least, double most) {
  std::string written = text(value);
  const double whole = written.ends_with('%') ? 100 : 1;
  if (whole != 1) written.pop_back();
  double parsed = 0;
  if (absl::SimpleAtod(written, &parsed) && parsed / whole >= least && parsed / whole <= most)
    return parsed / whole;
  refuse(value, "is not a share in range",
         fmt::format("give {:g}% to {:g}%, with the percent sign", least * 100, most * 100));
}

Seconds time(Field value, const char* least, const char* most) {
  return std::chrono::ceil<Seconds>(exact_time(value, least, most));
}

double latency(Field value) { return in_seconds(exact_time(value, "1ms", "1h")); }

double amount(Field value, Metric metric) {
  if (text(value).ends_with('%')) refuse(value, "is not a quantity", "give an amount, such as 500m or 2Gi");
  if (metric == Metric::cpu)
    return static_cast<double>(read_amount(value, QuantityScale::milli)) / kMillicoresPerCore;
  const std::int64_t bytes = read_amount(value, QuantityScale::whole);
  if (bytes > 0 && bytes < 1'000'000)
    refuse(value, "is under a megabyte", "give its unit, as in 512Mi or 4Gi");
  return static_cast<double>(bytes);
}

Portion portion(Field value, Metric metric) {
  const std::vector<std::string> ends = texts(value);
  const auto percentages =
      std::ranges::count_if(ends, [](const std::string& end) { return end.ends_with('%'); });
  if (percentages == 0) return {between(value, amount, metric)};
  if (std::cmp_not_equal(percentages, ends.size()))
    value.fail("only one end is a percentage", "write both ends alike");
  return {between(value, share, 0.0, kLargestPortion), true};
}

}  // namespace plimsoll::scenario
