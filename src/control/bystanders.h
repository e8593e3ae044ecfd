// A few new pods in a large cluster interact with few others. The rest only take room, so they are added up
// into one stand-in pod for each node, and a batch is planned on a far smaller snapshot with the same
// answers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "control/relations.h"
#include "control/survey_result.h"
#include "cost/pooled_load.h"

namespace plimsoll {

class Bystanders {
 public:
  // `usage` may be null.
  Bystanders(const std::vector<const Pod*>& batch, const Survey* usage, const PlanOptions& options,
             const std::set<std::string>& peers);

  // Whether the object, which is not a pod, can affect where the batch goes.
  [[nodiscard]] bool needs(const ObjectValue& value) const { return relations_.needs(value); }
  // Asks the caller not to offer pods with a deadline or a duration, since the policy may read those.
  void keep_timed() { keeps_timed_ = true; }
  [[nodiscard]] bool keeps_timed() const { return keeps_timed_; }
  // Adds up a pod that is on a node, and says so, unless it matters to the batch. The pod must outlive this.
  bool absorb(const Pod& pod, const std::string& node);

  // Called once the snapshot's nodes are there, and before it is linked. Returns the stand-ins.
  [[nodiscard]] std::vector<Pod> stand_ins(IdVector<NodeId, Node>& nodes) const;
  // Gives the stand-ins, which are the snapshot's last pods, the usage that they stand for.
  void add_demand(const Snapshot& snapshot, Demand& demand) const;

 private:
  struct Total {
    Resources requests;
    std::int64_t pods = 0;
    bool has_tenant = false;
    std::optional<PerMetric<PooledLoad>> load;
    PerMetric<std::vector<float>> recent;
    PerMetric<std::vector<float>> ahead;
  };
  // What is the same for neighbouring replicas.
  struct Shape {
    const Pod* pod = nullptr;
    bool matters = false;
    Resources request;
    WorkloadId workload = kNone<WorkloadId>;  // in the survey
  };

  void charge(const Pod& pod, Total& total) const;

  const Survey* usage_;
  bool counts_missing_requests_;
  bool counts_pods_;
  bool keeps_timed_ = false;
  std::size_t recent_steps_ = 0;
  std::size_t steps_ahead_ = 0;
  Relations relations_;
  Shape last_;
  absl::flat_hash_map<std::string, Total> totals_;  // by node
};

}  // namespace plimsoll
