#include <array>

#include "report/estimates.h"
#include "report/html/frame.h"
#include "report/html/html_report.h"
#include "report/html/thinning.h"
#include "report/league_table.h"
#include "report/sweep_report.h"

namespace plimsoll {
namespace {

constexpr std::size_t kMostPointsOfARun = 240;

Document describe_result(const SweptMeasure* measure, const SweptMeasure* base) {
  constexpr std::array kStandings{"level", "better", "worse"};
  if (measure == nullptr || !measure->overall) return nullptr;
  // Timings are not paired: they depend on what else the computer was doing.
  const bool is_paired = measure->difference && !measure->about.timed;
  return {{"mean", measure->overall->mean},
          {"margin", measure->overall->margin.value_or(0)},
          {"text", estimate_text(*measure->overall)},
          {"meanText", estimate_text({.mean = measure->overall->mean})},
          {"difference", is_paired ? difference_text(measure, base) : ""},
          {"standing", kStandings.at(is_paired ? static_cast<std::size_t>(standing_of(*measure)) : 0)}};
}

Document describe_readings(std::span<const Reading> readings, std::size_t run) {
  const auto points = [&](auto field, double scale = 1) {
    return thinned(readings, run, [&](const Reading& at) { return static_cast<double>(at.*field) * scale; });
  };
  return {{"nodes", points(&Reading::nodes)},
          {"waiting", points(&Reading::pods_waiting)},
          {"overloaded", points(&Reading::nodes_overloaded)},
          {"evictions", points(&Reading::evictions)},
          {"watts", points(&Reading::watts)},
          {"cpuUsed", thinned(readings, run, [](const Reading& at) {
             return at.cpu_allocatable > 0 ? 1000 * at.cpu_used / at.cpu_allocatable : 0;
           })}};
}

Document describe_case(const Sweep& sweep, std::span<const Entrant> entrants) {
  constexpr std::array kDirections{"lower", "higher", ""};
  std::span<const Reading> longest;
  for (const Entrant& entrant : entrants) {
    if (!entrant.series.empty() && entrant.series.front().size() > longest.size())
      longest = entrant.series.front();
  }
  const bool has_series = longest.size() > 1;
  const std::size_t run = run_length(longest.size(), kMostPointsOfARun);
  Document policies = Document::array();
  for (const Entrant& entrant : entrants) {
    policies.push_back(
        {{"name", entrant.name},
         {"rebalances", entrant.rebalances},
         {"resizes", entrant.resizes},
         {"series", has_series ? describe_readings(entrant.series.front(), run) : Document()}});
  }
  Document measures = Document::array();
  for (const SweptMeasure* base : measures_to_show(sweep, entrants.front())) {
    Document results = Document::array();
    for (const Entrant& entrant : entrants)
      results.push_back(describe_result(entrant.find(base->about.key), base));
    measures.push_back({{"title", base->about.title},
                        {"better", kDirections.at(static_cast<std::size_t>(base->about.better))},
                        {"results", std::move(results)}});
  }
  const Seconds step = has_series ? longest[1].time - longest[0].time : Seconds(0);
  return {{"name", entrants.front().case_name},
          {"secondsAPoint", step.count() * static_cast<std::int64_t>(run)},
          {"policies", std::move(policies)},
          {"measures", std::move(measures)}};
}

}  // namespace

std::string sweep_html(const Sweep& sweep) {
  Document cases = Document::array();
  for (const std::span<const Entrant> entrants : by_case(sweep))
    cases.push_back(describe_case(sweep, entrants));
  return framed("sweep", sweep_page(sweep),
                {{"synthetic", sweep.synthetic},
                 {"notes", sweep.notes},
                 {"firstSeed", sweep.seeds.at(0)},
                 {"isLeague", is_league(sweep)},
                 {"cases", std::move(cases)}});
}

}  // namespace plimsoll
