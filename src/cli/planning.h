// The steps from flags to a report, which every command that plans has in common.
#pragma once

#include "cli/console.h"
#include "cli/plan_flags.h"
#include "kube/live_cluster.h"
#include "model/history.h"
#include "report/report.h"

namespace plimsoll {

struct Inputs {
  Snapshot snapshot;
  std::vector<std::string> forbidden_kinds;
  History history;
  std::string usage_failure;  // why Prometheus gave none
  PlanOptions options;
  std::shared_ptr<const WhatIfFindings> what_if;  // null for the cluster as it is
};

// What these two return lives as long as the console.
[[nodiscard]] const Inputs& read_inputs(const PlanFlags& flags, Console& console);
[[nodiscard]] Report assess(const Inputs& inputs, const PlanFlags& flags, Console& console);

// Shows progress and the warnings.
[[nodiscard]] LiveCluster read_connected(Connection connection, KeepJson keep_json, Console& console);

// How much of a time limit may pass before the search must end, to leave time for ordering, verifying and
// printing.
[[nodiscard]] std::chrono::nanoseconds search_deadline(std::chrono::nanoseconds limit, std::size_t pods);

// Throws an InputError that blames `source` when the snapshot has no such node.
[[nodiscard]] NodeId find_node(const Snapshot& snapshot, const std::string& name, const std::string& source);

}  // namespace plimsoll
