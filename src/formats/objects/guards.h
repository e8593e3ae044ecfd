// Checks on a field that come before its value is read. They throw FieldError.
#pragma once

#include "formats/objects/field.h"

namespace plimsoll {

// Below its -Depth, PowerShell's ConvertTo-Json writes an object as text.
void refuse_if_cut_off(Field field);

// For the lists whose entries planning compares with each other. `what` names them: "taints".
[[nodiscard]] std::vector<Field> bounded_items(Field list, std::size_t most, std::string_view what);

}  // namespace plimsoll
