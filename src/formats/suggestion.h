// Better remedies: for a mistyped word, and for an error that was worded for another kind of input.
#pragma once

#include <string>
#include <vector>

#include "model/input_error.h"

namespace plimsoll {

// "did you mean X?" when one choice is near, and else all of them.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string>& choices);

// The same for names in a cluster, of which there may be too many to list.
[[nodiscard]] std::string suggest_name(std::string_view word, const std::vector<std::string>& names);

struct Complaint {
  std::string problem;  // with its place
  std::string remedy;
};

// `source` is the one that the error blames.
[[nodiscard]] Complaint complaint_of(const InputError& error, const std::string& source);

}  // namespace plimsoll
