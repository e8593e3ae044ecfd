#include "formats/csv/power_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <cmath>
#include <map>

#include "formats/csv/label_cell.h"
#include "formats/csv/number_cell.h"
#include "formats/csv/table.h"
#include "model/input_error.h"
#include "model/labels.h"

namespace plimsoll {
namespace {

using namespace csv;

enum : std::size_t { kMachineType, kMachineName, kIdleWatts, kFullWatts, kWattCurve, kSleepWatts };

// Room for a row for each node of the largest cluster, many times over.
constexpr std::size_t kMostPowerRows = 100'000;
constexpr std::size_t kMostCurvePoints = 101;
constexpr double kHighestWatts = 1e6;
constexpr double kLeastLikelyFullWatts = 10;

// NaN when the text says that they are unknown.
double watts_in(const Row& row, std::size_t column, std::string_view text) {
  if (text.size() > 1 && (text.ends_with('W') || text.ends_with('w'))) text.remove_suffix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  const double watts = read_amount(row, column, text, Unit::watts);
  if (watts > kHighestWatts) row.reject(column, "is too large", "give the watts of one node");
  return watts;
}

std::vector<double> curve_points(const Row& row) {
  constexpr const char* kRemedy =
      "list watts at evenly spaced CPU loads from idle to full, with spaces between: 60 150 190";
  std::vector<double> points;
  const std::string cell(row[kWattCurve]);
  for (const auto text : absl::StrSplit(cell, absl::ByAnyChar(" |"), absl::SkipEmpty())) {
    const double watts = watts_in(row, kWattCurve, std::string(text));
    if (std::isnan(watts)) row.reject(kWattCurve, "has a point that is not a number", kRemedy);
    if (!points.empty() && watts < points.back()) row.reject(kWattCurve, "falls as the load rises", kRemedy);
    if (points.size() == kMostCurvePoints)
      row.reject(kWattCurve, fmt::format("has over {} points", kMostCurvePoints), kRemedy);
    points.push_back(watts);
  }
  if (points.size() == 1) row.reject(kWattCurve, "has only one point", kRemedy);
  return points;
}

PowerCurve curve_in(const Row& row) {
  const double idle = watts_in(row, kIdleWatts, row[kIdleWatts]);
  const double full = watts_in(row, kFullWatts, row[kFullWatts]);
  if (full < kLeastLikelyFullWatts && row.separator() != ',' && could_be_thousands(row[kFullWatts])) {
    row.reject(kFullWatts, "is very little for a node, unless it has a thousands separator",
               "write it without one, or with fewer decimals");
  }
  PowerCurve curve{.watts = curve_points(row)};
  if (curve.watts.empty()) {
    if (std::isnan(idle) || std::isnan(full)) {
      row.reject(kMachineType, std::isnan(idle) ? "has no idle_watts" : "has no full_watts",
                 "give both idle_watts and full_watts, or a curve, or remove the row to have it estimated");
    }
    if (full < idle) row.reject(kFullWatts, "is below the idle watts", "swap the two");
    curve.watts = {idle, full};
  }
  const auto require_end = [&](std::size_t column, double given, double end) {
    if (!std::isnan(given) && given != end)
      row.reject(column, "is not where the curve has it", "leave it empty, since the curve includes it");
  };
  require_end(kIdleWatts, idle, curve.watts.front());
  require_end(kFullWatts, full, curve.watts.back());

  const double asleep = watts_in(row, kSleepWatts, row[kSleepWatts]);
  if (asleep > curve.watts.front())
    row.reject(kSleepWatts, "is above the idle watts",
               "give what an emptied node draws, or 0 if it is removed");
  if (!std::isnan(asleep)) curve.asleep = asleep;
  return curve;
}

std::string node_in(const Row& row) {
  const std::string_view cell = row[kMachineName];
  if (matches_all(cell)) return {};
  const auto allowed = [](char one) { return absl::ascii_isalnum(one) || one == '-' || one == '.'; };
  if (!std::ranges::all_of(cell, allowed))
    row.reject(kMachineName, "cannot be a node's name",
               "copy it from `kubectl get nodes`, or leave it empty");
  return std::string(cell);
}

}  // namespace

PowerList read_power(const std::string& path) {
  const Column columns[] = {{"instance_type"},
                            {"node", {"node_name"}, false},
                            {"idle_watts", {"idle", "idle_w", "min_watts"}, false},
                            {"full_watts", {"full", "full_w", "full_load_watts", "max_watts"}, false},
                            {"curve", {"curve_watts", "watts"}, false},
                            {"sleep_watts", {"sleep", "sleep_w", "asleep_watts", "standby_watts"}, false}};
  Table table(path, columns);

  struct Stated {
    PowerCurve curve;
    std::size_t line;
  };
  std::map<std::pair<std::string, std::string>, Stated> stated;
  DecimalMarks marks;
  PowerList rows;
  table.read([&](const Row& row) {
    PowerRow power{node_in(row), label_in(row, kMachineType, kInstanceTypeLabel), curve_in(row)};
    for (const std::size_t column : {kIdleWatts, kFullWatts, kSleepWatts}) marks.check(row, column);
    if (!power.node.empty()) power.instance_type.clear();
    const auto [entry, added] =
        stated.try_emplace({power.node, power.instance_type}, Stated{power.curve, row.line()});
    const Stated& earlier = entry->second;
    if (earlier.curve.watts != power.curve.watts || earlier.curve.asleep != power.curve.asleep) {
      row.reject(power.node.empty() ? kMachineType : kMachineName,
                 fmt::format("has other watts on line {}", earlier.line), "remove one of the rows");
    }
    if (added) rows.push_back(std::move(power));
    if (rows.size() > kMostPowerRows) {
      row.reject(kMachineType, fmt::format("is past the limit of {} rows", kMostPowerRows),
                 "keep only the cluster's instance types");
    }
  });
  if (rows.empty())
    throw InputError(table.name(), "", "there are no rows below the header",
                     "add one for each instance type");
  return rows;
}

}  // namespace plimsoll
