#include "formats/csv/number_cell.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "formats/quantity.h"
#include "formats/shown.h"

namespace plimsoll::csv {
namespace {

constexpr std::size_t kNotInText = std::string_view::npos;
constexpr double kNoNumber = std::numeric_limits<double>::quiet_NaN();

bool is_plain(Unit unit) { return unit == Unit::money || unit == Unit::watts; }

bool says_unknown(std::string_view text) {
  constexpr std::array<std::string_view, 10> kWords = {"",     "-",  "nan", "-nan", "null",
                                                       "none", "na", "n/a", "#n/a", "undefined"};
  return std::ranges::count(kWords, absl::AsciiStrToLower(std::string(text))) > 0;
}

// The digits of "1,234,567" when `mark` stands between groups of three.
std::optional<std::string> ungrouped(const std::string& whole, char mark) {
  const std::vector<std::string> groups = absl::StrSplit(whole, mark);
  const bool grouped = groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 &&
                       groups[0][0] != '0' &&
                       std::all_of(groups.begin() + 1, groups.end(),
                                   [](const std::string& group) { return group.size() == 3; });
  return grouped ? std::optional(absl::StrJoin(groups, "")) : std::nullopt;
}

// `text` with a decimal point and no grouping. What follows no convention comes back as no number.
std::string respelled(std::string_view text) {
  // No-break spaces and apostrophes only ever group thousands.
  std::string spelling =
      absl::StrReplaceAll(std::string(text), {{"\u00a0", " "}, {"\u202f", " "}, {"'", " "}});
  const std::size_t digits_end = spelling.find_last_of("0123456789") + 1;
  const std::string suffix(absl::StripAsciiWhitespace(spelling.substr(digits_end)));
  spelling.resize(digits_end);

  std::string fraction;
  const std::size_t last_mark = spelling.find_last_of(".,");
  if (last_mark != kNotInText && spelling.find(spelling[last_mark]) == last_mark) {
    fraction = "." + spelling.substr(last_mark + 1);
    spelling.resize(last_mark);
  }
  const std::size_t first_mark = spelling.find_first_of("., ");
  if (first_mark != kNotInText) spelling = ungrouped(spelling, spelling[first_mark]).value_or("?");
  return spelling + fraction + suffix;
}

// Semicolons separate cells where the comma is the decimal mark. Elsewhere "1,234" could be either.
bool has_two_readings(const Row& row, std::string_view text, Unit unit) {
  if (row.separator() == ';' || std::ranges::count(text, ',') != 1 || text.find('.') != kNotInText)
    return false;
  const std::string number(text.substr(0, text.find_first_not_of("0123456789,")));
  const bool whole_cores = unit == Unit::cores && number == text;
  return !whole_cores && ungrouped(number, ',');
}

// Without a currency sign or a unit.
std::string_view digits_of(std::string_view text) {
  text = text.substr(0, text.find_last_of("0123456789") + 1);
  return text.substr(std::min(text.find_first_of("0123456789.,"), text.size()));
}

// Where the comma is the decimal mark, nothing tells 1.250m from 1250m. Prices and watts have checks of their
// own.
bool may_have_thousands_point(const Row& row, std::string_view text, Unit unit) {
  if (row.separator() != ';' || is_plain(unit) || text.find('.') == kNotInText) return false;
  const bool whole_cores = unit == Unit::cores && absl::ascii_isdigit(text.back());
  return !whole_cores && could_be_thousands(text);
}

double quantity(std::string_view text, Unit unit) {
  if (is_plain(unit)) return kNoNumber;
  const bool cores = unit == Unit::cores;
  const auto [value, fault] = parse_quantity(text, cores ? QuantityScale::nano : QuantityScale::whole);
  if (fault == QuantityFault::malformed) return kNoNumber;
  if (fault == QuantityFault::negative) return -1;
  return static_cast<double>(value) / (cores ? 1e9 : 1);
}

double number_or_quantity(std::string_view text, Unit unit) {
  const double number = plain_number(text);
  return std::isnan(number) ? quantity(text, unit) : number;
}

std::string spelling_remedy(Unit unit) {
  if (unit == Unit::money) return R"(write a number, such as "0.096")";
  if (unit == Unit::watts) return R"(write a number of watts, such as "250")";
  if (unit == Unit::rate) return R"(write bytes a second, such as "1200000", "1.2M" or "300Ki")";
  return quantity_remedy(QuantityFault::malformed,
                         unit == Unit::cores ? QuantityScale::milli : QuantityScale::whole) +
         ", or leave the cell empty if it is unknown";
}

double amount_as_people_write_it(const Row& row, std::size_t column, std::string_view text, Unit unit) {
  if (has_two_readings(row, text, unit)) {
    row.reject(column, "could have a decimal comma or a thousands comma",
               "write it with a decimal point and without thousands separators");
  }
  double amount = plain_number(text, ',');
  if (!std::isnan(amount) || says_unknown(text)) return amount;
  amount = number_or_quantity(respelled(text), unit);
  if (std::isnan(amount))
    row.reject(column, is_plain(unit) ? "is not a number" : "is not a quantity", spelling_remedy(unit));
  return amount;
}

}  // namespace

double plain_number(std::string_view text, char decimal_mark) {
  double value = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), value, fast_float::parse_options(fast_float::general, decimal_mark));
  if (error != std::errc{} || end != text.end() || !std::isfinite(value)) return kNoNumber;
  return value + 0.0;  // turns -0 into 0
}

double grouped_number(std::string_view text) { return plain_number(respelled(text)); }

bool could_be_thousands(std::string_view text) {
  const std::string digits(digits_of(text));
  const std::size_t mark = digits.find_first_not_of("0123456789");
  return mark != kNotInText && mark == digits.find_last_of(".,") &&
         mark == digits.find_last_not_of("0123456789") && ungrouped(digits, digits[mark]);
}

void DecimalMarks::check(const Row& row, std::size_t column) {
  const std::string_view digits = digits_of(row[column]);
  const std::size_t last = digits.find_last_of(".,");
  if (last == kNotInText) return;
  // A mark that stands twice groups thousands, which leaves the other for decimals.
  const bool is_point = (digits[last] == '.') == (digits.find(digits[last]) == last);
  Mark& own = is_point ? point_ : comma_;
  const Mark& other = is_point ? comma_ : point_;
  const bool doubtful = could_be_thousands(digits);
  if (const Example& clash = doubtful ? other.decimal : other.doubtful; clash.line != 0) {
    row.reject(column,
               fmt::format("and {} on line {} leave open whether the {} marks decimals or thousands",
                           shown(clash.text), clash.line, is_point == doubtful ? "point" : "comma"),
               "write every number with a decimal point and without thousands separators");
  }
  if (Example& example = doubtful ? own.doubtful : own.decimal; example.line == 0)
    example = {std::string(row[column]), row.line()};
}

double read_amount(const Row& row, std::size_t column, std::string_view text, Unit unit) {
  if (may_have_thousands_point(row, text, unit)) {
    row.reject(column, "could have a decimal point or a thousands point",
               "write it without a thousands point, and with a comma for any decimals");
  }
  double amount = number_or_quantity(text, unit);
  if (std::isnan(amount)) amount = amount_as_people_write_it(row, column, text, unit);
  if (amount < 0) {
    row.reject(column, "is negative",
               is_plain(unit) || unit == Unit::rate
                   ? "write an amount of zero or more"
                   : "leave the cell empty if it is unknown, as after a counter's reset");
  }
  return amount;
}

}  // namespace plimsoll::csv
