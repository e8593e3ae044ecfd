// What the default policy takes a Job's pod to need, where its annotations and earlier runs leave gaps.
#pragma once

#include "model/snapshot.h"
#include "model/timing.h"

namespace plimsoll {

// Whether it will end by itself.
[[nodiscard]] bool runs_to_an_end(const Pod& pod);
// In seconds on a node of speed 1.
[[nodiscard]] double work_of(const Pod& pod);
// For its place in the queue, so that claiming to take a second does not put it first.
[[nodiscard]] double credible_work_of(const Pod& pod);
// The work that is left, when it has run at `pace` since it started. One that overruns is given as long
// again as it has overrun.
[[nodiscard]] double work_left(const Pod& pod, Timestamp now, double pace);
// Seconds until its deadline; infinite when it has none.
[[nodiscard]] double time_left(const Pod& pod, Timestamp now);

// From then on, a pod that still waits comes before every pod of its priority that became overdue later.
[[nodiscard]] Timestamp overdue_at(Timestamp created, Seconds duration);

// To follow a reason: that the pod will miss its deadline if it starts now at this speed. Else empty.
[[nodiscard]] std::string lateness_note(const Pod& pod, Timestamp now, double speed);

}  // namespace plimsoll
