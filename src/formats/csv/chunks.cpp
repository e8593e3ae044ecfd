#include "formats/csv/chunks.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "formats/utf8.h"
#include "model/input_error.h"

namespace plimsoll::csv {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

std::size_t count_of(char wanted, std::string_view text) {
  // The compiler turns a block of fixed size into vector instructions, which it does not do for std::count.
  constexpr std::size_t kBlock = 128;
  std::size_t total = 0;
  for (; text.size() >= kBlock; text.remove_prefix(kBlock)) {
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < kBlock; ++at) in_block += static_cast<std::uint8_t>(text[at] == wanted);
    total += in_block;
  }
  return total + static_cast<std::size_t>(std::ranges::count(text, wanted));
}

// A return at the very end is left alone, since a line feed may follow in the next chunk.
void replace_lone_returns(std::string& text) {
  for (std::size_t at = text.find('\r'); at != kNowhere && at + 1 < text.size();
       at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
}

// In files that were joined, one would make the quote of a header that follows it a stray.
void blank_byte_order_marks(std::string& text) {
  for (std::size_t at = text.find(kByteOrderMark); at != kNowhere; at = text.find(kByteOrderMark, at))
    text.replace(at, kByteOrderMark.size(), kByteOrderMark.size(), ' ');
}

// The last line feed outside quotes. After a stray quote there may be none, and then any line feed will do,
// since splitting the chunk reports that quote.
std::size_t last_row_end(std::string_view text) {
  bool quoted = count_of('"', text) % 2 == 1;
  for (std::size_t at = text.size(); at-- > 0;) {
    if (text[at] == '"') quoted = !quoted;
    if (text[at] == '\n' && !quoted) return at;
  }
  return text.rfind('\n');
}

}  // namespace

std::optional<Chunk> ChunkReader::next() {
  Chunk chunk{.text = std::exchange(unfinished_row_, {}), .first_line = line_};
  std::string& text = chunk.text;
  const std::size_t kept = text.size();
  text.resize(kChunkBytes);
  text.resize(kept + file_.read(std::span(text).subspan(kept)));
  if (text.empty()) return std::nullopt;
  bytes_read_ += text.size() - kept;
  if (bytes_read_ > largest_) {
    throw InputError(name(), fmt::format("line {}", line_),
                     fmt::format("the text is larger than the limit of {} GiB", largest_ >> 30),
                     "export fewer rows or columns");
  }

  replace_lone_returns(text);
  blank_byte_order_marks(text);
  if (text.size() == kChunkBytes) {
    const std::size_t end = last_row_end(text);
    if (end == kNowhere) {
      throw InputError(name(), fmt::format("line {}", line_),
                       fmt::format("the row is longer than the limit of {} KiB", kChunkBytes >> 10),
                       "check that this is a CSV file");
    }
    unfinished_row_ = text.substr(end + 1);
    text.resize(end + 1);
  }
  line_ += count_line_feeds(text);
  return chunk;
}

}  // namespace plimsoll::csv

std::size_t plimsoll::count_line_feeds(std::string_view text) { return csv::count_of('\n', text); }
