#include <nlohmann/json.hpp>
#include <unordered_map>

#include "model/node_charts.h"
#include "model/ordering.h"
#include "report/html/frame.h"
#include "report/html/html_report.h"
#include "report/plan_document.h"
#include "report/plan_table.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

// These keep the page of 5,000 nodes small enough to send.
constexpr std::size_t kMostListedSteps = 30'000;
constexpr std::size_t kMostListedResizes = 15'000;
constexpr std::size_t kMostListedOthers = 5'000;
constexpr std::size_t kMostReasonsOfANode = 3;

// Many rows share a reason, so each is sent once and rows hold its position.
class Phrases {
 public:
  std::size_t position_of(const std::string& text) {
    const auto [entry, is_new] = positions_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return entry->second;
  }
  [[nodiscard]] const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::unordered_map<std::string, std::size_t> positions_;
  std::vector<std::string> texts_;
};

// The first rows of a list, and how many it has.
class Listing {
 public:
  explicit Listing(std::size_t most) : most_(most) {}

  template <class MakeRow>
  void add(const MakeRow& make_row) {
    if (++total_ <= most_) rows_.push_back(make_row());
  }
  [[nodiscard]] Document take() { return {{"total", total_}, {"rows", std::move(rows_)}}; }

 private:
  std::size_t most_;
  std::size_t total_ = 0;
  Document rows_ = Document::array();
};

Document thousandths(double share) {
  return std::isnan(share) ? Document() : Document(std::llround(1000 * share));
}

Document describe_curve(const DayCurve& curve) {
  Document hours = Document::array();
  for (const float share : curve) hours.push_back(thousandths(share));
  return hours;
}

template <class Unit>
Document describe_gauge(const NodeChart& chart, Amount<Unit> allocatable, Amount<Unit> requested,
                        bool has_day) {
  const double share = allocatable.value > 0
                           ? static_cast<double>(requested.value) / static_cast<double>(allocatable.value)
                           : 0;
  Document gauge =
      Document::array({allocatable.value, thousandths(chart.requested_before), thousandths(share)});
  if (!has_day) return gauge;
  gauge.push_back(thousandths(chart.load_line));
  gauge.push_back(describe_curve(chart.forecast));
  gauge.push_back(describe_curve(chart.past));
  return gauge;
}

// plan_nodes.js names the fields of these rows, and plan.js those of the others.
Document node_rows(const Report& report, Phrases& phrases) {
  const Assessment& assessment = report.assessment;
  IdVector<NodeId, char> is_freed(assessment.nodes.size());
  for (const NodeId node : assessment.plan.freed_nodes) is_freed[node] = 1;
  Document rows = Document::array();
  for (const NodeId id : assessment.nodes.ids()) {
    const Node& node = report.snapshot.nodes[id];
    const NodeOutlook& outlook = assessment.nodes[id];
    const PerMetric<NodeChart>& charts = assessment.charts->nodes[id];
    const bool has_day = report.has_usage() && is_freed[id] == 0;
    Document reasons = Document::array();
    for (const std::string& reason : abridged(outlook.kept_because, kMostReasonsOfANode))
      reasons.push_back(phrases.position_of(reason));
    rows.push_back(Document::array(
        {node.name, node.zone(report.options.network.zone_key), node.instance_type(), is_freed[id] != 0,
         outlook.pods_before, outlook.pods_after, std::move(reasons),
         describe_gauge(charts.cpu, node.allocatable.cpu, outlook.cpu_requested, has_day),
         describe_gauge(charts.memory, node.allocatable.memory, outlook.memory_requested, has_day)}));
  }
  return rows;
}

// For each wave, its resizes, placements and moves.
Document wave_counts(const Plan& plan) {
  std::vector<std::array<std::size_t, 3>> waves(plan.actions.empty() ? 0 : plan.actions.back().wave);
  for (const Action& action : plan.actions)
    ++waves.at(action.wave - 1).at(static_cast<std::size_t>(action.kind));
  return waves;
}

Document step_rows(const Report& report, Phrases& phrases) {
  Listing steps(kMostListedSteps);
  for (const Action& action : report.assessment.plan.actions) {
    if (action.kind == ActionKind::resize) continue;
    steps.add([&] {
      return Document::array({action.wave, report.snapshot.pods[action.pod].key(),
                              action.kind == ActionKind::move ? Document(index(action.from)) : Document(),
                              index(action.to), phrases.position_of(action.reason)});
    });
  }
  return steps.take();
}

