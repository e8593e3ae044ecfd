// Cuts a CSV file into chunks of whole rows, so that each can be split into cells on its own thread.
// The cuts depend only on the text. Lone carriage returns become line feeds, so lines count alike everywhere.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/input_file.h"

namespace plimsoll {
[[nodiscard]] std::size_t count_line_feeds(std::string_view text);
}  // namespace plimsoll

namespace plimsoll::csv {

// Half a core's second-level cache. It is also the longest row that is sure to be read.
inline constexpr std::size_t kChunkBytes = std::size_t{512} << 10;

// Twice the most usage rows that are kept, at 128 bytes each.
inline constexpr std::size_t kLargestTable = std::size_t{128} << 30;

struct Chunk {
  std::string text;
  std::size_t first_line = 1;
};

class ChunkReader {
 public:
  explicit ChunkReader(const std::string& path, std::size_t largest = kLargestTable)
      : file_(path), largest_(largest) {}

  [[nodiscard]] const std::string& name() const { return file_.name(); }

  // Nothing at the end of the file. Throws InputError.
  [[nodiscard]] std::optional<Chunk> next();

 private:
  InputFile file_;
  std::size_t largest_;
  std::size_t bytes_read_ = 0;
  std::string unfinished_row_;
  std::size_t line_ = 1;
};

}  // namespace plimsoll::csv
