#include "formats/documents/preamble.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "formats/documents/text_errors.h"

namespace plimsoll {
namespace {

constexpr std::size_t kLongestPreamble = std::size_t{64} << 10;
// A tar archive has zeros after its first file's name, which takes up to 100 bytes.
constexpr std::size_t kBytesThatShowBinary = 128;

bool starts_with_any(std::string_view line, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); });
}

// Such as "W0113 13:30:00.123456 ...", from client-go.
bool is_log_line(std::string_view line) {
  return line.size() > 8 && starts_with_any(line, {"I", "W", "E"}) &&
         std::ranges::all_of(line.substr(1, 4), absl::ascii_isdigit) && line[5] == ' ' && line[8] == ':';
}

// Such as "PS C:\> kubectl ..." or "me@host:~$ kubectl ...", but no JSON or YAML that mentions one.
bool is_prompt(std::string_view line) {
  const std::size_t command = line.find(" kubectl");
  if (command == std::string_view::npos || command == 0) return false;
  const std::string_view prompt = line.substr(0, command);
  return std::string_view("$>%#").find(prompt.back()) != std::string_view::npos &&
         prompt.find('"') == std::string_view::npos && prompt.find(": ") == std::string_view::npos;
}

bool is_chatter(std::string_view line) {
  return starts_with_any(line, {"Warning: ", "WARNING: ", "```"}) || is_log_line(line) || is_prompt(line);
}

// Windows PowerShell puts the program's name before the first line of its standard error.
bool is_kubectl_error(std::string_view line) {
  return starts_with_any(line, {"Error from server", "error: the server ", "error: You must be logged in",
                                "Unable to connect to the server", "The connection to the server",
                                "kubectl : ", "kubectl.exe : "});
}

}  // namespace

char skip_preamble(InputFile& file) {
  const std::string start = file.peek(kLongestPreamble);
  if (start.find('\0') < kBytesThatShowBinary) {
    throw InputError(file.name(), "",
                     "the file is not text, but perhaps an archive, or UTF-16 without a byte-order mark",
                     "unpack it, or save it as UTF-8");
  }
  std::size_t chatter_end = 0;
  std::size_t first = 0;
  while ((first = start.find_first_not_of(" \t\r\n", chatter_end)) != std::string::npos) {
    const std::size_t end = start.find_first_of("\r\n", first);
    const std::string_view line = std::string_view(start).substr(first, end - first);
    if (is_kubectl_error(line)) {
      throw InputError(file.name(), at_line(position_after({}, start.substr(0, first)).line),
                       "this is an error message from kubectl, so objects may be missing",
                       "run the command again until it succeeds, and save only its standard output");
    }
    if (end == std::string::npos || !is_chatter(line)) break;
    chatter_end = end;
  }
  file.blank(chatter_end);
  return first == std::string::npos ? '\0' : start[first];
}

}  // namespace plimsoll
