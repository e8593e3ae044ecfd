// Numbers as files spell them: with a decimal point or comma, grouped thousands, or a Kubernetes suffix.
// A spelling with two readings is an InputError, never a guess.
#pragma once

#include <cstdint>

#include "formats/csv/rows.h"

namespace plimsoll::csv {

// Cores are never in the thousands, so for them "1,234" has only one reading.
enum class Unit : std::uint8_t { cores, bytes, rate, money, watts };

// These return NaN for "none": in the loop over rows, an optional<double> costs a tenth of the time.

// Only the form that programs write, such as "0.25" or "1e9". Infinity is not a number.
[[nodiscard]] double plain_number(std::string_view text, char decimal_mark = '.');

// Also with a decimal comma, or grouped thousands.
[[nodiscard]] double grouped_number(std::string_view text);

// `text`, which is all or part of the cell, as an amount of zero or more. It is NaN for a cell that says
// that the amount is unknown: empty, NaN, null, N/A and the like.
[[nodiscard]] double read_amount(const Row& row, std::size_t column, std::string_view text, Unit unit);

// Whether the one point or comma among the digits of `text`, as in "1.250 W", could also group thousands.
[[nodiscard]] bool could_be_thousands(std::string_view text);

// Refuses "1.250" in a file that has "0,5", and "1,250" in one that has "0.5": it may well be thousands.
class DecimalMarks {
 public:
  void check(const Row& row, std::size_t column);

 private:
  struct Example {
    std::string text;
    std::size_t line = 0;
  };
  struct Mark {
    Example decimal;   // a number that shows it to be the decimal mark
    Example doubtful;  // one in which it could be either
  };

  Mark point_;
  Mark comma_;
};

}  // namespace plimsoll::csv
