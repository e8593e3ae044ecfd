// What the operator allows the live loop to do.
#pragma once

#include "model/plan_options.h"

namespace plimsoll {

using Duration = std::chrono::milliseconds;
// Comparable with objects' creation times. The caller must not let it run backwards.
using Instant = std::chrono::sys_time<Duration>;

struct ControlOptions {
  std::string scheduler_name = "plimsoll";
  // Annotating this namespace plimsoll.io/paused=true stops new moves and resizes.
  std::string home_namespace = "kube-system";
  // Policy, goal, risk, prices and so on. `resize` turns resizing on, and `max_moves` caps each plan.
  PlanOptions plan{.max_moves = 120};  // enough to empty a full node
  bool rebalance = false;
  bool dry_run = false;          // plans are logged and not begun; the caller answers every write `done`
  bool expects_usage = false;    // so nothing is moved or resized while there is no fresh usage
  bool expects_traffic = false;  // so surveys run even with nothing else to do
  bool follows_latency = false;  // CPU is shifted between pods by their latency targets
  bool undo = false;             // take back every change of plimsoll's, and make no new one
  std::vector<std::string> namespaces;  // where it may move and resize; empty means everywhere
  bool moves_during_rollouts = false;
  bool moves_on_karpenter_nodes = false;
  std::size_t most_moves_at_once = 5;
  Duration interval = std::chrono::minutes(5);
  Duration cooldown = std::chrono::minutes(30);
  Duration settle = std::chrono::seconds(60);
  Duration move_timeout = std::chrono::minutes(10);
  // How long an emptied node stays cordoned for an autoscaler to remove, unless pods need it sooner.
  Duration cordon_time = std::chrono::minutes(30);
};

}  // namespace plimsoll
