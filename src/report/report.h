// Everything that a report on one plan draws on.
#pragma once

#include "model/assessment.h"
#include "model/plan_options.h"
#include "model/snapshot.h"

namespace plimsoll {

[[nodiscard]] inline std::string usage_fallback(const std::string& failure) {
  return "requests stand in for usage, and nothing is resized. " + failure;
}

struct WhatIfFindings;

struct Report {
  const Snapshot& snapshot;
  const PlanOptions& options;
  const Assessment& assessment;
  bool synthetic = false;                    // the cluster is the built-in demo
  bool assume_no_autoscalers = false;        // the operator vouches that there are none to read
  std::string usage_failure;                 // why Prometheus gave no usage; else empty
  std::vector<std::string> forbidden_kinds;  // by the live cluster
  const WhatIfFindings* what_if = nullptr;   // set when the snapshot is hypothetical

  [[nodiscard]] bool has_prices() const { return !options.prices.empty(); }
  [[nodiscard]] bool has_usage() const { return assessment.usage.span > Seconds{0}; }

  [[nodiscard]] std::vector<std::string> names_of(const std::vector<NodeId>& nodes) const {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const NodeId node : nodes) names.push_back(snapshot.nodes[node].name);
    return names;
  }
};

}  // namespace plimsoll
