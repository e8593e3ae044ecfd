// What a scenario's Jobs say of their timing, and the Jobs that a trace becomes.
#pragma once

#include "model/scenario.h"
#include "sim/script.h"

namespace plimsoll {

// Draws its deadline and its stated duration, apart from all other numbers. `requested` is the duration that
// it states when the stream has no rule for that.
void draw_timing(App& job, const JobStream& stream, Seed seed, std::optional<Seconds> requested = {});

// These take a stream that has a trace, and of it the jobs that arrive within the script's duration. A job
// too large for the smallest machine that the stream selects becomes several equal pods. They throw an
// InputError if it selects none.
[[nodiscard]] double count_traced_pods(const JobStream& stream, const Script& script);
void add_traced_jobs(const JobStream& stream, Script& script);

// Differs between traces whose jobs do.
[[nodiscard]] Seed trace_digest(const JobTrace& trace);

}  // namespace plimsoll
