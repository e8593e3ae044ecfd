// Text as one field of a CSV file, which a spreadsheet takes for text and never for a formula.
#pragma once

#include <iomanip>
#include <sstream>
#include <string>

namespace plimsoll {

[[nodiscard]] inline std::string csv_field(std::string text) {
  if (text.find_first_of("=+-@ \t\r\n") == 0) text.insert(0, "'");
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos) return text;
  std::ostringstream field;
  field << std::quoted(text, '"', '"');
  return field.str();
}

}  // namespace plimsoll
