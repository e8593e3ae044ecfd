#include "formats/input_file.h"

#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "formats/utf8.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{128} << 10;
// Gzip cannot shrink even one row, repeated for ever, 500-fold. Padding shrinks 1,000-fold.
constexpr std::int64_t kMostInflation = 500;
constexpr std::int64_t kFreelyInflated = std::int64_t{64} << 20;

InputError unreadable(const std::string& name) {
  return {name, "", "cannot be read: " + std::generic_category().message(errno),
          "check the path and its permissions"};
}

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : path),
      file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose) {
  if (!file_) throw unreadable(name_);
  gzbuffer(file_.get(), kBlockBytes);
  ready_.resize(kByteOrderMark.size());
  ready_.resize(read_bytes(ready_));
  if (ready_ == kByteOrderMark) {
    ready_.clear();
  } else if (ready_.starts_with("\xFF\xFE") || ready_.starts_with("\xFE\xFF")) {
    from_utf16_.reset(iconv_open("UTF-8", "UTF-16"));
    ready_.swap(unconverted_);
  }
}

std::size_t InputFile::read(std::span<char> buffer) {
  std::size_t filled = 0;
  do {
    const std::size_t copied = ready_.copy(buffer.data() + filled, buffer.size() - filled, ready_position_);
    ready_position_ += copied;
    filled += copied;
  } while (filled < buffer.size() && from_utf16_ && convert_more());
  return from_utf16_ ? filled : filled + read_bytes(buffer.subspan(filled));
}

std::string InputFile::peek(std::size_t count) {
  // In blocks, since `count` is often a limit that the text is far below.
  std::string text;
  for (std::size_t wanted = 0; text.size() == wanted && wanted < count;) {
    const std::size_t held = wanted;
    wanted = std::min(count, held + kBlockBytes);
    text.resize(wanted);
    text.resize(held + read(std::span(text).subspan(held)));
  }
  ready_.replace(0, ready_position_, text);
  ready_position_ = 0;
  return text;
}

void InputFile::blank(std::size_t count) {
  const std::size_t held = peek(count).size();
  std::ranges::replace_if(std::span(ready_).first(held), [](char one) { return one != '\n'; }, ' ');
}

std::size_t InputFile::read_bytes(std::span<char> buffer) {
  const std::size_t count = gzfread(buffer.data(), 1, buffer.size(), file_.get());
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw unreadable(name_);
  if (status != Z_OK) {
    throw InputError(name_, "",
                     status == Z_BUF_ERROR ? "the gzip data ends early" : "the gzip data is corrupt",
                     "copy or compress the file again");
  }
  refuse_a_bomb();
  return count;
}

void InputFile::refuse_a_bomb() {
  const std::int64_t inflated = gztell(file_.get()) - kFreelyInflated;
  if (inflated <= 0) return;
  // A pipe does not tell. The readers' own limits still hold there.
  const std::int64_t packed = gzoffset(file_.get());
  if (packed < 0 || inflated <= kMostInflation * packed) return;
  throw InputError(name_, "",
                   fmt::format("the gzip data expands beyond the limit of {} MiB plus {} times its size",
                               kFreelyInflated >> 20, kMostInflation),
                   "check that this is the right file; if it is, unpack it first");
}

bool InputFile::convert_more() {
  const std::size_t kept = unconverted_.size();
  unconverted_.resize(kept + kBlockBytes);
  const std::size_t added = read_bytes(std::span(unconverted_).subspan(kept));
  unconverted_.resize(kept + added);
  if (unconverted_.empty()) return false;

  ready_.resize(2 * unconverted_.size());
  ready_position_ = 0;
  char* in = unconverted_.data();
  char* out = ready_.data();
  std::size_t in_left = unconverted_.size();
  std::size_t out_left = ready_.size();
  iconv(from_utf16_.get(), &in, &in_left, &out, &out_left);
  // A block may end inside a character, so only a lack of progress is an error.
  if (in_left == unconverted_.size()) {
    throw InputError(name_, "", "the UTF-16 text is cut short or corrupt", "save the file again as UTF-8");
  }
  unconverted_.erase(0, unconverted_.size() - in_left);
  ready_.resize(ready_.size() - out_left);
  return true;
}

}  // namespace plimsoll
