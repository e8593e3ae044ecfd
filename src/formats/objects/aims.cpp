#include "formats/objects/aims.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "formats/duration.h"
#include "formats/quantity.h"
#include "formats/shown.h"
#include "model/latency_aims.h"

namespace plimsoll {
namespace {

constexpr const char* kSpeedLabel = "plimsoll.io/speed";
constexpr std::size_t kLongestAim = 253;
constexpr std::chrono::days kLongestJob{366};

// The one form that the API server writes. Every pod has two, and the general parser is ten times slower.
std::optional<Timestamp> usual_time(std::string_view text) {
  constexpr std::string_view kForm = "0000-00-00T00:00:00Z";
  const auto fits = [](char given, char wanted) {
    return wanted == '0' ? given >= '0' && given <= '9' : given == wanted;
  };
  if (!std::ranges::equal(text, kForm, fits)) return std::nullopt;
  const auto two = [&](std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  const auto day = std::chrono::year(two(0) * 100 + two(2)) / two(5) / two(8);
  if (!day.ok() || two(11) > 23 || two(14) > 59 || two(17) > 59) return std::nullopt;
  return std::chrono::sys_days(day) + Seconds(two(11) * 3600 + two(14) * 60 + two(17));
}

std::optional<Timestamp> time_in(std::string_view text) {
  constexpr Timestamp kEndOfTime = std::chrono::sys_days(std::chrono::year(10'000) / 1 / 1);
  std::optional<Timestamp> time = usual_time(text);
  if (absl::Time parsed;
      !time && absl::ParseTime(absl::RFC3339_full, {text.data(), text.size()}, &parsed, nullptr))
    time = Timestamp(Seconds(absl::ToUnixSeconds(parsed)));
  return time && *time >= Timestamp() && *time < kEndOfTime ? time : std::nullopt;
}

template <class Unit>
bool take_length(const std::string& text, Seconds longest, std::optional<Unit>& length) {
  const auto parsed = text.find('-') == std::string::npos ? to_duration(text) : std::nullopt;
  if (!parsed || parsed->count() <= 0 || *parsed > longest) return false;
  length = std::chrono::ceil<Unit>(*parsed);
  return true;
}

bool take_deadline(const std::string& text, Aims& aims) {
  if (take_length(text, kLongestJob, aims.due_after)) return true;
  aims.due_at = time_in(text);
  return aims.due_at.has_value();
}

bool take_duration(const std::string& text, Aims& aims) {
  return take_length(text, kLongestJob, aims.duration);
}

bool take_latency_target(const std::string& text, Aims& aims) {
  return take_length(text, std::chrono::hours(1), aims.latency_target);
}

bool take_latency_metric(const std::string& text, Aims& aims) {
  if (!is_metric_name(text)) return false;
  aims.latency_metric = text;
  return true;
}

bool take_cpu_bounds(const std::string& text, Aims& aims) {
  constexpr std::int64_t kMostCores = 10'000;
  const std::size_t dash = text.find('-');
  if (dash == std::string::npos) return false;
  const ParsedQuantity least = parse_quantity(text.substr(0, dash), QuantityScale::milli);
  const ParsedQuantity most = parse_quantity(text.substr(dash + 1), QuantityScale::milli);
  if (least.fault != QuantityFault::none || most.fault != QuantityFault::none || least.value <= 0 ||
      least.value > most.value || most.value > kMostCores * kMillicoresPerCore)
    return false;
  aims.least_cpu = Millicores{least.value};
  aims.most_cpu = Millicores{most.value};
  return true;
}

struct AimReader {
  std::string_view annotation;
  bool (*take)(const std::string& text, Aims& aims);
  const char* expected;
};

constexpr auto kAimReaders = std::to_array<AimReader>({
    {"plimsoll.io/deadline", take_deadline,
     "a length of time up to 366d, such as 90m, or a time such as 2026-01-31T12:00:00Z"},
    {"plimsoll.io/expected-duration", take_duration, "a length of time up to 366d, such as 20m"},
    {"plimsoll.io/latency-target", take_latency_target, "a length of time up to 1h, such as 200ms"},
    {"plimsoll.io/latency-metric", take_latency_metric, "the name of a Prometheus metric"},
    {"plimsoll.io/cpu-bounds", take_cpu_bounds, "a least and a most CPU above zero, such as 250m-2"},
});

void take_aim(const AimReader& reader, Field value, Aims& aims) {
  const std::string_view text = value.is_text() ? value.text() : "";
  if (text.size() <= kLongestAim &&
      reader.take(std::string(absl::StripAsciiWhitespace(std::string(text))), aims))
    return;
  aims.faults.push_back(fmt::format("{} is ignored: {} is not {}", reader.annotation,
                                    value.is_text() ? shown(text) : "a value that is not text",
                                    reader.expected));
}

}  // namespace

std::shared_ptr<const Aims> read_aims(Field annotations, Field overriding) {
  if (!annotations && !overriding) return nullptr;
  std::shared_ptr<Aims> aims;
  for (const AimReader& reader : kAimReaders) {
    Field value = overriding[reader.annotation];
    if (!value) value = annotations[reader.annotation];
    if (!value) continue;
    if (!aims) aims = std::make_shared<Aims>();
    take_aim(reader, value, *aims);
  }
  return aims;
}

bool is_aim(std::string_view annotation) {
  return std::ranges::count(kAimReaders, annotation, &AimReader::annotation) > 0;
}

std::optional<double> read_speed(const Labels& labels) {
  const std::string* text = find_label(labels, kSpeedLabel);
  double speed = 1;
  if (text != nullptr && !absl::SimpleAtod(*text, &speed)) return std::nullopt;
  return speed >= 0.01 && speed <= 100 ? std::optional(speed) : std::nullopt;
}

std::optional<Timestamp> read_time(Field field) {
  return field.is_text() ? time_in(field.text()) : std::nullopt;
}

std::vector<std::string> ignored_aims(const Snapshot& snapshot) {
  constexpr std::size_t kMostWarnings = 10;
  std::vector<std::string> warnings;
  std::set<std::string> seen;
  // Replicas and runs repeat their template's fault, so the first of them speaks for the rest.
  const auto add = [&](std::string_view kind, const std::string& name, const std::string& fault) {
    if (seen.insert(fault).second && warnings.size() < kMostWarnings)
      warnings.push_back(fmt::format("{} {}: {}", kind, printable(name), fault));
  };
  const auto add_all = [&](std::string_view kind, const auto& object) {
    if (!object.aims) return;
    for (const std::string& fault : object.aims->faults) add(kind, object.space + "/" + object.name, fault);
  };
  for (const Owner& owner : snapshot.owners) add_all(owner.kind, owner);
  for (const Pod& pod : snapshot.pods) add_all("Pod", pod);
  for (const Node& node : snapshot.nodes) {
    if (read_speed(node.labels)) continue;
    add("Node", node.name,
        fmt::format("{} is ignored: {} is not a number from 0.01 to 100", kSpeedLabel,
                    shown(node.labels.at(kSpeedLabel))));
  }
  if (seen.size() > warnings.size())
    warnings.push_back(fmt::format("{} more malformed values are ignored", seen.size() - warnings.size()));
  return warnings;
}

}  // namespace plimsoll
