// A verified plan, with what it saves, what it risks and what holds it back.
#pragma once

#include <memory>

#include "model/plan.h"
#include "model/resources.h"

namespace plimsoll {

// The nodes that a layout needs: those in use, those held for replicas and pods still to come, and those
// that may not be removed.
struct Footprint {
  std::size_t nodes = 0;
  double hourly_price = 0;
  Millicores cpu_requested;
  Millicores cpu_allocatable;
  Bytes memory_requested;
  Bytes memory_allocatable;
};

// From hiding each of the latest days in turn, planning on the rest, and replaying the hidden one.
struct Backtest {
  std::size_t days = 0;           // replayed; 0 when the history is too short, and default headroom applies
  double cpu_overload = 0;        // share of node-time, on nodes filled to their load line
  double cpu_overload_bound = 0;  // its one-sided 95% upper confidence bound
  double memory_overload = 0;
};

struct UsageFindings {
  Seconds span{0};  // zero when no usage was given
  std::size_t pods_with_usage = 0;
  std::size_t pods_on_requests = 0;  // no usage, so charged exactly their requests
  Backtest backtest;
  // The whole history replayed on the planned layout, as shares of node-time.
  double replayed_cpu_overload = 0;
  double replayed_memory_overload = 0;
  std::size_t nodes_over_line_before = 0;
  std::size_t nodes_over_line_after = 0;
  std::size_t reserved_replicas = 0;  // ran at the history's peak but not now, so room is kept for them
  // False when the policy ignores the load lines, so that no backtest speaks for its plan.
  bool heeded = true;
};

// One cause that keeps nodes in use, such as "budget shop/db allows no disruption".
struct Blocker {
  std::string cause;
  std::string remedy;
  std::size_t nodes = 0;        // that it holds
  std::size_t nodes_alone = 0;  // that nothing else holds
};

struct WorkloadSizing {
  WorkloadId workload{};
  std::string left_alone;                 // why it cannot be resized; else empty
  std::vector<ContainerRequests> pooled;  // what the plan's resizes give it; empty when unchanged
  std::vector<ContainerRequests> safe;    // safe under any packing, for patches; empty when unchanged
};

struct NodeOutlook {
  std::size_t pods_before = 0;  // without DaemonSet and static pods
  std::size_t pods_after = 0;
  Millicores cpu_requested;  // afterwards
  Bytes memory_requested;
  Millicores cpu_peak;  // the forecast peak with its headroom; the requests where there is no usage
  Bytes memory_peak;
  double hourly_price = 0;
  std::vector<std::string> kept_because;  // every reason; empty for a freed node
};

struct TrafficFindings;
struct EnergyFindings;
struct BalanceFindings;
struct SurvivalFindings;
struct NodeCharts;

struct Assessment {
  Plan plan;
  Footprint before;
  Footprint after;
  // With resizing: what moves alone reach, and what the safe requests of patches would reach.
  std::optional<Footprint> moves_alone;
  std::optional<Footprint> patched;
  std::size_t fewest_nodes = 0;      // no plan for these pods needs fewer than this
  double lowest_hourly_price = 0;    // and none costs less
  std::size_t estimated_prices = 0;  // nodes that the price list does not cover
  UsageFindings usage;
  // Each is null when there is nothing to say.
  std::shared_ptr<const TrafficFindings> traffic;
  std::shared_ptr<const EnergyFindings> energy;
  std::shared_ptr<const BalanceFindings> balance;
  std::shared_ptr<const SurvivalFindings> survival;
  std::shared_ptr<const NodeCharts> charts;  // only when a page asks for them
  std::vector<Blocker> blockers;             // most nodes first
  std::vector<WorkloadSizing> sizing;        // with resizing: one for each workload that has pods
  IdVector<NodeId, NodeOutlook> nodes;
};

// How many nodes refuse a pod for one reason, such as "insufficient cpu".
struct RefusalCount {
  std::string reason;
  std::size_t nodes = 0;
};

// One pod's options in the cluster as it stands, before any action.
struct PodExplanation {
  Resources request;
  std::string held_because;            // why it may not be moved, or placed anywhere; else empty
  std::vector<NodeId> admitted_by;     // by the hard rules, besides its own node
  std::vector<RefusalCount> refusals;  // most nodes first
};

}  // namespace plimsoll
