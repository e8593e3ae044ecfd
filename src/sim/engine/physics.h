// What happens on a machine as its pods use it: CPU is shared, work gets done, and memory runs out.
#pragma once

#include "sim/engine/contention.h"
#include "sim/engine/kubelets.h"
#include "sim/engine/latency_meter.h"
#include "sim/engine/ledger.h"

namespace plimsoll {

class Physics {
 public:
  Physics(Stage& stage, Kubelets& kubelets, Ledger& ledger)
      : stage_(stage), kubelets_(kubelets), ledger_(ledger), clocks_(stage.hosts.size()) {}

  // Call whenever the machine's pods, condition or usage may have changed.
  void refresh(MachineId machine);
  // Call once, as the run ends.
  [[nodiscard]] std::vector<Measure> close();

 private:
  struct HostClock {
    Duration since{0};
    Duration next_finish = Duration::max();
  };

  void advance_jobs(MachineId machine);
  void take_demand(Replica& replica) const;
  void enforce_memory(const Host& host);
  void share(MachineId machine, Rates& rates);

  Stage& stage_;
  Kubelets& kubelets_;
  Ledger& ledger_;
  IdVector<MachineId, HostClock> clocks_;
  std::vector<CpuClaim> claims_;
  LatencyMeter latency_{stage_.script};
};

}  // namespace plimsoll
