// The mappings and values of a scenario file. Every function throws FieldError, with a remedy.
#pragma once

#include <absl/functional/function_ref.h>

#include "formats/objects/field.h"
#include "model/scenario.h"

namespace plimsoll::scenario {

enum class Need : std::uint8_t { optional, required };

struct Key {
  const char* name;
  absl::FunctionRef<void(Field)> read;
  Need need = Need::optional;
};

// Reads a mapping's keys in the order listed. A key that is unknown, repeated or empty is an error.
void read_keys(Field mapping, const std::vector<Key>& keys);

// With any keys, but none twice.
[[nodiscard]] std::vector<Member> entries(Field mapping);
[[nodiscard]] std::vector<Field> list(Field value, std::size_t most);
// A single value stands for a list of one.
[[nodiscard]] std::vector<std::string> texts(Field value);

[[nodiscard]] std::string text(Field value);
[[nodiscard]] std::string name(Field value);  // of a Kubernetes object
[[nodiscard]] Labels labels(Field value);
[[nodiscard]] bool flag(Field value);
[[nodiscard]] std::uint32_t count(Field value, std::uint32_t least, std::uint32_t most);
[[nodiscard]] double number(Field value, double least, double most);
[[nodiscard]] double share(Field value, double least, double most);  // "30%" or 0.3
[[nodiscard]] Seconds time(Field value, const char* least = "0s", const char* most = "90d");
[[nodiscard]] double latency(Field value);                  // in seconds
[[nodiscard]] double amount(Field value, Metric metric);    // a quantity, in cores or bytes
[[nodiscard]] Portion portion(Field value, Metric metric);  // a range of quantities, or of percentages

// A value, or [least, most].
template <class Read, class... Bounds>
[[nodiscard]] auto between(Field value, Read read, Bounds... bounds) {
  using Range = Between<decltype(read(value, bounds...))>;
  if (!value.is_array()) return Range{read(value, bounds...)};
  const std::vector<Field> ends = value.items();
  if (ends.size() != 2) value.fail("a range has two ends", "write it as [least, most]");
  const Range range{read(ends[0], bounds...), read(ends[1], bounds...)};
  if (range.most < range.least) value.fail("the range runs backwards", "write it as [least, most]");
  return range;
}

}  // namespace plimsoll::scenario
