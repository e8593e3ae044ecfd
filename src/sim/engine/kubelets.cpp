#include "sim/engine/kubelets.h"

#include <algorithm>

#include "rules/requests.h"

namespace plimsoll {
namespace {

// CrashLoopBackOff.
constexpr Duration kFirstCrashBackoff = std::chrono::seconds(10);
constexpr Duration kLongestCrashBackoff = std::chrono::minutes(5);

// A pod has a limit only if each of its running containers has one.
PerMetric<double> limit_of(const PodSpec& spec) {
  PerMetric<double> limit = in_samples(spec.pod_limits);
  for (const Metric metric : kMetrics) {
    if (limit[metric] > 0) continue;
    for (const Container& container : spec.containers) {
      if (container.role == ContainerRole::init) continue;
      const double own = in_samples(container.limits)[metric];
      limit[metric] = own > 0 ? limit[metric] + own : 0;
      if (own <= 0) break;
    }
  }
  return limit;
}

}  // namespace

Kubelets::Life& Kubelets::life(ReplicaId id) {
  lives_.resize(stage_.replicas.size());
  return lives_[id];
}

void Kubelets::later(ReplicaId id, Duration delay, std::function<void()> what) {
  stage_.after(delay, [this, id, generation = life(id).generation, what = std::move(what)] {
    const Replica& replica = stage_.replicas[id];
    if (lives_[id].generation == generation && stage_.hosts[replica.machine].condition == Condition::awake &&
        stage_.api.objects().find(replica.key) != nullptr)
      what();
  });
}

void Kubelets::observe(const Object& event) {
  const auto known = stage_.replicas_by_key.find(event.key);
  if (known == stage_.replicas_by_key.end()) return;
  const ReplicaId id = known->second;
  Replica& replica = stage_.replicas[id];
  stage_.changed_apps.add(replica.app);
  if (std::holds_alternative<Inert>(event.value)) return leave(id);

  const Pod& pod = pod_of(event);
  if (replica.phase == Phase::waiting && !pod.pending()) arrive(id, pod);
  if (life(id).spec != pod.spec) follow_size(id, pod);
  if (replica.machine == kNoMachine) return;
  if (pod.terminating && replica.phase < Phase::terminating) {
    replica.phase = Phase::terminating;
    freeze(id);
    later(id, stage_.script.delays.termination, [this, id] { stage_.api.remove(stage_.replicas[id].key); });
  }
  stage_.changed_hosts.add(replica.machine);
}

void Kubelets::arrive(ReplicaId id, const Pod& pod) {
  Replica& replica = stage_.replicas[id];
  const auto machine = stage_.machines_by_name.find(pod.node_name);
  // The garbage collector deletes a pod whose node is gone.
  if (machine == stage_.machines_by_name.end() ||
      stage_.api.objects().find(key_of("Node", pod.node_name)) == nullptr)
    return stage_.api.remove(replica.key);

  replica.machine = machine->second;
  replica.bound = stage_.now;
  replica.phase = pod.ready ? Phase::running : Phase::starting;
  stage_.hosts[replica.machine].replicas.push_back(id);
  if (pod.ready) return;

  double copying = 0;
  if (std::vector<double>& moved = stage_.apps[replica.app].to_migrate; !moved.empty()) {
    const double rate = stage_.script.delays.migration_bytes_per_second;
    copying = rate > 0 ? moved.back() / rate : 0;
    moved.pop_back();
  }
  restart(id, std::chrono::ceil<Duration>(std::chrono::duration<double>(copying)));
}

void Kubelets::follow_size(ReplicaId id, const Pod& pod) {
  Replica& replica = stage_.replicas[id];
  life(id).spec = pod.spec;
  replica.request = in_samples(effective_request(*pod.spec, pod.resize_infeasible));
  replica.limit = limit_of(*pod.spec);
  const auto is_resizing = [](const Container& container) {
    return container.allocated && *container.allocated != container.requests;
  };
  if (replica.machine == kNoMachine || std::ranges::none_of(pod.spec->containers, is_resizing)) return;
  stage_.after(stage_.script.delays.resize, [this, id] {
    if (stage_.replicas[id].ended || stage_.api.objects().find(stage_.replicas[id].key) == nullptr) return;
    stage_.api.edit(stage_.replicas[id].key, [](Object& object) {
      edit_spec(pod_in(object), [](PodSpec& spec) {
        for (Container& container : spec.containers) container.allocated.reset();
      });
    });
  });
}

void Kubelets::restart(ReplicaId id, Duration delay) {
  Replica& replica = stage_.replicas[id];
  replica.phase = Phase::starting;
  freeze(id);
  const Seconds start_up = stage_.script.apps[replica.app].start_up.value_or(stage_.script.delays.start_up);
  // Or a pod that is killed as soon as it runs would keep time from passing.
  const Duration least = stage_.apps[replica.app].kills > 0 ? stage_.script.delays.tick : Duration{0};
  later(id, std::max(delay + start_up, least), [this, id] {
    stage_.replicas[id].phase = Phase::running;
    stage_.api.edit(stage_.replicas[id].key, [&](Object& object) {
      pod_in(object).ready = true;
      pod_in(object).started = std::chrono::floor<Seconds>(stage_.instant());
    });
  });
}

void Kubelets::leave(ReplicaId id) {
  Replica& replica = stage_.replicas[id];
  freeze(id);
  lives_[id].spec.reset();
  if (replica.phase != Phase::completed) replica.phase = Phase::removed;
  replica.ended = stage_.now;
  stage_.replicas_by_key.erase(replica.key);
  std::erase(stage_.apps[replica.app].live, id);
  if (replica.machine == kNoMachine) return;
  std::erase(stage_.hosts[replica.machine].replicas, id);
  stage_.changed_hosts.add(replica.machine);
}

void Kubelets::count_kill(ReplicaId id) {
  Replica& replica = stage_.replicas[id];
  ++replica.kills;
  ++stage_.apps[replica.app].kills;
  ++stage_.tally.oom_kills;
  stage_.apps[replica.app].last_loss = stage_.now;
}

void Kubelets::kill_over_limit(ReplicaId id) {
  const Replica& replica = stage_.replicas[id];
  if (stage_.is_job(replica.app)) return evict_for_memory(id);
  const Duration backoff = kFirstCrashBackoff * (1 << std::min<std::size_t>(replica.kills, 5));
  count_kill(id);
  restart(id, std::min(backoff, kLongestCrashBackoff));
  stage_.api.edit(replica.key, [](Object& object) {
    pod_in(object).ready = false;
    pod_in(object).oom_killed = true;
  });
}

void Kubelets::evict_for_memory(ReplicaId id) {
  count_kill(id);
  stage_.replicas[id].phase = Phase::removed;
  stage_.api.remove(stage_.replicas[id].key);
}

void Kubelets::complete(ReplicaId id) {
  Replica& replica = stage_.replicas[id];
  replica.phase = Phase::completed;
  ++stage_.apps[replica.app].completed;
  stage_.api.remove(replica.key);
}

}  // namespace plimsoll
