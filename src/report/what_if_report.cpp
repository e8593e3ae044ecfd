#include "report/what_if_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "model/ordering.h"
#include "model/what_if.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

struct WhatIfAnswer {
  std::size_t returning = 0;  // from lost nodes
  std::size_t deployed = 0;
  std::size_t daemons = 0;  // on added nodes
  // Of those three. Pods that were pending anyway are no part of the answer.
  std::vector<UnplacedPod> unplaced;
  bool needs_room_made = false;
  std::size_t added_nodes_freed = 0;
  double added_hourly_price = 0;
};

// Supposed pods that the plan places away from the others of their claim. Those that ran already hold it.
std::map<PodId, std::string> parted_from_claims(const Report& report, const WhatIfFindings& findings) {
  IdVector<PodId, NodeId> nodes;
  for (const Pod& pod : report.snapshot.pods) nodes.push_back(pod.node);
  for (const Action& action : report.assessment.plan.actions) {
    if (action.kind != ActionKind::resize) nodes[action.pod] = action.to;
  }
  std::map<PodId, std::string> parted;
  for (const SharedClaim& claim : findings.shared_claims) {
    std::vector<PodId> users = claim.pods;
    std::erase_if(users, [&](PodId pod) { return nodes[pod] == kNoNode; });
    const auto is_supposed = [&](PodId pod) { return findings.origins[pod] != PodOrigin::cluster; };
    stable_sort_by(users, std::less(), is_supposed);
    std::set<NodeId> holders;
    for (const PodId pod : users) {
      if (holders.empty() || !is_supposed(pod)) holders.insert(nodes[pod]);
      if (holders.contains(nodes[pod])) continue;
      parted[pod] = fmt::format("it lands on {}, but ReadWriteOnce claim {} is in use on {}",
                                report.snapshot.nodes[nodes[pod]].name, claim.key,
                                report.snapshot.nodes[*holders.begin()].name);
    }
  }
  return parted;
}

WhatIfAnswer answer_of(const Report& report, const WhatIfFindings& findings) {
  const Plan& plan = report.assessment.plan;
  const auto count = [&](PodOrigin origin) {
    return static_cast<std::size_t>(std::ranges::count(findings.origins, origin));
  };
  const auto is_supposed = [&](PodId pod) { return findings.origins[pod] != PodOrigin::cluster; };
  WhatIfAnswer answer{count(PodOrigin::lost_node), count(PodOrigin::manifest), count(PodOrigin::new_node)};
  for (const UnplacedPod& each : plan.unplaced) {
    if (is_supposed(each.pod)) answer.unplaced.push_back(each);
  }
  for (auto& [pod, reason] : parted_from_claims(report, findings))
    answer.unplaced.push_back({pod, std::move(reason)});
  answer.needs_room_made = std::ranges::any_of(plan.actions, [&](const Action& action) {
    return action.kind == ActionKind::place && action.wave > 1 && is_supposed(action.pod);
  });
  for (const NodeId node : findings.added_nodes) {
    answer.added_hourly_price += report.assessment.nodes[node].hourly_price;
    answer.added_nodes_freed += std::ranges::binary_search(plan.freed_nodes, node) ? 1 : 0;
  }
  return answer;
}

std::string one_or_count(const std::vector<std::string>& names, std::string_view noun) {
  return names.size() == 1 ? names.front() : counted(names.size(), noun);
}

