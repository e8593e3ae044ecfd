#include "formats/csv/rows.h"

#include <csv.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <memory>

#include "formats/shown.h"
#include "formats/utf8.h"
#include "model/input_error.h"

namespace plimsoll::csv {
namespace {

// Calls on_cell(text) and on_line_end(character) on `sink`, and says whether the quotes were well formed.
template <class Sink>
bool tokenise(std::string_view text, char separator, unsigned char options, Sink& sink) {
  const auto on_cell = [](void* cell, std::size_t size, void* target) {
    static_cast<Sink*>(target)->on_cell({static_cast<const char*>(cell), size});
  };
  const auto on_line_end = [](int character, void* target) {
    static_cast<Sink*>(target)->on_line_end(character);
  };
  csv_parser parser{};
  csv_init(&parser, options);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> release(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  return csv_parse(&parser, text.data(), text.size(), on_cell, on_line_end, &sink) == text.size() &&
         csv_fini(&parser, on_cell, on_line_end, &sink) == 0;
}

// libcsv trims only outside quotes.
std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

}  // namespace

class RowSplitter {
 public:
  RowSplitter(const Chunk& chunk, const Layout& layout, RowVisitor visit)
      : layout_(layout),
        visit_(visit),
        row_(layout),
        kept_(std::make_unique_for_overwrite<char[]>(chunk.text.size())),
        has_quotes_(chunk.text.find('"') != std::string::npos) {
    row_.line_ = chunk.first_line;
    for (std::size_t cell = 0; cell < layout.column_of_cell.size(); ++cell) {
      if (layout.column_of_cell[cell] != kUnusedCell) cells_needed_ = cell + 1;
    }
  }

  void split(std::string_view text) {
    const bool well_quoted =
        tokenise(text, layout_.separator, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL, *this);
    if (error_) std::rethrow_exception(error_);
    if (!well_quoted) {
      reject(fmt::format("cell {} has a stray or unclosed quote", cells_ + 1),
             R"(put quotes around the whole cell, and write a quote inside it as "")");
    }
  }

  void on_cell(std::string_view text) {
    const std::size_t cell = cells_++;
    if (has_quotes_) {
      lines_within_ += count_line_feeds(text);
      text = trimmed(text);
    }
    // A table copied from a page may end with its code fence.
    if (text.empty() || text == "```") return;
    filled_cells_ = cells_;
    if (cell >= cells_needed_ || layout_.column_of_cell[cell] == kUnusedCell) return;
    // libcsv reuses its buffer for the next cell.
    char* copy = kept_.get() + kept_size_;
    std::memcpy(copy, text.data(), text.size());
    kept_size_ += text.size();
    row_.cells_[layout_.column_of_cell[cell]] = {copy, text.size()};
  }

  void on_line_end(int character) {
    // An exception must not pass through C code.
    try {
      if (filled_cells_ > 0 && !error_) finish_row();
    } catch (...) {
      error_ = std::current_exception();
    }
    row_.line_ += lines_within_ + (character == '\n' ? 1 : 0);
    std::ranges::fill(row_.cells_, std::string_view());
    cells_ = filled_cells_ = kept_size_ = lines_within_ = 0;
  }

 private:
  void finish_row() {
    const std::size_t width = layout_.column_of_cell.size();
    if (filled_cells_ > width) {
      reject(fmt::format("the row has {} cells, but the header has {}", filled_cells_, width),
             "put quotes around cells that contain the separator, and write 0.25 rather than 0,25");
    }
    if (cells_ < cells_needed_) {
      reject(fmt::format("the row has only {} of the header's {} cells", cells_, width),
             "complete or remove the row; if it is the last, the file may have been cut short");
    }
    if (!repeats_header()) visit_(row_);
  }

  // As in files that were joined.
  [[nodiscard]] bool repeats_header() const { return std::ranges::equal(row_.cells_, layout_.titles); }

  [[noreturn]] void reject(const std::string& problem, const std::string& remedy) const {
    throw InputError(layout_.source, fmt::format("line {}", row_.line_), problem, remedy);
  }

  const Layout& layout_;
  RowVisitor visit_;
  Row row_;
  std::unique_ptr<char[]> kept_;
  bool has_quotes_;
  std::size_t cells_needed_ = 0;
  std::exception_ptr error_;

  // Of the current row.
  std::size_t cells_ = 0;
  std::size_t filled_cells_ = 0;  // up to the last that is not empty
  std::size_t kept_size_ = 0;
  std::size_t lines_within_ = 0;
};

void Row::reject(std::size_t column, const std::string& fault, const std::string& remedy) const {
  const std::string place = fmt::format("line {}, column {}", line_, shown(layout_.titles[column]));
  const std::string_view cell = cells_[column];
  if (!is_utf8(cell)) {
    throw InputError(layout_.source, place, shown(cell) + " is not UTF-8, but perhaps Windows-1252",
                     R"(save the file as "CSV UTF-8")");
  }
  throw InputError(layout_.source, place, (cell.empty() ? "the empty cell" : shown(cell)) + " " + fault,
                   remedy);
}

void split_rows(const Chunk& chunk, const Layout& layout, RowVisitor visit) {
  RowSplitter(chunk, layout, visit).split(chunk.text);
}

std::vector<std::string> split_line(std::string_view line, char separator) {
  struct Collector {
    std::vector<std::string> cells;
    void on_cell(std::string_view text) { cells.emplace_back(trimmed(text)); }
    void on_line_end(int /*character*/) {}
  } collector;
  tokenise(line, separator, 0, collector);
  return std::move(collector.cells);
}

}  // namespace plimsoll::csv
