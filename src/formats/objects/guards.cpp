#include "formats/objects/guards.h"

#include <fmt/core.h>

namespace plimsoll {

void refuse_if_cut_off(Field field) {
  if (!field.is_text()) return;
  const std::string_view text = field.text();
  // A list of objects becomes the spaces between them.
  const bool was_a_list = text.find_first_not_of(' ') == std::string_view::npos;
  if (!was_a_list && !text.starts_with("@{") && !text.starts_with("System.")) return;
  field.fail("this is text in place of an object or a list, as ConvertTo-Json writes what is below its depth",
             "save kubectl's output as it is, or add -Depth 100 to ConvertTo-Json");
}

std::vector<Field> bounded_items(Field list, std::size_t most, std::string_view what) {
  if (list.size() > most)
    list.fail(fmt::format("there are more {} than the limit of {}", what, most),
              "remove some, or leave this object out");
  return list.items();
}

}  // namespace plimsoll
