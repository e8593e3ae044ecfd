#include "report/league_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/estimates.h"

namespace plimsoll {
namespace {

// A column's figures are as precise as its first.
std::string league_cell(const SweptMeasure* measure, const SweptMeasure* first) {
  if (measure == nullptr || !measure->overall) return "? ";
  const Standing standing = standing_of(*measure);
  const char mark = standing == Standing::better ? '+' : standing == Standing::worse ? '-' : ' ';
  const SweptMeasure& scale = first != nullptr && first->overall ? *first : *measure;
  return figure_text(measure->overall->mean, std::abs(scale.overall.value_or(Estimate{}).mean)) + mark;
}

std::string league_legend(const Entrant& first, const SweptMeasure* measure) {
  if (measure == nullptr) return first.case_name;
  return fmt::format("{}: {}, {} is better", first.case_name, measure->about.title,
                     measure->about.better == Better::higher ? "higher" : "lower");
}

}  // namespace

bool is_league(const Sweep& sweep) {
  const std::vector<std::span<const Entrant>> cases = by_case(sweep);
  return sweep.columns.size() == 1 && cases.size() > 1 && std::ranges::all_of(cases, [&](auto entrants) {
           return std::ranges::equal(entrants, cases.front(), {}, &Entrant::name, &Entrant::name);
         });
}

void add_league(Page& page, const Sweep& sweep) {
  const std::string& key = sweep.columns.front();
  const std::vector<std::span<const Entrant>> cases = by_case(sweep);
  std::vector<std::vector<std::string>> rows{{""}};
  for (const Entrant& entrant : cases.front()) rows.push_back({entrant.name});
  page.blank();
  for (std::size_t column = 0; column < cases.size(); ++column) {
    const std::span<const Entrant> entrants = cases[column];
    const std::string label = std::to_string(column + 1);
    page.row("Case " + label, league_legend(entrants.front(), entrants.front().find(key)));
    rows.front().push_back(label + " ");
    for (std::size_t row = 0; row < entrants.size(); ++row)
      rows[row + 1].push_back(league_cell(entrants[row].find(key), entrants.front().find(key)));
  }
  for (std::vector<std::string>& row : rows) row.emplace_back();
  page.blank();
  page.columns(rows);
  page.blank();
  if (sweep.seeds.size() > 1) {
    page.paragraph(
        fmt::format("Means. + is better than {} and - is worse, with 95% confidence over paired seeds.",
                    cases.front().front().name));
  }
}

}  // namespace plimsoll
