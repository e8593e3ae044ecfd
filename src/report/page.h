// Lays text out for a terminal: labelled rows that wrap, and columns. All text passes through
// terminal_safe().
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace plimsoll {

inline constexpr std::size_t kPageWidth = 100;
inline constexpr std::size_t kLabelWidth = 10;

class Page {
 public:
  // What one call added, whole and unescaped, so that the HTML report can say the same.
  struct Part {
    enum class Kind : std::uint8_t { blank, paragraph, row, columns };
    Kind kind = Kind::blank;
    std::string label;
    std::string text;
    std::vector<std::vector<std::string>> cells;
  };

  // A row that needs more lines than this is cut short with "...".
  explicit Page(std::size_t most_lines_in_a_row = SIZE_MAX) : most_lines_in_a_row_(most_lines_in_a_row) {}

  void blank();
  // From the left edge, and never cut.
  void paragraph(std::string_view text);
  void row(std::string_view label, std::string_view text);
  // One row for each text, with the label beside the first.
  void rows(std::string_view label, const std::vector<std::string>& texts);
  // The first and last columns align left, and those between them, which hold figures, right.
  void columns(const std::vector<std::vector<std::string>>& cells);

  [[nodiscard]] std::size_t lines() const;
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }

 private:
  void wrap(std::string margin, std::string_view text, std::size_t most_lines);

  std::size_t most_lines_in_a_row_;
  std::string text_;
  std::vector<Part> parts_;
};

// "3 nodes: a, b and 1 more": `lead`, then as many of the names as fit one line of a row.
[[nodiscard]] std::string with_names(const std::string& lead, const std::vector<std::string>& names);

// At most `most` texts, of which the last is "and 3 more" when some are left out.
[[nodiscard]] std::vector<std::string> abridged(std::vector<std::string> texts, std::size_t most);

}  // namespace plimsoll
