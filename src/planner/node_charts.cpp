#include "planner/node_charts.h"

#include "forecast/demand_forecast.h"

namespace plimsoll {
namespace {

// One moment of a series, and an hour of the day that it overlaps.
struct ClockedMoment {
  std::size_t moment;
  std::size_t hour;
  bool is_forecast;
};

std::vector<ClockedMoment> clock_moments(const History& history, Seconds horizon, Metric metric) {
  using std::chrono::hours;
  const auto span = [&](std::size_t steps) { return history.step * static_cast<std::int64_t>(steps); };
  const Timestamp end = history.start + span(history.steps);
  const Forecaster::Grid grid = Forecaster(history.step, history.steps, horizon, end).grid(metric);
  const Seconds slot = span(grid.slot_steps);
  const std::size_t closed_slots = grid.past_slots - (grid.open_steps > 0 ? 1 : 0);
  Timestamp from = end - span(grid.open_steps + closed_slots * grid.slot_steps);
  std::vector<ClockedMoment> moments;
  for (std::size_t moment = 0; moment < grid.past_slots + grid.future_slots; ++moment, from += slot) {
    for (auto hour = std::chrono::floor<hours>(from); hour < from + slot; hour += hours(1)) {
      const hours of_day = hour - std::chrono::floor<std::chrono::days>(hour);
      moments.push_back({moment, static_cast<std::size_t>(of_day.count()), moment >= grid.past_slots});
    }
  }
  return moments;
}

float share_of_node(const Placement& placement, NodeId node, Metric metric, std::int64_t amount) {
  const std::int64_t whole = placement.layout().sizes().allocatable(node)[column_of(metric)];
  return whole > 0 ? static_cast<float>(amount) / static_cast<float>(whole) : 0;
}

void chart_day(const Placement& after, NodeId node, Metric metric, const std::vector<ClockedMoment>& moments,
               NodeChart& chart) {
  const PooledLoad& load = after.lines().load(node, metric);
  const std::int64_t headroom = load.line() - load.forecast({});
  chart.load_line = share_of_node(after, node, metric, after.lines().capacity(node, metric) - headroom);
  chart.past.fill(kUnknown);
  chart.forecast.fill(kUnknown);
  const Series series = load.as_series();
  const float share_of_a_level = share_of_node(after, node, metric, kLevelUnit[metric]);
  for (const auto& [moment, hour, is_forecast] : moments) {
    float& highest = (is_forecast ? chart.forecast : chart.past).at(hour);
    highest = std::fmax(highest, static_cast<float>(series.levels.at(moment)) * share_of_a_level);
  }
}

}  // namespace

NodeCharts chart_nodes(const Placement& after, const History& history) {
  const Placement before(after.problem(), Resizes::to_come);
  const Layout& layout = before.layout();
  const bool has_usage = after.lines().active();
  NodeCharts charts;
  charts.nodes.resize(after.cluster().node_count());
  for (const Metric metric : kMetrics) {
    std::vector<ClockedMoment> moments;
    if (has_usage) moments = clock_moments(history, after.cluster().options().horizon, metric);
    for (const NodeId node : charts.nodes.ids()) {
      NodeChart& chart = charts.nodes[node][metric];
      const std::size_t column = column_of(metric);
      chart.requested_before = share_of_node(
          before, node, metric, layout.sizes().allocatable(node)[column] - layout.room(node)[column]);
      if (has_usage) chart_day(after, node, metric, moments, chart);
    }
  }
  return charts;
}

}  // namespace plimsoll
