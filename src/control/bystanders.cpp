#include "control/bystanders.h"

#include <algorithm>

#include "planner/batch.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

// Not a name that Kubernetes allows.
constexpr const char* kStandInSpace = "(others)";

// A pod without usage counts at its request.
void add_outlook(std::vector<float>& sum, std::size_t steps, const std::vector<float>* own, float request) {
  sum.resize(steps);
  for (std::size_t step = 0; step < steps; ++step) sum[step] += own == nullptr ? request : (*own)[step];
}

}  // namespace

Bystanders::Bystanders(const std::vector<const Pod*>& batch, const Survey* usage, const PlanOptions& options,
                       const std::set<std::string>& peers)
    : usage_(usage),
      counts_missing_requests_(counts_missing_requests(options)),
      counts_pods_(counts_pods(options)),
      relations_(batch, peers) {
  if (usage == nullptr) return;
  const auto& profiles = usage->demand.workloads;
  const auto any = std::ranges::find_if(profiles, [](const Profile& one) { return !one.cpu.levels.empty(); });
  if (any == profiles.end()) return;
  recent_steps_ = any->cpu.recent.size();
  steps_ahead_ = any->cpu.ahead.size();
}

bool Bystanders::absorb(const Pod& pod, const std::string& node) {
  if (counts_pods_ || relations_.too_varied() ||
      (relations_.uses_volumes() && !(pod.claims.empty() && pod.spec->inline_disks.empty())))
    return false;
  const auto shape = [](const Pod& own) {
    return std::tie(own.spec, own.labels, own.resize_infeasible, own.controller, own.space);
  };
  if (last_.pod == nullptr || shape(pod) != shape(*last_.pod)) {
    last_ = {&pod, relations_.matters(pod), effective_request(*pod.spec, pod.resize_infeasible)};
    last_.matters |= counts_missing_requests_ && !requests_cpu_and_memory(*pod.spec);
    if (usage_ != nullptr) last_.workload = workload_in(*usage_, pod);
  }
  // Usage is found by controller, but these pods are workloads of their own.
  const bool lone = pod.controller.kind.empty() || pod.controller.kind == "Node";
  if (last_.matters || (usage_ != nullptr && lone)) return false;

  Total& total = totals_[node];
  add_to(total.requests, last_.request);
  ++total.pods;
  total.has_tenant |= !pod.belongs_to_node();
  if (usage_ != nullptr) charge(pod, total);
  return true;
}

void Bystanders::charge(const Pod& pod, Total& total) const {
  const Demand& demand = usage_->demand;
  if (!total.load)
    total.load = {{Metric::cpu, demand.moments.cpu, 0}, {Metric::memory, demand.moments.memory, 0}};
  const Profile* profile =
      last_.workload == kNone<WorkloadId> ? nullptr : demand.of(skewed_id(*usage_, pod), last_.workload);
  const PerMetric<std::int64_t> request{last_.request.cpu.value, last_.request.memory.value};
  for (const Metric metric : kMetrics) {
    (*total.load)[metric].apply(
        profile == nullptr ? Charge{.flat = request[metric]} : Charge{&(*profile)[metric], last_.workload},
        {});
    const Series* own = profile == nullptr ? nullptr : &(*profile)[metric];
    const float flat = static_cast<float>(request[metric]) / static_cast<float>(kLevelUnit[metric]);
    add_outlook(total.recent[metric], recent_steps_, own == nullptr ? nullptr : &own->recent, flat);
    add_outlook(total.ahead[metric], steps_ahead_, own == nullptr ? nullptr : &own->ahead, flat);
  }
}

std::vector<Pod> Bystanders::stand_ins(IdVector<NodeId, Node>& nodes) const {
  const auto no_labels = std::make_shared<const Labels>();
  std::vector<Pod> pods;
  for (Node& node : nodes) {
    const auto found = totals_.find(node.name);
    if (found == totals_.end()) continue;
    const Total& total = found->second;
    node.allocatable.others["pods"] -= total.pods - 1;
    pods.push_back(
        {.space = kStandInSpace,
         .name = node.name,
         .labels = no_labels,
         .spec = std::make_shared<const PodSpec>(PodSpec{.containers = {{.requests = total.requests}}}),
         .node_name = node.name,
         .mirror = !total.has_tenant});
  }
  return pods;
}

void Bystanders::add_demand(const Snapshot& snapshot, Demand& demand) const {
  for (auto pod = snapshot.pods.rbegin(); pod != snapshot.pods.rend() && pod->space == kStandInSpace; ++pod) {
    const Total& total = totals_.at(pod->node_name);
    for (const Metric metric : kMetrics) {
      Series& series = demand.workloads[pod->workload][metric] = (*total.load)[metric].as_series();
      series.recent = total.recent[metric];
      series.ahead = total.ahead[metric];
    }
  }
}

}  // namespace plimsoll
