// What a page draws of each node: how full it is before the plan, and its day afterwards.
#pragma once

#include <array>

#include "model/demand.h"

namespace plimsoll {

inline constexpr std::size_t kHoursInADay = 24;

// The highest pooled load in each hour of the day, by UTC; kUnknown for an hour that nothing covers.
using DayCurve = std::array<float, kHoursInADay>;

// Of one resource. Every figure is a share of the node's allocatable.
struct NodeChart {
  float requested_before = 0;
  // The rest need usage.
  float load_line = 0;  // allocatable less the headroom, which neither curve may pass
  DayCurve past{};      // of the history, had the plan's pods been here
  DayCurve forecast{};
};

struct NodeCharts {
  IdVector<NodeId, PerMetric<NodeChart>> nodes;
};

}  // namespace plimsoll
