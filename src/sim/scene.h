// The true state of a simulated cluster, which no policy sees, and the probes that measure it.
#pragma once

#include "control/command.h"
#include "model/measures.h"
#include "sim/script.h"

namespace plimsoll {

enum class ReplicaId : std::uint32_t {};
inline constexpr MachineId kNoMachine = kNone<MachineId>;

// Cores and bytes.
[[nodiscard]] inline PerMetric<double> in_samples(const Resources& amounts) {
  return {in_cores(amounts.cpu), static_cast<double>(amounts.memory.value)};
}

enum class Phase : std::uint8_t { waiting, starting, running, terminating, completed, removed };

// One pod, from its creation to the end of the run.
struct Replica {
  std::string key;  // of its object
  AppId app{};
  MachineId machine = kNoMachine;  // the last that it was on
  Phase phase = Phase::waiting;
  bool belongs_to_machine = false;  // a DaemonSet or static pod
  bool placed_by_script = false;
  PerMetric<double> request{};  // cores and bytes, here and below
  PerMetric<double> limit{};    // zero when it has none
  PerMetric<double> demand{};
  double cpu_share = 1;  // of its demand, that it gets
  double work_done = 0;  // seconds
  double pace = 0;       // seconds of work for each second
  double latency = 0;    // seconds in which a running service answers
  bool met_overload = false;
  std::size_t kills = 0;
  // Since the start of the run; absent until it happens.
  Duration created{0};
  std::optional<Duration> bound;
  std::optional<Duration> ended;

  [[nodiscard]] double allowed_cpu() const {
    return limit.cpu > 0 ? std::min(demand.cpu, limit.cpu) : demand.cpu;
  }
};

enum class Condition : std::uint8_t { absent, asleep, waking, awake, failed };

struct Host {
  Condition condition = Condition::absent;
  std::vector<ReplicaId> replicas;
  PerMetric<double> capacity{};
  PerMetric<double> requested{};
  PerMetric<double> demand{};  // before any pod is killed for it

  // Sums of samples are not exact, and a node that is just full is not short.
  [[nodiscard]] bool short_of(Metric metric) const { return demand[metric] > capacity[metric] * (1 + 1e-6); }
  [[nodiscard]] bool overloaded() const { return short_of(Metric::cpu) || short_of(Metric::memory); }
};

struct Scene {
  const Script& script;
  Duration now{0};
  IdVector<MachineId, Host> hosts;
  IdVector<ReplicaId, Replica> replicas;
};

// An experiment's own measures. Each run has its own probe.
class Probe {
 public:
  virtual ~Probe() = default;
  // Each thing that plimsoll writes or logs.
  virtual void overhear(const Scene& /*scene*/, const Command& /*command*/, Result /*result*/) {}
  // At the start of each step, once its usage applies.
  virtual void sample(const Scene& scene) = 0;
  [[nodiscard]] virtual std::vector<Measure> finish(const Scene& scene) = 0;
};

}  // namespace plimsoll
