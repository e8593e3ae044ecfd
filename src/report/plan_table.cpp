#include "report/plan_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/load_report.h"
#include "report/missing_kinds.h"
#include "report/page.h"
#include "report/survival_report.h"
#include "report/traffic_rows.h"
#include "report/what_if_report.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

// How much of its lists and long reasons a page shows.
struct Detail {
  std::size_t blockers;
  std::size_t lines_in_a_row;
};

// For the answer that comes before the plan.
constexpr std::size_t kWhatIfLines = 12;

// The first that fits is used. A whole remedy is worth more than one more blocker.
constexpr std::array<Detail, 9> kDetails{
    {{6, 3}, {5, 3}, {4, 3}, {3, 3}, {2, 3}, {2, 2}, {1, 2}, {2, 1}, {1, 1}}};

std::string monthly(const Footprint& footprint) { return money(footprint.hourly_price * kHoursInAMonth); }

std::string node_change(const Footprint& from, const Footprint& to) {
  if (to.nodes == from.nodes) return "0";
  return to.nodes > from.nodes ? "+" + number(to.nodes - from.nodes) : "-" + number(from.nodes - to.nodes);
}

template <class Unit>
std::string fullness(Amount<Unit> requested, Amount<Unit> allocatable) {
  if (allocatable.value == 0) return "-";
  return fmt::format("{:.0f}%",
                     100 * static_cast<double>(requested.value) / static_cast<double>(allocatable.value));
}

// Whether the plan may use more nodes than it must, because they are cheaper.
bool trades_nodes_for_price(const Report& report) {
  const auto& nodes = report.assessment.nodes;
  return report.options.goal == Goal::cost &&
         std::ranges::adjacent_find(nodes, std::not_equal_to(), &NodeOutlook::hourly_price) != nodes.end();
}

std::string price_bound(const Report& report) {
  const Assessment& assessment = report.assessment;
  const double gap = assessment.after.hourly_price > 0
                         ? 1 - assessment.lowest_hourly_price / assessment.after.hourly_price
                         : 0;
  // A plan with other requests could beat the bound.
  return fmt::format("{} plan is over {:.0f}% cheaper{} or needs under {} (see --goal nodes)",
                     report.options.resize ? "At these requests, no" : "No",
                     std::ceil(100 * std::max(gap, 0.0)), report.has_prices() ? "" : " at estimated prices",
                     counted(assessment.fewest_nodes, "node"));
}

std::string headline(const Report& report) {
  const Footprint& before = report.assessment.before;
  const Footprint& after = report.assessment.after;
  std::string text = fmt::format("{}{} on {} -> {}", report.synthetic ? "Synthetic demo: " : "",
                                 counted(report.snapshot.pods.size(), "pod"), number(before.nodes),
                                 counted(after.nodes, "node"));
  if (report.options.drain.empty() && !trades_nodes_for_price(report))
    text += fmt::format(" (lower bound {})", number(report.assessment.fewest_nodes));
  if (!report.has_prices()) return text;
  text += fmt::format(", costing {} -> {} a month", monthly(before), monthly(after));
  if (before.hourly_price > 0 && after.hourly_price != before.hourly_price) {
    text += fmt::format(" ({:+.0f}%)", 100 * (after.hourly_price / before.hourly_price - 1));
  }
  return text;
}

std::vector<std::vector<std::string>> comparison(const Report& report) {
  const Assessment& assessment = report.assessment;
  std::vector<std::vector<std::string>> cells{{"", "Nodes", "CPU/memory requested", "Change in nodes"}};
  if (report.has_prices()) cells[0].insert(cells[0].begin() + 2, "Cost a month");
  const auto add = [&](const char* name, const Footprint& footprint, const std::string& change) {
    auto& row = cells.emplace_back(std::vector<std::string>{name, number(footprint.nodes)});
    if (report.has_prices()) row.push_back(monthly(footprint));
    row.push_back(fmt::format("{} /{:>4}", fullness(footprint.cpu_requested, footprint.cpu_allocatable),
                              fullness(footprint.memory_requested, footprint.memory_allocatable)));
    row.push_back(change);
  };

  add(report.what_if == nullptr ? "Now" : "Supposed", assessment.before, "");
  if (!assessment.moves_alone) {
    add("This plan", assessment.after, node_change(assessment.before, assessment.after));
    return cells;
  }
  const Footprint& moved = *assessment.moves_alone;
  const std::string by_moves = node_change(assessment.before, moved) + " by moves";
  add("Moves alone", moved, by_moves);
  if (const auto& patched = assessment.patched) {
    add("With patches", *patched, fmt::format("{}, {} by patches", by_moves, node_change(moved, *patched)));
  }
  add("This plan", assessment.after,
      fmt::format("{}, {} by resizing", by_moves, node_change(moved, assessment.after)));
  return cells;
}

