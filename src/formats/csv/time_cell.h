// Times as files spell them: Unix time from seconds to nanoseconds, RFC 3339, and spreadsheets' dates.
// A time without a zone is UTC. A date with two readings follows the rest of its file, or is an InputError.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "formats/csv/table.h"
#include "model/units.h"

namespace plimsoll::csv {

enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

// What only the whole column can tell.
struct TimeDialect {
  DateOrder order = DateOrder::unknown;  // of 01/02/2026, from a date such as 13/02/2026
  bool serial_days = false;              // 46027.5 counts days, as in spreadsheets, rather than seconds
  bool compact_dates = false;            // 202601131330 is a date, rather than milliseconds
  bool rounded = false;                  // every time is like 1.76831e+09, as awk and spreadsheets cut them
};

[[nodiscard]] TimeDialect find_time_dialect(Table& table, std::size_t column);

// Parsing a date is slow, so it remembers each minute that it has seen. Each thread needs its own.
class TimeReader {
 public:
  explicit TimeReader(TimeDialect dialect) : dialect_(dialect) {}

  // To the nearest second.
  [[nodiscard]] Timestamp read(const Row& row, std::size_t column);

 private:
  [[nodiscard]] Timestamp from_number(const Row& row, std::size_t column, double number) const;
  [[nodiscard]] Timestamp from_date(const Row& row, std::size_t column, const std::string& cell) const;

  TimeDialect dialect_;
  std::string minute_;
  absl::flat_hash_map<std::string, Timestamp> minutes_;
};

}  // namespace plimsoll::csv
