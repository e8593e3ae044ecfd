#include "report/explanation.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "report/missing_kinds.h"
#include "report/page.h"
#include "report/plan_document.h"
#include "report/what_if_report.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

constexpr std::size_t kMostListed = 12;

template <class Chooses>
std::vector<Action> actions_where(const Report& report, const Chooses& chooses) {
  std::vector<Action> chosen;
  std::ranges::copy_if(report.assessment.plan.actions, std::back_inserter(chosen), chooses);
  return chosen;
}

Document describe_all(const Report& report, const std::vector<Action>& actions) {
  Document list = Document::array();
  for (const Action& action : actions) list.push_back(describe(report.snapshot, action));
  return list;
}

Document text_or_null(std::string_view text) { return text.empty() ? Document() : Document(text); }

Page start_page(const Report& report, const std::string& title) {
  Page page;
  add_missing_kinds(page, missing_kinds(report));
  if (!report.usage_failure.empty()) page.row("Usage", "None: " + usage_fallback(report.usage_failure));
  add_supposition(page, report);
  page.paragraph(title + (report.synthetic ? ", in a synthetic cluster" : ""));
  page.blank();
  return page;
}

// What the plan says about one pod.
struct PodFate {
  std::vector<Action> actions;
  std::string unplaced_because;
  WorkloadSizing sizing;

  PodFate(const Report& report, PodId pod)
      : actions(actions_where(report, [&](const Action& action) { return action.pod == pod; })) {
    for (const UnplacedPod& each : report.assessment.plan.unplaced) {
      if (each.pod == pod) unplaced_because = each.reason;
    }
    for (const WorkloadSizing& each : report.assessment.sizing) {
      if (each.workload == report.snapshot.pods[pod].workload) sizing = each;
    }
  }

  [[nodiscard]] bool has(ActionKind kind) const { return count_of(actions, kind) > 0; }
};

std::string spell(const Resources& request) {
  std::string text = fmt::format("cpu {}, memory {}", roughly(request.cpu), roughly(request.memory));
  for (const auto& [name, amount] : request.others) {
    if (name != "pods") text += fmt::format(", {} {}", name, amount);
  }
  return text;
}

