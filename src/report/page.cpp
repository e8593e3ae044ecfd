#include "report/page.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/wording.h"

namespace plimsoll {
namespace {

constexpr std::string_view kEllipsis = "...";

// The longest start of `text` within `width` bytes that ends at a space, or else at a whole character.
std::string_view first_line(std::string_view text, std::size_t width) {
  if (text.size() <= width) return text;
  const std::size_t space = text.rfind(' ', width);
  if (space != std::string_view::npos && space > width / 2) return text.substr(0, space);
  const auto continues_a_character = [](char byte) { return (static_cast<unsigned char>(byte) >> 6) == 2; };
  while (continues_a_character(text[width])) --width;
  return text.substr(0, width);
}

}  // namespace

void Page::blank() {
  parts_.emplace_back();
  text_ += '\n';
}

void Page::paragraph(std::string_view text) {
  parts_.push_back({.kind = Part::Kind::paragraph, .text = std::string(text)});
  wrap("", text, SIZE_MAX);
}

void Page::row(std::string_view label, std::string_view text) {
  parts_.push_back({.kind = Part::Kind::row, .label = std::string(label), .text = std::string(text)});
  wrap(fmt::format("{:{}} ", label, kLabelWidth - 1), text, most_lines_in_a_row_);
}

void Page::rows(std::string_view label, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) row(std::exchange(label, ""), text);
}

void Page::columns(const std::vector<std::vector<std::string>>& cells) {
  parts_.push_back({.kind = Part::Kind::columns, .cells = cells});
  std::vector<std::size_t> widths(cells.front().size());
  for (const auto& cells_of_row : cells) {
    std::ranges::transform(
        widths, cells_of_row, widths.begin(),
        [](std::size_t width, const std::string& cell) { return std::max(width, cell.size()); });
  }
  for (const auto& cells_of_row : cells) {
    std::string line = fmt::format("{:{}}", cells_of_row.front(), widths.front());
    for (std::size_t column = 1; column + 1 < widths.size(); ++column) {
      line += fmt::format("  {:>{}}", cells_of_row[column], widths[column]);
    }
    line += "  " + cells_of_row.back();
    absl::StripTrailingAsciiWhitespace(&line);
    wrap("", line, 1);
  }
}

std::size_t Page::lines() const { return static_cast<std::size_t>(std::ranges::count(text_, '\n')); }

void Page::wrap(std::string margin, std::string_view text, std::size_t most_lines) {
  const std::string safe = terminal_safe(text);
  const std::size_t width = kPageWidth - margin.size();
  std::string_view rest = safe;
  do {
    const bool cut = --most_lines == 0 && rest.size() > width;
    const std::string_view line = first_line(rest, cut ? width - kEllipsis.size() : width);
    text_ += fmt::format("{}{}{}\n", margin, line, cut ? kEllipsis : "");
    rest.remove_prefix(line.size());
    if (rest.starts_with(' ')) rest.remove_prefix(1);
    margin.assign(margin.size(), ' ');
  } while (!rest.empty() && most_lines > 0);
}

std::string with_names(const std::string& lead, const std::vector<std::string>& names) {
  std::string best = lead;
  std::string listed = lead + ": ";
  for (std::size_t shown = 1; shown <= names.size(); ++shown) {
    listed += (shown > 1 ? ", " : "") + names[shown - 1];
    if (listed.size() > kPageWidth - kLabelWidth) break;
    const std::string whole =
        listed + (shown < names.size() ? " and " + number(names.size() - shown) + " more" : "");
    if (whole.size() <= kPageWidth - kLabelWidth) best = whole;
  }
  return best;
}

std::vector<std::string> abridged(std::vector<std::string> texts, std::size_t most) {
  if (texts.size() <= most) return texts;
  texts[most - 1] = "and " + number(texts.size() - most + 1) + " more";
  texts.resize(most);
  return texts;
}

}  // namespace plimsoll
