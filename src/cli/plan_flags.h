// The flags that `plan`, `demo` and `explain` share, once checked.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "kube/kubeconfig.h"
#include "model/plan_options.h"
#include "prometheus/options.h"
#include "report/document.h"

namespace plimsoll {

// As they were typed, since their names need the cluster.
struct WhatIfFlags {
  std::vector<std::string> lost_nodes;
  std::vector<std::string> lost_zones;
  std::vector<std::string> new_nodes;
  std::vector<std::string> manifests;

  [[nodiscard]] bool any() const {
    return !lost_nodes.empty() || !lost_zones.empty() || !new_nodes.empty() || !manifests.empty();
  }
};

struct PlanFlags {
  bool demo = false;  // the built-in cluster stands in for the files
  std::vector<std::string> cluster;
  ConnectionFlags connection;
  std::optional<std::string> usage;
  std::optional<std::string> traffic;
  PrometheusOptions prometheus;
  std::optional<std::string> prices;
  std::optional<std::string> power;
  bool reports_energy = false;  // under any goal
  std::vector<std::string> drain;
  WhatIfFlags what_if;
  std::vector<std::string> namespaces;  // of --namespace; empty for all
  PlanOptions options;                  // without the prices and the nodes to drain, which need the files
  std::optional<std::chrono::nanoseconds> time_limit;
  std::optional<std::size_t> threads;
  bool assume_no_autoscalers = false;
  std::optional<std::string> output;
  std::optional<std::string> report;  // the file for the HTML page

  [[nodiscard]] bool wants_html() const { return report || output == "html"; }
  [[nodiscard]] Syntax syntax() const { return output == "yaml" ? Syntax::yaml : Syntax::json; }
};

}  // namespace plimsoll
