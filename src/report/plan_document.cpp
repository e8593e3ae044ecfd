#include "report/plan_document.h"

#include <nlohmann/json.hpp>

#include "report/load_report.h"
#include "report/missing_kinds.h"
#include "report/survival_report.h"
#include "report/traffic_rows.h"
#include "report/what_if_report.h"

namespace plimsoll {
namespace {

template <class Items, class Describe>
Document list_of(const Items& items, const Describe& describe_item) {
  Document list = Document::array();
  for (const auto& item : items) list.push_back(describe_item(item));
  return list;
}

const char* name_of(ActionKind kind) {
  if (kind == ActionKind::resize) return "resize";
  return kind == ActionKind::place ? "place" : "move";
}

Document describe_footprint(const Report& report, const Footprint& footprint) {
  Document entry{{"nodes", footprint.nodes},
                 {"cpuRequestedMillicores", footprint.cpu_requested.value},
                 {"cpuAllocatableMillicores", footprint.cpu_allocatable.value},
                 {"memoryRequestedBytes", footprint.memory_requested.value},
                 {"memoryAllocatableBytes", footprint.memory_allocatable.value}};
  if (report.has_prices()) entry["hourlyPrice"] = footprint.hourly_price;
  return entry;
}

Document describe_footprints(const Report& report) {
  const Assessment& assessment = report.assessment;
  Document footprints{{"before", describe_footprint(report, assessment.before)},
                      {"after", describe_footprint(report, assessment.after)}};
  if (assessment.moves_alone) footprints["movesAlone"] = describe_footprint(report, *assessment.moves_alone);
  if (assessment.patched) footprints["patched"] = describe_footprint(report, *assessment.patched);
  footprints["fewestNodes"] = assessment.fewest_nodes;
  if (report.has_prices()) {
    footprints["lowestHourlyPrice"] = assessment.lowest_hourly_price;
    footprints["estimatedPrices"] = assessment.estimated_prices;
  }
  return footprints;
}

Document describe_usage(const Report& report) {
  if (!report.has_usage()) return nullptr;
  const UsageFindings& usage = report.assessment.usage;
  Document backtest;
  if (usage.backtest.days > 0) {
    backtest = {{"days", usage.backtest.days},
                {"cpuOverload", usage.backtest.cpu_overload},
                {"cpuOverloadBound", usage.backtest.cpu_overload_bound},
                {"memoryOverload", usage.backtest.memory_overload}};
  }
  return {{"spanSeconds", usage.span.count()},
          {"podsWithUsage", usage.pods_with_usage},
          {"podsOnRequests", usage.pods_on_requests},
          {"riskCeiling", report.options.risk},
          {"backtest", backtest},
          {"replayedCpuOverload", usage.replayed_cpu_overload},
          {"replayedMemoryOverload", usage.replayed_memory_overload},
          {"nodesOverLineBefore", usage.nodes_over_line_before},
          {"nodesOverLineAfter", usage.nodes_over_line_after},
          {"reservedReplicas", usage.reserved_replicas}};
}

Document describe_crossing(const TrafficOutlook& outlook) {
  return {{"crossZoneBytesPerSecond", outlook.leaving.zone},
          {"crossRackBytesPerSecond", outlook.leaving.rack},
          {"crossNodeBytesPerSecond", outlook.leaving.node},
          {"hourlyPrice", outlook.hourly_price}};
}

Document describe_traffic(const Snapshot& snapshot, const TrafficFindings& traffic) {
  const auto describe_advice = [&](const RoutingAdvice& advice) {
    return Document{{"workload", snapshot.workloads[advice.workload].key()},
                    {"services", advice.services},
                    {"trafficDistribution", traffic_distribution(advice)},
                    {"saving", describe_crossing(advice.saving)}};
  };
  const auto describe_flow = [](const NamedFlow& flow) {
    return Document{{"source", flow.source},
                    {"destination", flow.destination},
                    {"bytesPerSecond", flow.bytes_per_second}};
  };
  return {{"flows", snapshot.flows.size()},
          {"bytesPerSecond", traffic.bytes_per_second},
          {"before", describe_crossing(traffic.before)},
          {"after", describe_crossing(traffic.after)},
          {"routingAdvice", list_of(traffic.advice, describe_advice)},
          {"unknownWorkloads", traffic.unknown_workloads},
          {"unknownFlows", list_of(snapshot.unknown_flows, describe_flow)}};
}

Document describe_left_alone(const Report& report) {
  Document list = Document::array();
  for (const WorkloadSizing& sizing : report.assessment.sizing) {
    if (sizing.left_alone.empty()) continue;
    const Workload& workload = report.snapshot.workloads[sizing.workload];
    list.push_back({{"kind", workload.kind}, {"workload", workload.key()}, {"reason", sizing.left_alone}});
  }
  return list;
}

}  // namespace

Document start_document(const Report& report) {
  Document document = {
      {"version", kFormatVersion},
      {"synthetic", report.synthetic},
      {"missingKinds", list_of(missing_kinds(report), [](const MissingKind& each) { return each.kind; })}};
  add_what_if_keys(document, report);
  if (!report.usage_failure.empty()) document["usageFailure"] = report.usage_failure;
  return document;
}

Document describe(const ContainerRequests& requests) {
  Document amounts = Document::object();
  if (requests.cpu) amounts["cpu"] = to_quantity(*requests.cpu);
  if (requests.memory) amounts["memory"] = to_quantity(*requests.memory);
  return amounts;
}

Document describe(const std::vector<ContainerRequests>& containers) {
  Document by_name = Document::object();
  for (const ContainerRequests& each : containers) by_name[each.container] = describe(each);
  return by_name;
}

Document describe(const Snapshot& snapshot, const Action& action) {
  // An ordered object copies its members whenever it grows, and a large plan has many actions.
  constexpr std::size_t kMostKeys = 6;
  Document::object_t entry;
  entry.reserve(kMostKeys);
  entry.emplace_back("wave", static_cast<std::uint32_t>(action.wave));
  entry.emplace_back("kind", name_of(action.kind));
  entry.emplace_back("pod", snapshot.pods[action.pod].key());
  if (action.kind == ActionKind::move) entry.emplace_back("from", snapshot.nodes[action.from].name);
  if (action.kind == ActionKind::resize) {
    entry.emplace_back("containers", describe(action.containers));
  } else {
    entry.emplace_back("to", snapshot.nodes[action.to].name);
  }
  entry.emplace_back("reason", action.reason);
  return entry;
}

Document describe_findings(const Report& report) {
  const Snapshot& snapshot = report.snapshot;
  const Plan& plan = report.assessment.plan;
  Document document = start_document(report);
  document["summary"] = {{"nodesBefore", plan.nodes_before},
                         {"nodesAfter", plan.nodes_after},
                         {"freedNodes", report.names_of(plan.freed_nodes)}};
  document["footprint"] = describe_footprints(report);
  document["usage"] = describe_usage(report);
  if (const auto& traffic = report.assessment.traffic)
    document["traffic"] = describe_traffic(snapshot, *traffic);
  add_load_keys(document, report);
  add_survival_key(document, report);
  document["blockers"] = list_of(report.assessment.blockers, [](const Blocker& blocker) {
    return Document{{"cause", blocker.cause},
                    {"remedy", blocker.remedy},
                    {"nodes", blocker.nodes},
                    {"nodesAlone", blocker.nodes_alone}};
  });
  document["blocked"] = list_of(plan.blocked, [&](const BlockedNode& each) {
    return Document{{"node", snapshot.nodes[each.node].name}, {"reason", each.reason}};
  });
  return document;
}

std::string plan_document(const Report& report, Syntax syntax) {
  const Snapshot& snapshot = report.snapshot;
  const Plan& plan = report.assessment.plan;
  // The actions go in last, since each new key would copy them.
  Document document = describe_findings(report);
  document["unplaced"] = list_of(plan.unplaced, [&](const UnplacedPod& each) {
    return Document{{"pod", snapshot.pods[each.pod].key()}, {"reason", each.reason}};
  });
  document["notResized"] = describe_left_alone(report);
  document["actions"] =
      list_of(plan.actions, [&](const Action& action) { return describe(snapshot, action); });
  return to_text(document, syntax);
}

}  // namespace plimsoll
