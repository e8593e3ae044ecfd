// A plan on one screen, whatever the size of the cluster. Lists shrink to fit, and say what they leave out.
#pragma once

#include <string>

#include "report/page.h"
#include "report/report.h"

namespace plimsoll {

inline constexpr std::size_t kScreenLines = 24;

[[nodiscard]] std::string plan_table(const Report& report);
// The same before it shrinks.
[[nodiscard]] Page plan_page(const Report& report);

}  // namespace plimsoll
