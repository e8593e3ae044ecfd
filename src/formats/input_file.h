// Streams the text of a file, or of standard input for "-".
// Gzip is undone, a byte-order mark is dropped, and UTF-16 that has one becomes UTF-8.
// A missing, unreadable, corrupt or truncated file is an InputError, and so is a gzip bomb.
#pragma once

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>

struct gzFile_s;

namespace plimsoll {

class InputFile {
 public:
  explicit InputFile(const std::string& path);

  // For messages: the path, or "standard input".
  [[nodiscard]] const std::string& name() const { return name_; }

  // Fills `buffer` and returns how many bytes it holds, which is fewer only at the end of the text.
  std::size_t read(std::span<char> buffer);

  // Up to `count` of the bytes that read() will give next.
  [[nodiscard]] std::string peek(std::size_t count);

  // Turns the next `count` bytes into spaces, but for their line ends, so that places stay as they are.
  void blank(std::size_t count);

 private:
  std::size_t read_bytes(std::span<char> buffer);
  void refuse_a_bomb();
  bool convert_more();

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::unique_ptr<void, int (*)(iconv_t)> from_utf16_{nullptr, iconv_close};
  std::string unconverted_;
  std::string ready_;  // text that read() has yet to hand out, from ready_position_ on
  std::size_t ready_position_ = 0;
};

}  // namespace plimsoll
