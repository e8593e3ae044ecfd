// Which pods' CPU may follow their latency target, and between which requests. docs/latency.md lists who is
// left alone.
#pragma once

#include "control/cpu_shares.h"
#include "control/view.h"

namespace plimsoll {

struct Follower {
  std::string left_alone;  // why, when that will not pass by itself; else empty
  // The app container with the most CPU in the baseline. Empty when the pod may not be resized now.
  std::string container;
  Requests baseline;
  double target =
      0;  // seconds; zero for a pod that is not ready or has lost its target, and only settles its loan
  ShareHolder share;  // without its strain and memory

  // Latency cannot tell whether such a lender is short of CPU, so it counts as missing its target.
  [[nodiscard]] bool recalls_loan() const { return target <= 0 && share.cpu < share.original; }
};

// The view must have been restricted to the scope.
[[nodiscard]] Follower as_follower(const Context& context, const View& view, PodId id);

// Whether the kubelet has yet to apply the pod's CPU requests.
[[nodiscard]] bool awaits_kubelet(const Pod& pod);

// Whether the pod's requests belong to its latency target, and so not to --resize.
[[nodiscard]] bool follows_target(const Context& context, const Pod& pod);

}  // namespace plimsoll
