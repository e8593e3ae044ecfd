// The parsers that are fuzzed, each behind one function of bytes. Beyond not crashing, a target checks what
// must hold for every input, and aborts when it does not. docs/testing.md is the guide.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace plimsoll::fuzz {

struct Target {
  std::string_view name;  // also of its folder in inputs/
  // Whether the parser took the input. It may throw InputError instead of saying no.
  bool (*parse)(const std::string& input);

  [[nodiscard]] bool accepts(const std::string& input) const;
};

[[nodiscard]] std::span<const Target> targets();

}  // namespace plimsoll::fuzz
