#include "formats/suggestion.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace plimsoll {
namespace {

// Letters to add, drop or change, whatever their case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t changed =
          diagonal + (absl::ascii_tolower(letter) == absl::ascii_tolower(to[at - 1]) ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({changed, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string suggest(std::string_view word, const std::vector<std::string>& choices) {
  constexpr std::size_t kLongestWord = 64;
  word = word.substr(0, kLongestWord);
  const auto distance = [&](const std::string& choice) { return edit_distance(word, choice); };
  const auto nearest = std::ranges::min_element(choices, {}, distance);
  if (nearest != choices.end() && distance(*nearest) <= 1 + word.size() / 4)
    return "did you mean " + *nearest + "?";
  return "use one of: " + absl::StrJoin(choices, ", ");
}

std::string suggest_name(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t kMostListed = 8;
  // Such as a node's name without its domain.
  const auto longer =
      std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(word); });
  if (longer != names.end()) return "give the full name, such as " + *longer;
  const std::string remedy = suggest(word, names);
  return names.size() <= kMostListed || remedy.ends_with('?') ? remedy
                                                              : "give a name such as " + names.front();
}

Complaint complaint_of(const InputError& error, const std::string& source) {
  std::pair<std::string, std::string> halves = absl::StrSplit(error.what(), absl::MaxSplits("\n  fix: ", 1));
  if (halves.first.starts_with(source + ": ")) halves.first.erase(0, source.size() + 2);
  return {std::move(halves.first), std::move(halves.second)};
}

}  // namespace plimsoll
