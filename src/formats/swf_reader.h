// Reads a job trace in the Standard Workload Format, version 2. docs/job-traces.md says what each field
// becomes.
#pragma once

#include "formats/input_file.h"
#include "model/job_trace.h"

namespace plimsoll {

inline constexpr std::size_t kMostTracedJobs = 5'000'000;

// By its name, or by a first line that no scenario could have. It consumes nothing.
[[nodiscard]] bool is_swf(InputFile& file);

// Throws InputError.
[[nodiscard]] JobTrace read_swf(InputFile& file);

}  // namespace plimsoll
