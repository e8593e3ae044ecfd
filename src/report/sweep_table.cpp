#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "report/estimates.h"
#include "report/league_table.h"
#include "report/page.h"
#include "report/sweep_report.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

using SweepColumn = std::vector<std::string>;

// With its gap, and a byte for the ± that padding counts as one character.
std::size_t width_of(const SweepColumn& column) {
  return std::ranges::max(column, {}, &std::string::size).size() + 3;
}

// In as many blocks as the page's width needs.
void add_side_by_side(Page& page, const SweepColumn& titles, std::span<const SweepColumn> columns) {
  while (!columns.empty()) {
    std::vector<std::vector<std::string>> rows;
    rows.reserve(titles.size());
    for (const std::string& title : titles) rows.push_back({title});
    std::size_t width = width_of(titles);
    do {
      width += width_of(columns.front());
      for (std::size_t row = 0; row < rows.size(); ++row) rows[row].push_back(columns.front()[row]);
      columns = columns.subspan(1);
    } while (!columns.empty() && width + width_of(columns.front()) <= kPageWidth);
    for (auto& row : rows) row.emplace_back();
    page.blank();
    page.columns(rows);
  }
}

void add_means(Page& page, std::span<const Entrant> entrants, const std::vector<const SweptMeasure*>& shown) {
  const bool any_acts =
      std::ranges::any_of(entrants, [](const Entrant& each) { return each.rebalances || each.resizes; });
  SweepColumn titles{entrants.front().case_name};
  if (any_acts) titles.emplace_back("Rebalances, resizes");
  for (const SweptMeasure* measure : shown) titles.push_back(measure->about.title);
  std::vector<SweepColumn> columns;
  for (const Entrant& entrant : entrants) {
    columns.push_back({entrant.name});
    if (any_acts)
      columns.back().push_back(
          fmt::format("{}, {}", entrant.rebalances ? "yes" : "no", entrant.resizes ? "yes" : "no"));
    for (const SweptMeasure* base : shown) {
      const SweptMeasure* measure = entrant.find(base->about.key);
      columns.back().push_back(measure != nullptr && measure->overall ? estimate_text(*measure->overall)
                                                                      : "-");
    }
  }
  add_side_by_side(page, titles, columns);
}

void add_differences(Page& page, std::span<const Entrant> entrants,
                     const std::vector<const SweptMeasure*>& shown) {
  SweepColumn titles{"Against " + entrants.front().name};
  for (const SweptMeasure* measure : shown) titles.push_back(measure->about.title);
  std::vector<SweepColumn> columns;
  for (const Entrant& entrant : entrants.subspan(1)) {
    columns.push_back({entrant.name + "  "});
    for (const SweptMeasure* base : shown)
      columns.back().push_back(difference_text(entrant.find(base->about.key), base));
  }
  add_side_by_side(page, titles, columns);
}

void add_case(Page& page, const Sweep& sweep, std::span<const Entrant> entrants) {
  std::vector<const SweptMeasure*> shown;
  std::vector<std::string> zeros;
  for (const SweptMeasure* measure : measures_to_show(sweep, entrants.front())) {
    const bool always_zero = std::ranges::all_of(entrants, [&](const Entrant& entrant) {
      const SweptMeasure* own = entrant.find(measure->about.key);
      return own != nullptr && std::ranges::all_of(own->values, [](double value) { return value == 0; });
    });
    always_zero ? zeros.push_back(measure->about.title) : shown.push_back(measure);
  }
  add_means(page, entrants, shown);
  if (!zeros.empty()) page.paragraph(fmt::format("Zero in every run: {}", fmt::join(zeros, ", ")));
  // Timings are not paired: they depend on what else the computer was doing.
  std::erase_if(shown, [](const SweptMeasure* measure) { return measure->about.timed; });
  add_differences(page, entrants, shown);
}

}  // namespace

Page sweep_page(const Sweep& sweep) {
  const SeedShare& seeds = sweep.seeds;
  Page page;
  page.paragraph(
      fmt::format("Simulation of {}{}: {}{}", sweep.study, sweep.synthetic ? " (synthetic data)" : "",
                  seeds.size() == 1 ? fmt::format("seed {}", seeds.at(0)) : counted(seeds.size(), "seed"),
                  seeds.shards > 1 ? fmt::format(", shard {}/{}", seeds.shard, seeds.shards) : ""));
  for (const std::string& note : sweep.notes) page.paragraph(note);
  if (is_league(sweep)) {
    add_league(page, sweep);
  } else {
    for (const std::span<const Entrant> entrants : by_case(sweep)) add_case(page, sweep, entrants);
    page.blank();
    if (seeds.size() > 1)
      page.paragraph(
          "Means, ± their 95% confidence interval. * marks a difference whose interval leaves out zero.");
  }
  page.paragraph("Energy is modelled from each node's power curve, not measured.");
  return page;
}

}  // namespace plimsoll
