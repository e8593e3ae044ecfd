// Folds the series that each node's load line is drawn from into one day, for a page.
#pragma once

#include "model/history.h"
#include "model/node_charts.h"
#include "search/placement.h"

namespace plimsoll {

[[nodiscard]] NodeCharts chart_nodes(const Placement& after, const History& history);

}  // namespace plimsoll
