#include "report/wording.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <cmath>

namespace plimsoll {
namespace {

std::size_t rounded(double value) { return static_cast<std::size_t>(std::llround(value)); }

std::string trimmed(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

}  // namespace

std::string terminal_safe(std::string_view text) {
  const std::string quoted = fmt::format("{:?}", text);
  return absl::StrReplaceAll(quoted.substr(1, quoted.size() - 2), {{"\\\"", "\""}, {"\\\\", "\\"}});
}

std::string csv_text(std::string_view text) {
  std::string cell = terminal_safe(text);
  if (cell.find_first_of("=+-@ ") == 0) cell.insert(0, "'");
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
}

std::string number(std::size_t value) { return fmt::to_string(fmt::group_digits(value)); }

std::string counted(std::size_t value, std::string_view noun) {
  return fmt::format("{} {}{}", number(value), noun, value == 1 ? "" : "s");
}

std::string percent(double share) {
  const double value = share * 100;
  if (value <= 0 || value >= 9.95) return fmt::format("{:.0f}%", value);
  const int decimals_for_two_digits = 1 - static_cast<int>(std::floor(std::log10(value)));
  return trimmed(value, decimals_for_two_digits) + "%";
}

std::string money(double amount) {
  return amount < 100 ? fmt::format("{:.2f}", amount) : number(rounded(amount));
}

std::string roughly(Seconds span) {
  const double minutes = in_seconds(span) / 60;
  const double hours = minutes / 60;
  if (hours >= 48) return trimmed(hours / 24, 1) + " days";
  return hours >= 2 ? counted(rounded(hours), "hour") : counted(rounded(minutes), "minute");
}

std::string roughly(Millicores cpu) {
  if (cpu.value < kMillicoresPerCore) return to_quantity(cpu);
  return trimmed(in_cores(cpu), 2);
}

std::string roughly(Bytes memory) {
  if (memory.value < kMebibyte) return to_quantity(memory);
  const auto bytes = static_cast<double>(memory.value);
  return memory.value < kGibibyte ? fmt::format("{:.0f}Mi", bytes / kMebibyte)
                                  : trimmed(bytes / kGibibyte, 2) + "Gi";
}

}  // namespace plimsoll
