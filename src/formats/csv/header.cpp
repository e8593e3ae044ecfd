#include "formats/csv/header.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "model/input_error.h"

namespace plimsoll::csv {
namespace {

constexpr std::size_t kMostLinesAboveHeader = 100;

// One line, read as a header with one separator.
struct Candidate {
  Layout layout;
  std::size_t line = 0;
  std::vector<std::string_view> missing;
  std::string_view repeated;
  std::string_view only_in_percent;
};

// A column's own name wins over its other names, so "timestamp" and "time" may stand side by side.
std::vector<std::size_t> cells_titled(const Column& column, const std::vector<std::string>& keywords) {
  std::vector<std::string_view> names = {column.name};
  names.insert(names.end(), column.other_names.begin(), column.other_names.end());
  std::vector<std::size_t> cells;
  for (const std::string_view name : names) {
    const std::string wanted = keyword(name);
    for (std::size_t cell = 0; cell < keywords.size(); ++cell) {
      if (keywords[cell] == wanted) cells.push_back(cell);
    }
    if (!cells.empty()) break;
  }
  return cells;
}

Candidate read_as_header(std::string_view text, char separator, std::span<const Column> columns) {
  std::vector<std::string> titles = split_line(text, separator);
  while (!titles.empty() && titles.back().empty()) titles.pop_back();
  std::vector<std::string> keywords(titles.size());
  std::ranges::transform(titles, keywords.begin(), keyword);
  // "CPU %" is not "CPU", though their keywords are the same.
  std::vector<std::string> percentages(titles.size());
  for (std::size_t cell = 0; cell < titles.size(); ++cell) {
    if (titles[cell].find('%') != std::string::npos) percentages[cell].swap(keywords[cell]);
  }

  Candidate candidate{.layout = {.separator = separator,
                                 .titles = std::vector<std::string>(columns.size()),
                                 .column_of_cell = std::vector(titles.size(), kUnusedCell)}};
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const std::vector<std::size_t> cells = cells_titled(columns[column], keywords);
    if (cells.empty()) {
      if (!cells_titled(columns[column], percentages).empty()) {
        candidate.only_in_percent = columns[column].name;
      } else if (columns[column].required) {
        candidate.missing.push_back(columns[column].name);
      }
      continue;
    }
    if (cells.size() > 1) candidate.repeated = columns[column].name;
    candidate.layout.titles[column] = titles[cells.front()];
    candidate.layout.column_of_cell[cells.front()] = column;
  }
  return candidate;
}

}  // namespace

std::string keyword(std::string_view text) {
  std::string letters;
  for (const char character : text) {
    if (absl::ascii_isalnum(character)) letters += absl::ascii_tolower(character);
  }
  return letters;
}

Layout take_header(Chunk& first, const std::string& source, std::span<const Column> columns) {
  const std::vector<std::string_view> required = read_as_header("", ',', columns).missing;
  const std::string remedy =
      fmt::format("start the table with a row that names its columns: {}", fmt::join(required, ","));
  if (first.text.empty()) throw InputError(source, "", "the file is empty", remedy);
  if (first.text.substr(0, 64).find('\0') != std::string::npos) {
    throw InputError(source, "",
                     "the file is not text, but perhaps a workbook, or UTF-16 without a byte-order mark",
                     "save it as CSV in UTF-8");
  }

  Candidate best{.missing = required};
  std::string_view rest = first.text;
  for (std::size_t line = 1; line <= kMostLinesAboveHeader + 1 && !best.missing.empty(); ++line) {
    const std::string_view text = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(text.size() + 1, rest.size()));
    for (const char separator : {',', ';', '\t'}) {
      Candidate candidate = read_as_header(text, separator, columns);
      candidate.line = line;
      if (candidate.missing.size() < best.missing.size()) best = std::move(candidate);
    }
  }

  // No line is quoted here: a file given by mistake may hold secrets.
  if (best.line == 0)
    throw InputError(source, "", "no header was found, with commas, semicolons or tabs", remedy);
  const std::string place = fmt::format("line {}", best.line);
  if (!best.missing.empty()) {
    throw InputError(source, place,
                     fmt::format("the header has no column named {}", fmt::join(best.missing, " or ")),
                     remedy);
  }
  if (!best.only_in_percent.empty()) {
    throw InputError(
        source, place,
        fmt::format("the {} column is a percentage, and of what is not known", best.only_in_percent),
        "export the amounts themselves, such as cores or bytes, under a title without %");
  }
  if (!best.repeated.empty()) {
    throw InputError(source, place, fmt::format("the header has more than one {} column", best.repeated),
                     "rename or remove all but one");
  }
  first = {.text = std::string(rest), .first_line = best.line + 1};
  best.layout.source = source;
  return std::move(best.layout);
}

}  // namespace plimsoll::csv
