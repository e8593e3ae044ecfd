#include <algorithm>

#include "control/network_labels.h"
#include "control/peers.h"
#include "control/store.h"
#include "control/survey_result.h"
#include "model/flows.h"
#include "model/survival_findings.h"
#include "planner/planner.h"

namespace plimsoll {
namespace {

std::string workload_key(const Workload& workload) {
  return key_of(workload.kind, workload.space, workload.name);
}

std::string controller_key(const Pod& pod) {
  return key_of(pod.controller.kind, pod.space, pod.controller.name);
}

// Pins each pod of another scheduler that the plan moves off a node that it does not free. False when there
// is none.
bool pin_stray_guests(Snapshot& snapshot, const SurveyRequest& request, const Plan& plan) {
  bool any = false;
  for (const Action& action : plan.actions) {
    Pod& pod = snapshot.pods[action.pod];
    if (action.kind != ActionKind::move || !request.guests.contains(action.pod) ||
        std::ranges::binary_search(plan.freed_nodes, action.from))
      continue;
    pod.pinned_because = "has another scheduler, and its node cannot be emptied";
    any = true;
  }
  return any;
}

// The latest whole step may have ended a step ago, and its samples arrive late.
Duration lifetime_of(const History& history) { return std::max<Duration>(kUsageLifetime, 2 * history.step); }

// A workload whose own samples have stopped is not resized on what it used before.
void hold_stale_workloads(Snapshot& snapshot, const History& history) {
  for (const WorkloadId id : history.workloads.ids()) {
    const std::vector<float>& samples = history.workloads[id].usage.cpu;
    const auto unknown_steps = std::find_if(samples.rbegin(), samples.rend(), is_known) - samples.rbegin();
    if (history.step * unknown_steps <= lifetime_of(history)) continue;
    for (const PodId pod : snapshot.workloads[id].pods)
      snapshot.pods[pod].unresizable_because = "has no recent usage";
  }
}

void plan_steps(const SurveyRequest& request, const History& history, std::span<const NamedFlow> traffic,
                const Forecast& forecast, Survey& survey) {
  constexpr int kMostAttempts = 3;
  Snapshot snapshot = *request.snapshot;
  hold_stale_workloads(snapshot, history);
  link_traffic(snapshot, traffic, request.options.network.routing);
  PlanOptions options = request.options;
  options.resize &= !forecast.only_for_relief;
  Assessment assessment;
  Plan& plan = assessment.plan;
  for (int attempt = 1;; ++attempt) {
    assessment = make_plan(snapshot, history, forecast, options,
                           {.recurs = true, .only_relieves = forecast.only_for_relief});
    if (!pin_stray_guests(snapshot, request, plan)) break;
    if (attempt < kMostAttempts) continue;
    for (const PodId guest : request.guests) snapshot.pods[guest].pinned_because = "has another scheduler";
  }

  survey.planned = true;
  constexpr std::size_t kMostBlockers = 10;
  for (const Blocker& blocker : assessment.blockers | std::views::take(kMostBlockers))
    survey.blockers.push_back(blocker.cause);
  if (const auto& survival = assessment.survival) {
    if (!survival->kept.empty()) survey.blockers.emplace_back("--survive needs their room");
    if (const auto& worst = survival->worst)
      survey.blockers.push_back("the loss of " + worst->name +
                                " would leave pods with no place, as things stand");
  }
  for (Action& action : plan.actions) {
    // Pending pods are their scheduler's to place.
    if (action.kind == ActionKind::place) continue;
    const Pod& pod = snapshot.pods[action.pod];
    Step& step = survey.steps.emplace_back(Step{.wave = action.wave,
                                                .pod = key_of("Pod", pod.space, pod.name),
                                                .uid = request.pod_uids[index(action.pod)],
                                                .requests = std::move(action.containers),
                                                .reason = std::move(action.reason)});
    if (action.kind != ActionKind::move) continue;
    step.from = snapshot.nodes[action.from].name;
    step.to = snapshot.nodes[action.to].name;
    if (std::ranges::binary_search(plan.freed_nodes, action.from)) survey.nodes_to_free.insert(step.from);
  }
}

}  // namespace

std::shared_ptr<const Survey> run_survey(const SurveyRequest& request, const History& history,
                                         LatencyPeriod latency_period) {
  auto survey =
      std::make_shared<Survey>(Survey{.asked_at = request.asked_at, .latency_period = latency_period});
  for (const auto& [pod, seconds] : history.latencies) {
    if (std::isfinite(seconds) && seconds > 0) survey->latencies[request.pod_uids[index(pod)]] = seconds;
  }
  const Snapshot& snapshot = *request.snapshot;
  const bool fresh =
      !history.empty() &&
      history.start + history.step * static_cast<std::int64_t>(history.steps) + lifetime_of(history) >=
          request.asked_at;
  const History none;
  const History& usable = fresh ? history : none;
  try {
    Forecast forecast = renew_forecast(snapshot, usable, request.options, request.lessons);
    if (request.wants_plan && (fresh || !request.needs_usage))
      plan_steps(request, usable, history.traffic, forecast, *survey);
    survey->demand = std::move(forecast.demand);
    survey->lessons = std::move(forecast.lessons);
  } catch (const std::exception& error) {
    return std::make_shared<Survey>(Survey{.asked_at = request.asked_at, .failure = error.what()});
  }
  if (Conversations traffic(history.traffic, snapshot); !traffic.empty())
    survey->traffic = std::make_shared<const Conversations>(std::move(traffic));
  survey->traffic_warnings = dependency_faults(snapshot);
  if (std::string note = unknown_workloads_note(snapshot, history.traffic); !note.empty())
    survey->traffic_warnings.insert(std::move(note));
  if (const auto label = unknown_network_label(snapshot, request.options.network))
    survey->traffic_warnings.insert(label->flag + ": " + label->problem);
  std::ranges::copy_if(request.options.power, std::back_inserter(survey->measured_power),
                       &PowerRow::measured);
  for (const WorkloadId id : survey->demand.workloads.ids())
    survey->workloads[workload_key(snapshot.workloads[id])] = id;
  if (!survey->demand.empty()) {
    for (const Pod& pod : snapshot.pods) survey->controllers.emplace(controller_key(pod), pod.workload);
  }
  for (const auto& [pod, profile] : survey->demand.skewed)
    survey->skewed_pods[snapshot.pods[pod].key()] = pod;
  return survey;
}

WorkloadId workload_in(const Survey& survey, const Pod& pod) {
  const auto known = survey.controllers.find(controller_key(pod));
  return known == survey.controllers.end() ? kNone<WorkloadId> : known->second;
}

PodId skewed_id(const Survey& survey, const Pod& pod) {
  if (survey.skewed_pods.empty()) return kNoPod;
  const auto known = survey.skewed_pods.find(pod.key());
  return known == survey.skewed_pods.end() ? kNoPod : known->second;
}

Demand demand_for(const Survey& survey, const Snapshot& snapshot) {
  Demand demand{.moments = survey.demand.moments,
                .step = survey.demand.step,
                .headroom = survey.demand.headroom,
                .learned = survey.demand.learned,
                .steps = survey.demand.steps};
  for (const Workload& workload : snapshot.workloads) {
    // A batch's snapshot lacks most owners, so its workloads may have other names than their controllers
    // give.
    const auto named = survey.workloads.find(workload_key(workload));
    WorkloadId known = named == survey.workloads.end() ? kNone<WorkloadId> : named->second;
    if (known == kNone<WorkloadId> && workload.kind != "Pod" && !workload.pods.empty())
      known = workload_in(survey, snapshot.pods[workload.pods.front()]);
    demand.workloads.push_back(known == kNone<WorkloadId> ? Profile{} : survey.demand.workloads[known]);
    if (demand.learned)
      demand.recent_replicas.push_back(known == kNone<WorkloadId> ? std::vector<float>()
                                                                  : survey.demand.recent_replicas[known]);
  }
  for (const PodId pod : snapshot.pods.ids()) {
    const PodId known = skewed_id(survey, snapshot.pods[pod]);
    if (known != kNoPod) demand.skewed[pod] = survey.demand.skewed.at(known);
  }
  return demand;
}

}  // namespace plimsoll
