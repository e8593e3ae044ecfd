// The groups of flags that several commands take.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

void add_connection_flags(CommandFlags& command, ConnectionFlags& flags);
void add_prometheus_flags(CommandFlags& command, PrometheusOptions& options);
// --usage, or Prometheus.
void add_usage_flags(CommandFlags& command, PlanFlags& flags);
// The connection, --cluster and the usage.
void add_file_flags(CommandFlags& command, PlanFlags& flags);
void add_planning_flags(CommandFlags& command, PlanFlags& flags);
// --model and --model-file.
void add_model_flags(FlagGroup& group, PlanOptions& options);
void add_threads_flag(FlagGroup& group, PlanFlags& flags);
// The first format is the default.
void add_output_flag(CommandFlags& command, PlanFlags& flags, const std::vector<std::string>& formats);

}  // namespace plimsoll