std::string risk(const Report& report) {
  if (!report.usage_failure.empty()) return "Not measured: " + usage_fallback(report.usage_failure);
  if (!report.has_usage())
    return "Not measured: there is no usage, so requests were used. Add --usage FILE and --resize.";
  const UsageFindings& findings = report.assessment.usage;
  if (!findings.heeded) {
    return fmt::format("Not capped by this policy. Replayed history: CPU overload {} of node-time, memory {}",
                       percent(findings.replayed_cpu_overload), percent(findings.replayed_memory_overload));
  }
  const Backtest& backtest = findings.backtest;
  if (backtest.days == 0) return "Not backtested: the history is too short, so default headroom applies.";
  const double cap = report.options.risk;
  const bool unproven = backtest.cpu_overload_bound > cap;
  return fmt::format(
      "{}-day backtest: CPU overload {} of node-time (at most {}, {}cap {}), memory {}{}", backtest.days,
      percent(backtest.cpu_overload), percent(backtest.cpu_overload_bound), unproven ? "ABOVE the " : "",
      percent(cap), percent(backtest.memory_overload),
      unproven && backtest.cpu_overload <= cap ? ". There is too little usage to confirm the cap." : "");
}

std::string usage(const UsageFindings& findings) {
  std::string text = roughly(findings.span);
  if (findings.pods_on_requests > 0) {
    text += fmt::format("; requests stand in for {}", counted(findings.pods_on_requests, "pod"));
  }
  if (findings.reserved_replicas > 0) {
    text += fmt::format("; room is kept for {} seen at peak",
                        counted(findings.reserved_replicas, "more replica"));
  }
  if (findings.nodes_over_line_before + findings.nodes_over_line_after > 0) {
    text += fmt::format("; {} -> {} loaded past a safe level", number(findings.nodes_over_line_before),
                        counted(findings.nodes_over_line_after, "node"));
  }
  return text;
}

std::string actions(const Plan& plan) {
  if (plan.actions.empty()) return "None";
  std::vector<std::string> counts;
  for (const auto& [kind, noun] : {std::pair{ActionKind::resize, "resize"},
                                   {ActionKind::place, "placement"},
                                   {ActionKind::move, "move"}}) {
    if (const std::size_t count = count_of(plan.actions, kind); count > 0)
      counts.push_back(counted(count, noun));
  }
  return fmt::format("{}, in {}", fmt::join(counts, ", "),
                     counted(static_cast<std::size_t>(plan.actions.back().wave), "wave"));
}

// Someone who asked for resizes and got none will want the commonest reason.
std::string why_nothing_is_resized(const Assessment& assessment) {
  std::map<std::string_view, std::size_t> workloads;
  for (const WorkloadSizing& sizing : assessment.sizing) {
    ++workloads[sizing.left_alone.empty() ? std::string_view("new requests would gain nothing")
                                          : sizing.left_alone];
  }
  if (workloads.empty()) return "None";
  const auto commonest =
      std::ranges::max_element(workloads, {}, [](const auto& entry) { return entry.second; });
  return fmt::format("None. For {} of {}: {}", number(commonest->second),
                     counted(assessment.sizing.size(), "workload"), commonest->first);
}

std::string freed(const Report& report) {
  const std::vector<NodeId>& nodes = report.assessment.plan.freed_nodes;
  if (nodes.empty()) return "No node";
  const auto empty = static_cast<std::size_t>(std::ranges::count_if(
      nodes, [&](NodeId node) { return report.assessment.nodes[node].pods_before == 0; }));
  return with_names(
      counted(nodes.size(), "node") + (empty > 0 ? " (" + number(empty) + " already empty)" : ""),
      report.names_of(nodes));
}

