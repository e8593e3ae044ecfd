// A sweep of one measure over many cases, as one table: a row for each contender, and a column for each case.
#pragma once

#include "model/sweep.h"
#include "report/page.h"

namespace plimsoll {

// Whether the sweep shows one measure, and the same contenders play each of its cases.
[[nodiscard]] bool is_league(const Sweep& sweep);

void add_league(Page& page, const Sweep& sweep);

}  // namespace plimsoll