std::string spell(const std::vector<ContainerRequests>& containers) {
  std::vector<std::string> parts;
  for (const ContainerRequests& each : containers) {
    std::vector<std::string> amounts;
    if (each.cpu) amounts.push_back("cpu " + to_quantity(*each.cpu));
    if (each.memory) amounts.push_back("memory " + to_quantity(*each.memory));
    parts.push_back(fmt::format("{} to {}", each.container, fmt::join(amounts, ", ")));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string state_of(const Pod& pod) {
  if (pod.pending()) return "Pending";
  if (pod.node == kNoNode) return "On " + pod.node_name + ", which was not read";
  if (pod.terminating) return "Terminating on " + pod.node_name;
  return (pod.ready ? "Ready on " : "Not ready, on ") + pod.node_name;
}

bool is_freed(const Report& report, NodeId node) {
  return std::ranges::count(report.assessment.plan.freed_nodes, node) > 0;
}

std::vector<std::string> plan_for(const Report& report, const Pod& pod, const PodFate& fate) {
  std::vector<std::string> steps;
  steps.reserve(fate.actions.size() + 1);
  for (const Action& action : fate.actions) {
    steps.push_back(action.kind == ActionKind::resize
                        ? fmt::format("Wave {}: resize {}", action.wave, spell(action.containers))
                        : fmt::format("Wave {}: {} {} ({})", action.wave,
                                      action.kind == ActionKind::move ? "move to" : "place on",
                                      report.snapshot.nodes[action.to].name, action.reason));
  }
  if (!fate.unplaced_because.empty()) {
    steps.push_back("Stays pending: " + fate.unplaced_because);
  } else if (pod.node != kNoNode && !fate.has(ActionKind::move)) {
    steps.push_back(fmt::format("Stays on {}, which {}", pod.node_name,
                                is_freed(report, pod.node) ? "is freed" : "is kept"));
  }
  if (steps.empty()) steps.emplace_back("No action");
  return steps;
}

std::string why_not_resized(const Report& report, const PodFate& fate) {
  if (fate.has(ActionKind::resize)) return "";
  if (!report.options.resize) return "resizing needs --usage and --resize";
  return fate.sizing.left_alone.empty() ? "new requests would gain nothing" : fate.sizing.left_alone;
}

std::vector<Action> moves_of(const Report& report, NodeId node, NodeId Action::* end) {
  return actions_where(report, [&](const Action& action) { return action.*end == node; });
}

std::vector<std::string> spell_moves(const Report& report, const std::vector<Action>& actions, NodeId node) {
  std::vector<std::string> rows;
  for (const Action& action : actions) {
    const NodeId other = action.from == node ? action.to : action.from;
    const std::string where =
        other == kNoNode ? ", which is pending"
                         : (other == action.to ? " to " : " from ") + report.snapshot.nodes[other].name;
    rows.push_back(fmt::format("Wave {}: {}{}", action.wave, report.snapshot.pods[action.pod].key(), where));
  }
  return abridged(std::move(rows), kMostListed);
}

std::string traits_of(const Report& report, NodeId id) {
  const Node& node = report.snapshot.nodes[id];
  std::vector<std::string> traits{node.ready ? "Ready" : "Not ready"};
  if (node.cordoned) traits.emplace_back("cordoned");
  if (node.is_control_plane()) traits.emplace_back("control plane");
  if (!node.instance_type().empty()) traits.emplace_back(node.instance_type());
  if (node.is_spot()) traits.emplace_back("spot");
  if (!node.zone().empty()) traits.push_back(fmt::format("in {}", node.zone()));
  if (report.has_prices()) {
    traits.push_back(money(report.assessment.nodes[id].hourly_price * kHoursInAMonth) + " a month");
  }
  return fmt::to_string(fmt::join(traits, ", "));
}

template <class Unit>
std::string load(const Report& report, Amount<Unit> requested, Amount<Unit> peak, Amount<Unit> allocatable) {
  return fmt::format("{} of {} requested afterwards{}", roughly(requested), roughly(allocatable),
                     report.has_usage() ? "; forecast peak with headroom " + roughly(peak) : "");
}

std::vector<std::string> reasons_to_keep(const Report& report, NodeId node) {
  std::vector<std::string> reasons = report.assessment.nodes[node].kept_because;
  for (const BlockedNode& each : report.assessment.plan.blocked) {
    if (each.node == node && reasons.empty()) reasons.push_back(each.reason);
  }
  return reasons;
}

// The remedies of the blockers whose cause is among `reasons`, in the order of those.
std::vector<std::string> remedies_for(const Report& report, const std::vector<std::string>& reasons) {
  std::vector<std::string> remedies;
  for (const std::string& reason : reasons) {
    for (const Blocker& blocker : report.assessment.blockers) {
      if (reason.ends_with(blocker.cause) && std::ranges::count(remedies, blocker.remedy) == 0)
        remedies.push_back(blocker.remedy);
    }
  }
  return remedies;
}

}  // namespace

std::string pod_table(const Report& report, PodId id, const PodExplanation& options) {
  const Pod& pod = report.snapshot.pods[id];
  const Workload& workload = report.snapshot.workloads[pod.workload];
  const PodFate fate(report, id);
  const std::string owner =
      workload.kind == "Pod" ? "" : fmt::format(", of {} {}", workload.kind, workload.name);
  Page page = start_page(report, "Pod " + pod.key() + owner);
  page.row("Now", state_of(pod));
  page.row("Requests", spell(options.request));
  if (!options.held_because.empty()) page.row("Held", options.held_because);

  const char* noun = pod.node == kNoNode ? "node" : "other node";
  if (!options.admitted_by.empty()) {
    page.row("Fits now",
             with_names(counted(options.admitted_by.size(), noun), report.names_of(options.admitted_by)));
  } else if (options.held_because.empty() || !options.refusals.empty()) {
    page.row("Fits now", fmt::format("No {}", noun));
  }
  std::vector<std::string> refusals;
  refusals.reserve(options.refusals.size());
  for (const RefusalCount& each : options.refusals)
    refusals.push_back(counted(each.nodes, "node") + ": " + each.reason);
  page.rows("Refused", abridged(std::move(refusals), kMostListed));

  page.rows("Plan", plan_for(report, pod, fate));
  if (const std::string why = why_not_resized(report, fate); !why.empty())
    page.row("", "Not resized: " + why);
  if (!fate.sizing.safe.empty()) page.row("Patch", "Safe under any scheduler: " + spell(fate.sizing.safe));
  return page.text();
}

std::string pod_document(const Report& report, PodId id, const PodExplanation& options, Syntax syntax) {
  const Pod& pod = report.snapshot.pods[id];
  const Workload& workload = report.snapshot.workloads[pod.workload];
  const PodFate fate(report, id);
  Document requests =
      describe(ContainerRequests{.cpu = options.request.cpu, .memory = options.request.memory});
  for (const auto& [name, amount] : options.request.others) requests[name] = std::to_string(amount);
  Document refusals = Document::array();
  for (const RefusalCount& each : options.refusals)
    refusals.push_back({{"reason", each.reason}, {"nodes", each.nodes}});

  Document document = start_document(report);
  document.update({{"pod", pod.key()},
                   {"kind", workload.kind},
                   {"workload", workload.key()},
                   {"node", text_or_null(pod.node_name)},
                   {"requests", requests},
                   {"heldBecause", text_or_null(options.held_because)},
                   {"admittedBy", report.names_of(options.admitted_by)},
                   {"refusals", refusals},
                   {"actions", describe_all(report, fate.actions)},
                   {"unplacedBecause", text_or_null(fate.unplaced_because)},
                   {"notResizedBecause", text_or_null(why_not_resized(report, fate))},
                   {"patch", describe(fate.sizing.safe)}});
  return to_text(document, syntax);
}

std::string node_table(const Report& report, NodeId id) {
  const Node& node = report.snapshot.nodes[id];
  const NodeOutlook& outlook = report.assessment.nodes[id];
  const std::vector<Action> leaving = moves_of(report, id, &Action::from);
  Page page = start_page(report, "Node " + node.name);
  page.row("Now", traits_of(report, id));
  page.row("Pods", fmt::format("{} -> {}, besides DaemonSet and static pods", outlook.pods_before,
                               outlook.pods_after));
  if (is_freed(report, id)) {
    page.row("Plan", leaving.empty()
                         ? "Freed: it is safe to remove"
                         : fmt::format("Freed: it is safe to remove after wave {}", leaving.back().wave));
  } else {
    page.row("CPU", load(report, outlook.cpu_requested, outlook.cpu_peak, node.allocatable.cpu));
    page.row("Memory", load(report, outlook.memory_requested, outlook.memory_peak, node.allocatable.memory));
    page.row("Plan", "Kept");
    const std::vector<std::string> reasons = reasons_to_keep(report, id);
    page.rows("Because", abridged(reasons, kMostListed));
    page.rows("Fix", abridged(remedies_for(report, reasons), kMostListed));
  }
  page.rows("Leaving", spell_moves(report, leaving, id));
  page.rows("Arriving", spell_moves(report, moves_of(report, id, &Action::to), id));
  return page.text();
}

std::string node_document(const Report& report, NodeId id, Syntax syntax) {
  const Node& node = report.snapshot.nodes[id];
  const NodeOutlook& outlook = report.assessment.nodes[id];
  const std::vector<std::string> reasons = reasons_to_keep(report, id);
  Document document = start_document(report);
  document.update({{"node", node.name},
                   {"freed", is_freed(report, id)},
                   {"keptBecause", reasons},
                   {"remedies", remedies_for(report, reasons)},
                   {"podsBefore", outlook.pods_before},
                   {"podsAfter", outlook.pods_after},
                   {"cpuAllocatableMillicores", node.allocatable.cpu.value},
                   {"cpuRequestedMillicores", outlook.cpu_requested.value},
                   {"cpuPeakMillicores", outlook.cpu_peak.value},
                   {"memoryAllocatableBytes", node.allocatable.memory.value},
                   {"memoryRequestedBytes", outlook.memory_requested.value},
                   {"memoryPeakBytes", outlook.memory_peak.value}});
  if (report.has_prices()) document["hourlyPrice"] = outlook.hourly_price;
  document["leaving"] = describe_all(report, moves_of(report, id, &Action::from));
  document["arriving"] = describe_all(report, moves_of(report, id, &Action::to));
  return to_text(document, syntax);
}

}  // namespace plimsoll
