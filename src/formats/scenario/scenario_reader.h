// Reads a scenario file: YAML or JSON, or a job trace that stands for one.
#pragma once

#include "formats/scenario/trace_scenario.h"

namespace plimsoll {

// "-" is standard input. Throws InputError. The names of policies and of `run`'s flags are left to the
// caller.
[[nodiscard]] Scenario read_scenario(const std::string& path, const TraceMachine& machine = {});

}  // namespace plimsoll
