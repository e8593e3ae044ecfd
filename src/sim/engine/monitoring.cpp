#include "sim/engine/monitoring.h"

#include <algorithm>

#include "sim/engine/latency_meter.h"

namespace plimsoll {
namespace {

// As `run` reads by default.
constexpr Seconds kUsualHistory = std::chrono::days(7);

// The last `count` values, after as many of `missing` as it takes.
template <class T>
std::vector<T> last_of(const std::vector<T>& values, std::size_t count, T missing) {
  const std::size_t known = std::min(count, values.size());
  std::vector<T> result;
  result.reserve(count);
  result.resize(count - known, missing);
  result.insert(result.end(), values.end() - static_cast<std::ptrdiff_t>(known), values.end());
  return result;
}

template <class T>
std::vector<T> first_of(const std::vector<T>& values, std::size_t count, T missing) {
  std::vector<T> result(count, missing);
  std::copy_n(values.begin(), std::min(count, values.size()), result.begin());
  return result;
}

}  // namespace

Monitoring::Monitoring(Stage& stage)
    : stage_(stage), records_(stage.apps.size()), steps_(stage.script.past_steps) {
  for (const AppId id : records_.ids()) {
    const App& app = stage.script.apps[id];
    if (latency_target_of(app) > 0) apps_with_targets_.push_back(id);
    if (app.usage.cpu.empty()) continue;
    monitored_.push_back(id);
    for (const Owner& owner : app.owners)
      apps_by_owner_.emplace(key_of(owner.kind, owner.space, owner.name), id);
    const auto usual = static_cast<std::uint32_t>(!app.replicas.empty() ? app.replicas.back()
                                                  : app.owners.empty()  ? app.pods.size()
                                                                        : app.owners.back().replicas);
    records_[id] = {
        .usage = {first_of(app.usage.cpu, steps_, kUnknown), first_of(app.usage.memory, steps_, kUnknown)},
        .replicas = first_of(app.replicas, steps_, app.arrives > Seconds{0} ? 0 : usual)};
  }
}

void Monitoring::scrape_latency() {
  decltype(latencies_) latencies;
  for (const AppId app : apps_with_targets_) {
    for (const ReplicaId id : stage_.apps[app].live) {
      const Replica& replica = stage_.replicas[id];
      if (replica.latency > 0) latencies[replica.key] = replica.latency;
    }
  }
  const LatencyPeriod period{stage_.instant() - stage_.script.step, stage_.instant()};
  stage_.after(stage_.script.delays.metrics, [this, period, latencies = std::move(latencies)] {
    latencies_ = latencies;
    latency_period_ = period;
  });
}

void Monitoring::scrape() {
  if (!apps_with_targets_.empty()) scrape_latency();
  std::vector<Sample> samples;
  for (const AppId app : monitored_) {
    Sample sample{app};
    double cores = 0;
    for (const ReplicaId id : stage_.apps[app].live) {
      const Replica& replica = stage_.replicas[id];
      if (replica.phase != Phase::running || stage_.hosts[replica.machine].condition != Condition::awake)
        continue;
      ++sample.replicas;
      cores += replica.demand.cpu * replica.cpu_share;
      sample.memory = std::max(sample.memory, static_cast<float>(replica.demand.memory));
    }
    if (sample.replicas > 0) {
      sample.cpu = static_cast<float>(cores / sample.replicas);
      samples.push_back(sample);
    } else if (!stage_.is_job(app)) {
      samples.push_back({app, kUnknown, kUnknown});
    }
  }
  stage_.after(stage_.script.delays.metrics, [this, samples = std::move(samples)] {
    ++steps_;
    for (const Sample& sample : samples) {
      WorkloadHistory& record = records_[sample.app];
      record.usage.cpu.push_back(sample.cpu);
      record.usage.memory.push_back(sample.memory);
      record.replicas.push_back(sample.replicas);
    }
  });
}

AppId Monitoring::app_of(const Snapshot& snapshot, const Workload& workload) const {
  const auto owned = apps_by_owner_.find(key_of(workload.kind, workload.space, workload.name));
  if (owned != apps_by_owner_.end()) return owned->second;
  for (const PodId id : workload.pods) {
    const auto replica = stage_.replicas_by_key.find(key_of("Pod", workload.space, snapshot.pods[id].name));
    if (replica != stage_.replicas_by_key.end()) return stage_.replicas[replica->second].app;
  }
  return kNone<AppId>;
}

History Monitoring::history_for(const Snapshot& snapshot) const {
  History history = usage_for(snapshot);
  if (latencies_.empty()) return history;
  for (const PodId id : snapshot.pods.ids()) {
    const auto known = latencies_.find(key_of("Pod", snapshot.pods[id].key()));
    if (known != latencies_.end()) history.latencies.push_back({id, known->second});
  }
  return history;
}

History Monitoring::usage_for(const Snapshot& snapshot) const {
  const Script& script = stage_.script;
  if (!any_usage() || steps_ == 0) return {.traffic = script.flows};
  const std::size_t shown =
      std::min(steps_, std::max(script.past_steps, static_cast<std::size_t>(kUsualHistory / script.step)));
  const auto first = static_cast<std::int64_t>(steps_ - shown) - static_cast<std::int64_t>(script.past_steps);
  History history{.start = script.start + script.step * first, .step = script.step, .steps = shown};
  history.traffic = script.flows;
  history.workloads.resize(snapshot.workloads.size());
  for (const WorkloadId id : snapshot.workloads.ids()) {
    const AppId app = app_of(snapshot, snapshot.workloads[id]);
    if (app == kNone<AppId>) continue;
    const WorkloadHistory& record = records_[app];
    Usage usage{last_of(record.usage.cpu, shown, kUnknown), last_of(record.usage.memory, shown, kUnknown)};
    if (std::ranges::any_of(usage.cpu, is_known))
      history.workloads[id] = {.usage = std::move(usage), .replicas = last_of(record.replicas, shown, 0U)};
  }
  return history;
}

}  // namespace plimsoll
