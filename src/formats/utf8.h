// What the readers need to know of UTF-8.
#pragma once

#include <string_view>

namespace plimsoll {

// It starts a file, and so also stands wherever two such files were joined.
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

[[nodiscard]] bool is_utf8(std::string_view text);

}  // namespace plimsoll
