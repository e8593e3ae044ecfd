#include "formats/csv/time_cell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/time/time.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/csv/number_cell.h"

namespace plimsoll::csv {
namespace {

constexpr double kSerialOf1970 = 25569;
constexpr double kSerialOf2000 = 36526;
constexpr double kSerialOf2100 = 73051;
// The year 5138 in seconds, and 1973 in milliseconds.
constexpr double kLargestUnixSeconds = 1e11;
constexpr double kUnixSecondsOf2001 = 1e9;
constexpr std::size_t kLongestDate = 64;
// More than the 35 days of a history.
constexpr std::size_t kMostMinutesRemembered = 56'000;

bool could_be_serial(double number) { return number >= kSerialOf2000 && number < kSerialOf2100; }

// NaN when it is none.
double as_number(std::string_view text) {
  const double number = plain_number(text);
  return std::isnan(number) && text.find(',') != std::string_view::npos ? plain_number(text, ',') : number;
}

// Seven digits tell only thousands of seconds apart.
bool has_few_digits(std::string_view text, double number) {
  return number >= kUnixSecondsOf2001 && text.find_first_of("eE") <= std::string_view("1.234567").size();
}

Seconds nearest_second(double seconds) { return Seconds(static_cast<std::int64_t>(2 * seconds + 1) / 2); }

// Copies `text` to `minute` with its seconds, if it has any, set to zero, and returns them.
Seconds split_off_seconds(std::string_view text, std::string& minute) {
  minute = text;
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos || colon + 3 >= text.size() || text[colon + 3] != ':')
    return Seconds(0);
  const std::string_view rest = text.substr(colon + 4);
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, [](char one) {
                                  return one == '.' || one == ',' || absl::ascii_isdigit(one);
                                }));
  const double seconds = as_number(digits);
  if (std::isnan(seconds) || seconds >= 61) return Seconds(0);
  minute.replace(colon + 4, digits.size(), "00");
  return nearest_second(seconds);
}

// The start of "13/02/2026 10:00", "13.02.26" or "2-13-2026".
struct YearLastDate {
  unsigned first = 0;
  unsigned second = 0;
  char mark = '/';
  bool short_year = false;

  // Dates with points always have the day first.
  [[nodiscard]] DateOrder order() const {
    if (mark == '.' || first > 12) return DateOrder::day_first;
    return second > 12 ? DateOrder::month_first : DateOrder::unknown;
  }
};

std::optional<YearLastDate> as_year_last_date(std::string_view text) {
  YearLastDate date;
  const char* at = text.begin();
  for (unsigned* part : {&date.first, &date.second}) {
    const char* end = std::from_chars(at, text.end(), *part).ptr;
    if (end == at || end - at > 2 || end == text.end() || (*end != '/' && *end != '.' && *end != '-'))
      return std::nullopt;
    date.mark = *end;
    at = end + 1;
  }
  date.short_year = std::find_if_not(at, text.end(), absl::ascii_isdigit) - at == 2;
  return date;
}

std::optional<Timestamp> parse_time(const std::string& text, const std::string& format) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr)) return std::nullopt;
  return Timestamp(Seconds(absl::ToUnixSeconds(time)));
}

// ISO 8601's basic form, with or without its T.
std::optional<Timestamp> parse_compact_date(const std::string& text) {
  if (!text.starts_with("20")) return std::nullopt;
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits == 14) return parse_time(text, "%E4Y%m%d%H%M%S");
  if (digits == 12) return parse_time(text, "%E4Y%m%d%H%M");
  if (digits != 8) return std::nullopt;
  if (text.size() == digits) return parse_time(text, "%E4Y%m%d");
  return parse_time(text, text.size() == 15 ? "%E4Y%m%d%ET%H%M%S" : "%E4Y%m%d%ET%H%M%S%Ez");
}

// A space in a format matches any amount of space, or none.
std::optional<Timestamp> parse_date(const std::string& text,
                                    std::initializer_list<std::string> date_formats) {
  constexpr const char* kTimeFormats[] = {"%ET%H:%M:%S %Ez",
                                          " %H:%M:%S",
                                          " %H:%M:%S %Ez",
                                          "%ET%H:%M:%S",
                                          " %H:%M",
                                          "%ET%H:%M",
                                          "%ET%H:%M%Ez",
                                          " %I:%M:%S %p",
                                          " %I:%M %p",
                                          ", %H:%M:%S",
                                          ", %I:%M:%S %p",
                                          " %H:%M:%S UTC",
                                          " %H:%M:%S %Ez UTC",
                                          "",
                                          ", %H:%M",
                                          ", %I:%M %p",
                                          " %H:%M %Ez",
                                          " %H:%M UTC",
                                          " %H:%M:%S GMT",
                                          " %I:%M:%S %p %Ez"};
  std::string format;
  for (const std::string& date_format : date_formats) {
    for (const char* time_format : kTimeFormats) {
      if (const auto time = parse_time(text, format.assign(date_format).append(time_format))) return time;
    }
  }
  return std::nullopt;
}

