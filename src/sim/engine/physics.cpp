#include "sim/engine/physics.h"

#include <algorithm>

namespace plimsoll {
namespace {

// Less work than this is rounding.
constexpr double kNoWork = 1e-6;

}  // namespace

void Physics::advance_jobs(MachineId machine) {
  const double elapsed = in_seconds(stage_.now - std::exchange(clocks_[machine].since, stage_.now));
  for (const ReplicaId id : stage_.hosts[machine].replicas) {
    Replica& replica = stage_.replicas[id];
    if (replica.latency > 0) latency_.add(id, replica, elapsed);
    replica.latency = 0;
    if (replica.pace == 0) continue;
    replica.work_done += std::exchange(replica.pace, 0) * elapsed;
    if (replica.phase == Phase::running &&
        replica.work_done + kNoWork >= in_seconds(stage_.script.apps[replica.app].work))
      kubelets_.complete(id);
  }
}

// A pod that is starting burns its CPU already, and takes its memory once it runs.
void Physics::take_demand(Replica& replica) const {
  const Script& script = stage_.script;
  const std::size_t position =
      stage_.is_job(replica.app)
          ? script.past_steps +
                static_cast<std::size_t>((replica.work_done + kNoWork) / in_seconds(script.step))
          : stage_.step();
  for (const Metric metric : kMetrics) {
    const std::vector<float>& samples = script.apps[replica.app].usage[metric];
    const auto latest = std::find_if(
        std::make_reverse_iterator(samples.begin() +
                                   static_cast<std::ptrdiff_t>(std::min(position + 1, samples.size()))),
        samples.rend(), is_known);
    replica.demand[metric] = latest == samples.rend() ? replica.request[metric] : *latest;
  }
  if (replica.phase == Phase::starting) replica.demand.memory = 0;
  if (replica.phase > Phase::running) replica.demand = {};
}

// The kubelet evicts first the pods that use more than they request, lowest priority first.
void Physics::enforce_memory(const Host& host) {
  double used = host.demand.memory;
  for (const ReplicaId id : host.replicas) {
    Replica& replica = stage_.replicas[id];
    if (replica.limit.memory <= 0 || replica.demand.memory <= replica.limit.memory) continue;
    used -= std::exchange(replica.demand.memory, 0);
    kubelets_.kill_over_limit(id);
  }
  while (host.short_of(Metric::memory) && used > host.capacity.memory) {
    const ReplicaId victim = std::ranges::max(host.replicas, {}, [&](ReplicaId id) {
      const Replica& replica = stage_.replicas[id];
      const double over = replica.demand.memory - replica.request.memory;
      const bool uses_any = replica.demand.memory > 0;
      return std::tuple(uses_any, over > 0, uses_any ? -pod_of(stage_.object_of(id)).spec->priority : 0,
                        over);
    });
    if (stage_.replicas[victim].demand.memory <= 0) return;
    used -= std::exchange(stage_.replicas[victim].demand, {}).memory;
    kubelets_.evict_for_memory(victim);
  }
}

void Physics::share(MachineId machine, Rates& rates) {
  const Host& host = stage_.hosts[machine];
  const Machine& kind = stage_.script.machines[machine];
  double gpus_wanted = 0;
  claims_.clear();
  for (const ReplicaId id : host.replicas) {
    const Replica& replica = stage_.replicas[id];
    claims_.push_back({replica.allowed_cpu(), replica.request.cpu});
    if (replica.phase == Phase::running) gpus_wanted += stage_.script.apps[replica.app].gpus;
  }
  share_cpu(claims_, host.capacity.cpu);
  for (const CpuClaim& claim : claims_) rates.cores_busy += claim.granted;
  const double queueing = queueing_factor(rates.cores_busy, host.capacity.cpu);
  const double guarantee = cores_per_weight(claims_, host.capacity.cpu);

  double first_finish = std::numeric_limits<double>::infinity();
  for (std::size_t position = 0; position < claims_.size(); ++position) {
    Replica& replica = stage_.replicas[host.replicas[position]];
    replica.cpu_share = replica.demand.cpu > 0 ? claims_[position].granted / replica.demand.cpu : 1;
    if (replica.phase != Phase::running || replica.belongs_to_machine) continue;
    ++rates.pods;
    if (stage_.is_job(replica.app)) {
      const double gpu_share =
          stage_.script.apps[replica.app].gpus > 0 && gpus_wanted > kind.gpus ? kind.gpus / gpus_wanted : 1;
      replica.pace = std::min(replica.cpu_share, gpu_share) * kind.node.speed;
      const double left = in_seconds(stage_.script.apps[replica.app].work) - replica.work_done;
      first_finish = std::min(first_finish, left / replica.pace);
    } else if (replica.cpu_share > 0) {
      ++rates.services;
      rates.latency_factors += queueing / replica.cpu_share;
      replica.latency = stage_.script.apps[replica.app].unloaded_latency *
                        shielded_queueing(claims_[position], guarantee, queueing) / replica.cpu_share;
    }
  }
  // The next step refreshes every machine anyway.
  if (first_finish >= in_seconds(stage_.script.step)) return;
  const Duration due =
      stage_.now +
      std::max(std::chrono::ceil<Duration>(std::chrono::duration<double>(first_finish - kNoWork)),
               Duration{1});
  if (std::exchange(clocks_[machine].next_finish, due) != due)
    stage_.agenda.at(due, [this, machine] { stage_.changed_hosts.add(machine); });
}

std::vector<Measure> Physics::close() {
  for (const MachineId machine : clocks_.ids()) {
    for (const ReplicaId id : stage_.hosts[machine].replicas) {
      const Replica& replica = stage_.replicas[id];
      if (replica.latency > 0) latency_.add(id, replica, in_seconds(stage_.now - clocks_[machine].since));
    }
  }
  return latency_.measures();
}

void Physics::refresh(MachineId machine) {
  Host& host = stage_.hosts[machine];
  const Machine& kind = stage_.script.machines[machine];
  advance_jobs(machine);
  host.requested = host.demand = {};
  Rates rates;
  if (host.condition == Condition::asleep) rates.watts = kind.power.asleep;
  if (host.condition == Condition::waking || host.condition == Condition::awake)
    rates = {.nodes = 1, .hourly_price = kind.hourly_price, .watts = kind.power.at(0)};
  if (host.condition != Condition::awake) return ledger_.set(machine, rates);

  for (const ReplicaId id : host.replicas) {
    Replica& replica = stage_.replicas[id];
    take_demand(replica);
    host.demand.cpu += replica.allowed_cpu();
    host.demand.memory += replica.demand.memory;
    for (const Metric metric : kMetrics) host.requested[metric] += replica.request[metric];
  }
  for (const ReplicaId id : host.replicas) stage_.replicas[id].met_overload |= host.overloaded();
  enforce_memory(host);
  share(machine, rates);
  rates.nodes_awake = 1;
  rates.nodes_overloaded = host.short_of(Metric::cpu) ? 1 : 0;
  rates.cores = host.capacity.cpu;
  rates.watts = kind.power.at(rates.cores > 0 ? rates.cores_busy / rates.cores : 0);
  ledger_.set(machine, rates);
}

}  // namespace plimsoll
