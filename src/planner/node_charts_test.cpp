#include "model/node_charts.h"

#include <gtest/gtest.h>

#include "planner/planner.h"
#include "testing/cluster_builder.h"
#include "testing/hourly_history.h"

namespace plimsoll {
namespace {

// One node of four cores, with two replicas that each use 1.5 of them from 12:00 to 16:00, and else 0.2.
struct NoonPeak {
  Snapshot snapshot;
  History history;

  explicit NoonPeak(std::size_t hours) {
    ClusterBuilder cluster;
    cluster.node("a");
    cluster.pod("web", 1000, 512, "a");
    cluster.pod("web", 1000, 512, "a");
    snapshot = cluster.build();
    HourlyHistory past(snapshot, hours);
    past.usage("web", daily_peak(12, 200, 1500), flat(256));
    history = past.history();
  }
};

TEST(NodeCharts, AreMadeOnlyWhenAskedFor) {
  const NoonPeak scene(168);
  EXPECT_EQ(make_plan(scene.snapshot, scene.history, {}).charts, nullptr);
}

TEST(NodeCharts, KeepToTheClockWheneverTheHistoryEnds) {
  for (const std::size_t hours : {168, 173, 191}) {
    SCOPED_TRACE(hours);
    const NoonPeak scene(hours);
    const Assessment assessment = make_plan(scene.snapshot, scene.history, {}, {.charts_nodes = true});
    const NodeChart& cpu = assessment.charts->nodes.front().cpu;
    EXPECT_FLOAT_EQ(cpu.requested_before, 0.5);
    for (std::size_t hour = 0; hour < kHoursInADay; ++hour) {
      const bool is_busy = hour >= 12 && hour < 16;
      EXPECT_EQ(cpu.past.at(hour) > 0.7, is_busy) << hour;
      EXPECT_EQ(cpu.forecast.at(hour) > 0.6, is_busy) << hour;
    }
    const double highest = std::max(std::ranges::max(cpu.past), std::ranges::max(cpu.forecast));
    EXPECT_NEAR(highest + 1 - cpu.load_line,
                static_cast<double>(assessment.nodes.front().cpu_peak.value) / 4000, 1e-4)
        << "the curves and the headroom add up to the peak that the plan was held to";
  }
}

TEST(NodeCharts, HaveNoForecastPastTheHorizon) {
  const NoonPeak scene(168);
  const Assessment assessment =
      make_plan(scene.snapshot, scene.history, {.horizon = std::chrono::hours(2)}, {.charts_nodes = true});
  const DayCurve& forecast = assessment.charts->nodes.front().cpu.forecast;
  EXPECT_TRUE(is_known(forecast[1]));
  EXPECT_FALSE(is_known(forecast[2]));
}

}  // namespace
}  // namespace plimsoll