[[noreturn]] void reject_as_no_time(const Row& row, std::size_t column) {
  if (row[column].find(':') <= 2)
    row.reject(column, "is a time of day without its date", "join the date and the time in one column");
  row.reject(column, "is not a time",
             "write Unix seconds or a date such as 2026-01-05T09:30:00Z, and remove rows of units or totals");
}

}  // namespace

TimeDialect find_time_dialect(Table& table, std::size_t column) {
  TimeDialect dialect;
  double first_number = 0;
  table.look_ahead([&](const Row& row) {
    if (const double number = as_number(row[column]); !std::isnan(number)) {
      if (number == 0) return true;  // a blank date, in either dialect
      if (first_number == 0) {
        first_number = number;
        dialect.compact_dates = parse_compact_date(std::string(row[column])).has_value();
      }
      dialect.serial_days = could_be_serial(number);
      // An exact time may be that round by chance, but not two of them and all the rest.
      const bool round = has_few_digits(row[column], number);
      dialect.rounded = round && (dialect.rounded || number != first_number);
      return dialect.serial_days || round;
    }
    const std::optional<YearLastDate> date = as_year_last_date(row[column]);
    if (date) dialect.order = date->order();
    return date && dialect.order == DateOrder::unknown;
  });
  return dialect;
}

Timestamp TimeReader::read(const Row& row, std::size_t column) {
  if (const double number = as_number(row[column]); !std::isnan(number) && !dialect_.compact_dates)
    return from_number(row, column, number);
  const Seconds seconds = split_off_seconds(row[column], minute_);
  if (const auto known = minutes_.find(minute_); known != minutes_.end()) return known->second + seconds;
  if (minutes_.size() == kMostMinutesRemembered) minutes_.clear();
  return minutes_.emplace(minute_, from_date(row, column, minute_)).first->second + seconds;
}

Timestamp TimeReader::from_number(const Row& row, std::size_t column, double number) const {
  // Spreadsheets save a long number with six digits at most, as 1.76757E+12.
  const std::string_view text = row[column];
  if (dialect_.rounded || (text.size() <= 11 && text.size() > 4 && text[text.size() - 4] == 'E')) {
    row.reject(column, "has lost its last digits, as when a spreadsheet rounds a long number",
               "use the original export, or format the column as a whole number before saving");
  }
  if (dialect_.serial_days && could_be_serial(number)) number = (number - kSerialOf1970) * 86400;
  for (int finer_units = 0; finer_units < 3 && number >= kLargestUnixSeconds; ++finer_units) number /= 1000;
  // Far outside any history, but within what a Timestamp holds.
  return Timestamp(nearest_second(std::clamp(number, 0.0, kLargestUnixSeconds)));
}

Timestamp TimeReader::from_date(const Row& row, std::size_t column, const std::string& cell) const {
  // Newer locale data puts a narrow no-break space before AM and PM.
  const std::string text = absl::StrReplaceAll(cell, {{"\u00a0", " "}, {"\u202f", " "}});
  // Abseil would take the words "infinite-future" and "infinite-past".
  if (text.size() > kLongestDate || std::ranges::none_of(text, absl::ascii_isdigit))
    reject_as_no_time(row, column);

  std::optional<Timestamp> time = parse_compact_date(text);
  if (time) return *time;
  if (const std::optional<YearLastDate> date = as_year_last_date(text)) {
    const DateOrder order = dialect_.order == DateOrder::unknown ? date->order() : dialect_.order;
    const std::string remedy = "write dates with the year first, as 2026-01-05 09:30:00";
    if (order == DateOrder::unknown && date->first != date->second) {
      row.reject(column, "could have the day or the month first, and no other row tells which", remedy);
    }
    if (date->order() != DateOrder::unknown && date->order() != order) {
      row.reject(column, "has its day and month in another order than an earlier row", remedy);
    }
    std::string format = order == DateOrder::day_first ? "%d/%m/" : "%m/%d/";
    std::ranges::replace(format, '/', date->mark);
    time = parse_date(text, {format + (date->short_year ? "%y" : "%E4Y")});
  } else {
    time = parse_date(text, {"%E4Y-%m-%d", "%E4Y/%m/%d", "%d %b %E4Y", "%d-%b-%E4Y", "%d-%b-%y",
                             "%b %d, %E4Y", "%E4Y.%m.%d", "%a, %d %b %E4Y", "%a, %b %d, %E4Y"});
  }
  if (time) return *time;
  const double grouped = grouped_number(text);
  if (dialect_.compact_dates || !(grouped >= kUnixSecondsOf2001)) reject_as_no_time(row, column);
  return from_number(row, column, grouped);
}

}  // namespace plimsoll::csv
