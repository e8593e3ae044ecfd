// The results of `simulate`, for people and for programs.
#pragma once

#include "model/sweep.h"
#include "report/page.h"

namespace plimsoll {

[[nodiscard]] Page sweep_page(const Sweep& sweep);
// With every run's measures, so that formats/sweep_reader.h can read it back.
[[nodiscard]] std::string sweep_json(const Sweep& sweep);
// A row for each step of each run.
[[nodiscard]] std::string sweep_csv(const Sweep& sweep);

}  // namespace plimsoll
