// Which pods' CPU may follow their latency target, and between which requests. docs/latency.md lists who is
// left alone.
#pragma once

#include "control/cpu_shares.h"
#include "control/view.h"

namespace plimsoll {

struct Follower {
  std::string left_alone;  // why, when that will not pass by itself; else empty
  // The app container that at first asked for the most CPU. Empty when the pod may not be resized now.
  std::string container;
  double target = 0;  // seconds; zero for a pod that is not ready or has lost its target, and can only repay
  ShareHolder share;  // without its strain and memory
};

// The view must have been restricted to the scope.
[[nodiscard]] Follower as_follower(const Context& context, const View& view, PodId id);

// Whether the kubelet has yet to apply the pod's CPU requests.
[[nodiscard]] bool awaits_kubelet(const Pod& pod);

// Whether the pod's requests belong to its latency target, and so not to --resize.
[[nodiscard]] bool follows_target(const Context& context, const Pod& pod);

}  // namespace plimsoll