std::string unplaced(const Report& report) {
  const std::vector<UnplacedPod>& pods = report.assessment.plan.unplaced;
  return fmt::format("{}{}: {}", pods.size() > 1 ? counted(pods.size(), "pod") + ", such as " : "",
                     report.snapshot.pods[pods.front().pod].key(), pods.front().reason);
}

void add_blockers(Page& page, const std::vector<Blocker>& blockers, std::size_t most) {
  const std::size_t shown = std::min(most, blockers.size());
  for (std::size_t rank = 0; rank < shown; ++rank) {
    const Blocker& blocker = blockers[rank];
    page.row(rank == 0 ? "Blockers" : "",
             fmt::format("{}: {}", counted(blocker.nodes, "node"), blocker.cause));
    const bool first_of_some = rank == 0 && shown < blockers.size();
    page.row(first_of_some ? fmt::format("{} of {}", shown, blockers.size()) : "",
             "  fix: " + blocker.remedy);
  }
}

void add_undrained(Page& page, const Report& report, std::size_t most) {
  const std::vector<BlockedNode>& blocked = report.assessment.plan.blocked;
  std::vector<std::string> rows;
  rows.reserve(blocked.size());
  for (const BlockedNode& each : blocked) {
    rows.push_back(report.snapshot.nodes[each.node].name + ": " + each.reason);
  }
  page.rows("Blocked", abridged(std::move(rows), most));
}

void add_findings(Page& page, const Report& report, std::size_t most_blockers) {
  const Assessment& assessment = report.assessment;
  const Plan& plan = assessment.plan;
  if (report.options.drain.empty() && trades_nodes_for_price(report)) page.row("Bound", price_bound(report));
  page.row("Risk", risk(report));
  if (report.has_usage()) page.row("Usage", usage(assessment.usage));
  if (report.has_prices() && assessment.estimated_prices > 0) {
    page.row("Prices", "Estimated for " + counted(assessment.estimated_prices, "node") +
                           " that the list does not cover");
  }
  add_traffic_rows(page, report);
  add_load_rows(page, report);
  page.row("Actions", actions(plan));
  if (report.options.resize && count_of(plan.actions, ActionKind::resize) == 0) {
    page.row("Resizes", why_nothing_is_resized(assessment));
  }
  page.row("Freed", freed(report));
  add_survival_rows(page, report);
  if (!plan.unplaced.empty()) page.row("Unplaced", unplaced(report));
  if (report.options.drain.empty()) {
    add_blockers(page, assessment.blockers, most_blockers);
  } else {
    add_undrained(page, report, 2 * most_blockers);
  }
}

void add_footer(Page& page, const Report& report) {
  page.paragraph(
      fmt::format("See every action with -o yaml. Ask why with `plimsoll explain {}pod|node NAME`.",
                  report.synthetic ? "--demo " : ""));
  page.paragraph("`plan` changes nothing. Only pods scheduled by plimsoll are sure to land where it says.");
  if (count_of(report.assessment.plan.actions, ActionKind::resize) > 0 && report.what_if == nullptr) {
    page.paragraph("Its resizes rely on that; -o patch gives requests that are safe under any scheduler.");
  }
}

Page lay_out_plan(const Report& report, const std::vector<MissingKind>& missing, const Detail& detail) {
  Page page(detail.lines_in_a_row);
  add_missing_kinds(page, missing);
  add_what_if_answer(page, report);
  page.paragraph(headline(report));
  page.blank();
  page.columns(comparison(report));
  page.blank();
  add_findings(page, report, detail.blockers);
  page.blank();
  add_footer(page, report);
  return page;
}

}  // namespace

Page plan_page(const Report& report) { return lay_out_plan(report, missing_kinds(report), kDetails.front()); }

std::string plan_table(const Report& report) {
  const std::vector<MissingKind> missing = missing_kinds(report);
  Page page;
  for (const Detail& detail : kDetails) {
    page = lay_out_plan(report, missing, detail);
    if (page.lines() <= kScreenLines + (report.what_if == nullptr ? 0 : kWhatIfLines)) break;
  }
  return page.text();
}

}  // namespace plimsoll