// One resource of one container, over a workload's replicas.
struct RequestChange {
  std::int64_t now = 0;  // the largest
  std::int64_t total_now = 0;
  std::int64_t replicas = 0;
  std::optional<std::int64_t> planned;
  std::optional<std::int64_t> patched;

  void count(std::int64_t request) {
    now = std::max(now, request);
    total_now += request;
    ++replicas;
  }
  [[nodiscard]] std::int64_t total_change() const { return planned ? *planned * replicas - total_now : 0; }
  [[nodiscard]] Document row() const {
    return Document::array({now, planned.value_or(now), total_change(), patched.value_or(now)});
  }
};

struct ContainerChange {
  WorkloadId workload{};
  std::string_view name;
  PerMetric<RequestChange> requests;
};

void take_requests(const std::vector<ContainerRequests>& requests,
                   std::optional<std::int64_t> RequestChange::* field,
                   std::map<std::string_view, PerMetric<RequestChange>>& changes) {
  for (const ContainerRequests& each : requests) {
    if (each.cpu) changes[each.container].cpu.*field = each.cpu->value;
    if (each.memory) changes[each.container].memory.*field = each.memory->value;
  }
}

std::vector<ContainerChange> container_changes(const Report& report) {
  std::vector<ContainerChange> all;
  for (const WorkloadSizing& sizing : report.assessment.sizing) {
    std::map<std::string_view, PerMetric<RequestChange>> changes;
    take_requests(sizing.pooled, &RequestChange::planned, changes);
    take_requests(sizing.safe, &RequestChange::patched, changes);
    for (const PodId pod : report.snapshot.workloads[sizing.workload].pods) {
      for (const Container& container : report.snapshot.pods[pod].spec->containers) {
        const auto change = changes.find(container.name);
        if (change == changes.end() || report.snapshot.pods[pod].terminating) continue;
        change->second.cpu.count(container.requests.cpu.value);
        change->second.memory.count(container.requests.memory.value);
      }
    }
    for (const auto& [name, requests] : changes) all.push_back({sizing.workload, name, requests});
  }
  return all;
}

Document resize_rows(const Report& report) {
  std::vector<ContainerChange> changes = container_changes(report);
  stable_sort_by(changes, std::greater(),
                 [](const ContainerChange& change) { return std::abs(change.requests.cpu.total_change()); });
  Listing resizes(kMostListedResizes);
  for (const ContainerChange& change : changes) {
    resizes.add([&] {
      const auto& [cpu, memory] = change.requests;
      return Document::array({report.snapshot.workloads[change.workload].key(), change.name, cpu.replicas,
                              cpu.row(), memory.row()});
    });
  }
  return resizes.take();
}

Document left_alone_rows(const Report& report, Phrases& phrases) {
  Listing rows(kMostListedOthers);
  for (const WorkloadSizing& sizing : report.assessment.sizing) {
    if (sizing.left_alone.empty()) continue;
    rows.add([&] {
      return Document::array(
          {report.snapshot.workloads[sizing.workload].key(), phrases.position_of(sizing.left_alone)});
    });
  }
  return rows.take();
}

Document unplaced_rows(const Report& report, Phrases& phrases) {
  Listing rows(kMostListedOthers);
  for (const UnplacedPod& each : report.assessment.plan.unplaced) {
    rows.add([&] {
      return Document::array({report.snapshot.pods[each.pod].key(), phrases.position_of(each.reason)});
    });
  }
  return rows.take();
}

}  // namespace

std::string plan_html(const Report& report) {
  Phrases phrases;
  // An ordered object copies its members whenever it grows.
  constexpr std::size_t kMostKeys = 16;
  Document data = Document::object();
  data.get_ref<Document::object_t&>().reserve(kMostKeys);
  Document& findings = data["findings"] = describe_findings(report);
  if (findings.contains("traffic")) findings["traffic"].erase("unknownFlows");
  data["policy"] = report.options.policy;
  data["time"] = report.snapshot.now.time_since_epoch().count();
  data["hoursInAMonth"] = kHoursInAMonth;
  data["heedsLines"] = report.assessment.usage.heeded;
  data["nodes"] = node_rows(report, phrases);
  data["waves"] = wave_counts(report.assessment.plan);
  data["steps"] = step_rows(report, phrases);
  data["resizes"] = resize_rows(report);
  data["leftAlone"] = left_alone_rows(report, phrases);
  data["unplaced"] = unplaced_rows(report, phrases);
  data["phrases"] = phrases.texts();
  return framed("plan", plan_page(report), std::move(data));
}

}  // namespace plimsoll
