// Which workloads may be resized, and between which requests. docs/safety.md lists who is left alone.
#pragma once

#include "model/history.h"
#include "model/plan.h"
#include "model/plan_options.h"
#include "model/snapshot.h"
#include "planner/resize_limits.h"

namespace plimsoll {

// One resource of one app container, in millicores or bytes.
struct RequestRange {
  std::int64_t current = 0;  // the largest among the replicas
  std::int64_t least = 0;    // the smallest among them
  std::int64_t floor = 0;    // its part of the mean CPU or the 95th-percentile memory
  std::int64_t safe = 0;     // enough under any packing
  std::int64_t wanted = 0;   // by the policy's sizer, but at least the floor
};

struct ContainerRange {
  std::string name;
  PerMetric<RequestRange> requests;
};

struct WorkloadRange {
  std::string left_alone;  // why; else empty
  std::vector<ContainerRange> containers;
  bool under_floor = false;  // some replica asks for less than it uses
};

[[nodiscard]] IdVector<WorkloadId, WorkloadRange> find_request_ranges(const Snapshot& snapshot,
                                                                      const History& history,
                                                                      const PlanOptions& options);

}  // namespace plimsoll
