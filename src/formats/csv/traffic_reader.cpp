#include "formats/csv/traffic_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <cmath>

#include "formats/csv/number_cell.h"
#include "formats/csv/table.h"
#include "model/flows.h"

namespace plimsoll {
namespace {

enum : std::size_t { kCaller, kCallee, kByteRate };

std::string workload_in(const csv::Row& row, std::size_t column) {
  // Kubernetes' names are in lower case, whatever a spreadsheet made of them.
  std::string key = absl::AsciiStrToLower(std::string(row[column]));
  if (is_workload_key(key)) return key;
  if (csv::keyword(key) == "total") row.reject(column, "starts a row of totals", "remove the row");
  row.reject(column, "is not a workload's namespace/name", "write it like shop/web");
}

double byte_rate_in(const csv::Row& row) {
  const std::string_view text = row[kByteRate];
  const double rate = csv::read_amount(row, kByteRate, text, csv::Unit::rate);
  if (std::isnan(rate)) row.reject(kByteRate, "is not a rate", "give bytes a second, or remove the row");
  if (rate > kMostBytesPerSecond) row.reject(kByteRate, "is too large", "give bytes a second, not a total");
  return rate;
}

}  // namespace

std::vector<NamedFlow> read_traffic(const std::string& path) {
  const csv::Column columns[] = {{"source", {"src", "from", "caller"}},
                                 {"destination", {"dst", "dest", "to", "callee", "target"}},
                                 {"bytes_per_second", {"bytes_per_sec", "bytes/sec", "bytes/second"}}};
  std::vector<NamedFlow> flows;
  absl::flat_hash_map<std::string, std::size_t> positions;
  csv::DecimalMarks marks;
  csv::Table(path, columns).read([&](const csv::Row& row) {
    NamedFlow flow{workload_in(row, kCaller), workload_in(row, kCallee), byte_rate_in(row)};
    marks.check(row, kByteRate);
    const auto [entry, added] = positions.try_emplace(flow.source + ' ' + flow.destination, flows.size());
    if (!added) {
      flows[entry->second].bytes_per_second += flow.bytes_per_second;
    } else if (flows.size() < kMostFlows) {
      flows.push_back(std::move(flow));
    } else {
      row.reject(kCaller, fmt::format("is past the limit of {} flows", kMostFlows), "keep the largest");
    }
  });
  return flows;
}

}  // namespace plimsoll
