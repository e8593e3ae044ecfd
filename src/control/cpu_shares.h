// DQoES: the CPU requests that one node's pods should have next, from their latency and their targets.
// A pod that misses takes free room first, then CPU from pods that beat their target. It settles because
// nothing happens within a dead band, steps halve at each reversal, no pod goes back to a request at which it
// lately missed, and CPU that did not help is returned. docs/latency.md gives the rules.
#pragma once

#include <span>

#include "control/options.h"

namespace plimsoll {

// What is remembered of one pod between decisions. It follows the requests that the pod was seen to have, so
// a decision that was never carried out leaves no false trace.
struct ShareMemory {
  // A run of raises that has not helped yet.
  struct Trial {
    Millicores from;
    double strain = 0;
    Instant since;
  };

  Millicores cpu;     // at the last decision
  int direction = 0;  // of its last change
  double gain = 1;
  Millicores missed_with;
  Instant missed_at;
  std::optional<Trial> trial;
  Instant rests_until;  // after a trial that failed
  double strain_at_rest = 0;
  Duration patience = std::chrono::hours(2);  // for which a miss or a failed trial is remembered
};

struct ShareHolder {
  Millicores cpu;
  Millicores original;  // its baseline
  Millicores least;     // at most `cpu`
  Millicores most;      // at least `cpu`
  double strain = 0;    // its latency over its target, measured since the node last changed
  ShareMemory* memory = nullptr;
  bool measured =
      true;  // else its strain is zero, and it only repays a lender that misses, or grows back into free room
};

// One request for each holder, within its bounds. Together they grow by at most `room`, if that is positive.
[[nodiscard]] std::vector<Millicores> next_cpu_shares(std::span<const ShareHolder> holders, Millicores room,
                                                      Instant now);

}  // namespace plimsoll
