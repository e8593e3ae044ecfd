// Errors in a file's text, before any object is decoded. They give a position and never quote the text,
// which may hold secrets.
#pragma once

#include <string_view>

#include "formats/documents/fragment.h"
#include "model/input_error.h"

namespace plimsoll {

// The position just after `text`, which begins at `start`.
[[nodiscard]] TextPosition position_after(TextPosition start, std::string_view text);

// Where the text stops being JSON; nothing if it is only too deep, or has too large a whole number.
[[nodiscard]] std::optional<std::size_t> json_fault_offset(const std::string& json);

[[nodiscard]] InputError text_outside_json(const std::string& file, TextPosition at);
// Finds out why and where a fragment does not parse.
[[nodiscard]] InputError unparsable(const std::string& file, const Fragment& fragment,
                                    const ReadLimits& limits);

[[nodiscard]] InputError too_deep(const std::string& file, std::size_t line, const ReadLimits& limits);
[[nodiscard]] InputError object_too_large(const std::string& file, std::size_t line,
                                          const ReadLimits& limits);
[[nodiscard]] InputError file_too_large(const std::string& file, const ReadLimits& limits);

// The splitters' remedies are for what kubectl printed. This gives their errors another.
[[nodiscard]] std::optional<Fragment> next_fragment(Splitter& splitter, const std::string& file,
                                                    const std::string& remedy);

[[nodiscard]] inline std::string at_line(std::size_t line) { return "line " + std::to_string(line); }

inline constexpr const char* kSaveAgain =
    "save it again with kubectl get ... -o json, as UTF-8 and without editing it";
inline constexpr const char* kSaveWhole =
    "save it again, and check that kubectl finished and the disk is not full";

}  // namespace plimsoll