std::string question_of(const WhatIfFindings& findings) {
  std::vector<std::string> parts;
  if (!findings.lost_zones.empty()) {
    parts.push_back(fmt::format("losing zone {} ({} in all)", fmt::join(findings.lost_zones, " and "),
                                counted(findings.lost_nodes.size(), "node")));
  } else if (!findings.lost_nodes.empty()) {
    parts.push_back("losing " + one_or_count(findings.lost_nodes, "node"));
  }
  if (!findings.added_nodes.empty())
    parts.push_back("adding " + counted(findings.added_nodes.size(), "node"));
  if (!findings.added_workloads.empty())
    parts.push_back("adding " + one_or_count(findings.added_workloads, "workload"));
  if (!findings.replaced_workloads.empty())
    parts.push_back("replacing " + one_or_count(findings.replaced_workloads, "workload"));
  return parts.empty() ? "applying the manifests" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string verdict_of(const Report& report, const WhatIfAnswer& answer) {
  const std::size_t pods = answer.returning + answer.deployed + answer.daemons;
  if (pods == 0) return "Everything fits: no pod needs a new place.";
  std::vector<std::string> parts;
  if (answer.returning > 0) parts.push_back(counted(answer.returning, "displaced pod"));
  if (answer.deployed > 0) parts.push_back(counted(answer.deployed, "new pod"));
  if (answer.daemons > 0) parts.push_back(counted(answer.daemons, "DaemonSet pod") + " on new nodes");
  if (!answer.unplaced.empty())
    return fmt::format("NOT everything fits: no place for {}, out of {}.",
                       counted(answer.unplaced.size(), "pod"), fmt::join(parts, " and "));
  const std::size_t over = report.assessment.usage.nodes_over_line_after;
  return fmt::format(
      "Everything fits{}: {}.{}", answer.needs_room_made ? ", once the plan has made room" : "",
      fmt::join(parts, ", "),
      over > 0 ? " But that leaves " + counted(over, "node") + " loaded past a safe level." : "");
}

// One row for each workload, the worst first.
std::vector<std::string> misfits_of(const Snapshot& snapshot, const WhatIfAnswer& answer) {
  std::map<WorkloadId, std::vector<const UnplacedPod*>> by_workload;
  for (const UnplacedPod& each : answer.unplaced)
    by_workload[snapshot.pods[each.pod].workload].push_back(&each);
  std::vector<std::pair<WorkloadId, std::vector<const UnplacedPod*>>> groups(by_workload.begin(),
                                                                             by_workload.end());
  stable_sort_by(groups, std::greater(), [](const auto& group) { return group.second.size(); });
  std::vector<std::string> rows;
  rows.reserve(groups.size());
  for (const auto& [workload, pods] : groups)
    rows.push_back(fmt::format("{} of {}: {}", counted(pods.size(), "pod"),
                               snapshot.workloads[workload].key(), pods.front()->reason));
  return rows;
}

std::string cost_of(const Report& report, const WhatIfFindings& findings, const WhatIfAnswer& answer) {
  const Footprint& after = report.assessment.after;
  const auto monthly = [&](double hourly) {
    return report.has_prices() ? fmt::format(", at {} a month", money(hourly * kHoursInAMonth)) : "";
  };
  std::string text =
      fmt::format("The plan needs {}{}.", counted(after.nodes, "node"), monthly(after.hourly_price));
  if (const std::size_t added = findings.added_nodes.size(); added > 0) {
    text += fmt::format(" Of the {} added{}, it keeps {}.", number(added), monthly(answer.added_hourly_price),
                        number(added - answer.added_nodes_freed));
  }
  return report.has_prices() ? text : text + " For money, add --prices FILE.";
}

}  // namespace

void add_supposition(Page& page, const Report& report) {
  if (report.what_if == nullptr) return;
  page.paragraph(fmt::format("HYPOTHETICAL: the cluster after {}.", question_of(*report.what_if)));
}

void add_what_if_answer(Page& page, const Report& report) {
  constexpr std::size_t kMostRows = 3;
  constexpr std::size_t kMostNotes = 10;
  if (report.what_if == nullptr) return;
  const WhatIfFindings& findings = *report.what_if;
  const WhatIfAnswer answer = answer_of(report, findings);
  add_supposition(page, report);
  page.row("Answer", verdict_of(report, answer));
  page.rows("No place", abridged(misfits_of(report.snapshot, answer), kMostRows));
  std::vector<std::string> gone;
  if (!findings.gone_for_good.empty())
    gone.push_back(
        with_names("For good, " + counted(findings.gone_for_good.size(), "pod") + " with no controller",
                   findings.gone_for_good));
  if (findings.gone_with_nodes > 0)
    gone.push_back(counted(findings.gone_with_nodes, "DaemonSet, static or terminating pod"));
  page.rows("Gone", gone);
  page.row("Cost", cost_of(report, findings, answer));
  page.rows("Note", abridged({findings.notes.begin(), findings.notes.end()}, kMostNotes));
  page.blank();
}

void add_what_if_keys(Document& document, const Report& report) {
  document["hypothetical"] = report.what_if != nullptr;
  if (report.what_if == nullptr) return;
  const WhatIfFindings& findings = *report.what_if;
  const WhatIfAnswer answer = answer_of(report, findings);
  std::vector<std::string> unplaced;
  unplaced.reserve(answer.unplaced.size());
  for (const UnplacedPod& each : answer.unplaced) unplaced.push_back(report.snapshot.pods[each.pod].key());
  Document& entry = document["whatIf"] = {{"fits", unplaced.empty()},
                                          {"needsRoomMade", answer.needs_room_made},
                                          {"unplacedPods", unplaced},
                                          {"lostZones", findings.lost_zones},
                                          {"lostNodes", findings.lost_nodes},
                                          {"displacedPods", answer.returning},
                                          {"podsGoneWithNodes", findings.gone_with_nodes},
                                          {"podsGoneForGood", findings.gone_for_good},
                                          {"addedNodes", report.names_of(findings.added_nodes)},
                                          {"addedDaemonSetPods", answer.daemons},
                                          {"addedWorkloads", findings.added_workloads},
                                          {"replacedWorkloads", findings.replaced_workloads},
                                          {"addedPods", answer.deployed},
                                          {"notes", findings.notes}};
  if (report.has_prices()) entry["addedHourlyPrice"] = answer.added_hourly_price;
}

}  // namespace plimsoll
