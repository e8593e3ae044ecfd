// Kubernetes' own controllers: they keep each app at the number of pods that the script asks for.
#pragma once

#include "sim/engine/stage.h"

namespace plimsoll {

class Workloads {
 public:
  // Puts the owners and pods that exist at the start. Every pod but a machine's own gets this scheduler.
  Workloads(Stage& stage, std::string scheduler_name);

  void reconcile(AppId app);
  // Call at each step.
  void rescale();
  // Brings back its DaemonSet and static pods.
  void populate(MachineId machine);
  [[nodiscard]] const auto& own_pods(MachineId machine) const { return daemons_[machine]; }
  [[nodiscard]] bool jobs_are_over() const { return unfinished_jobs_.empty(); }

 private:
  struct Cast {
    std::vector<Owner> owners;
    std::string controller_uid;  // empty until the owners exist
    std::int32_t wanted = -1;
    std::size_t made = 0;
    bool present = false;
  };

  [[nodiscard]] std::shared_ptr<const PodSpec> ours(const std::shared_ptr<const PodSpec>& spec);
  [[nodiscard]] std::int32_t wanted_now(AppId app) const;
  void put_owners(AppId app);
  void record_success(AppId app);
  void expire(AppId app);
  void introduce(AppId app, Pod pod, Duration age);
  void create(AppId app, const std::string& suffix);
  [[nodiscard]] std::vector<ReplicaId> claim_pods(AppId app);
  void remove_surplus(std::vector<ReplicaId> members, std::size_t surplus);
  void reconcile_by_ordinal(AppId app);
  void dismiss(ReplicaId id);

  Stage& stage_;
  std::string scheduler_name_;
  IdVector<AppId, Cast> casts_;
  IdVector<MachineId, std::vector<std::pair<AppId, const Pod*>>> daemons_;
  std::map<const PodSpec*, std::shared_ptr<const PodSpec>> our_specs_;
  std::set<AppId> unfinished_jobs_;
  std::vector<AppId> scaled_;  // whose count changes from step to step
};

}  // namespace plimsoll
