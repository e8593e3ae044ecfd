#include "sim/scenario_check.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "model/input_error.h"
#include "sim/generators.h"
#include "sim/job_streams.h"
#include "sim/scenario_fleet.h"
#include "sim/scenario_groups.h"
#include "sim/size_limits.h"

namespace plimsoll {
namespace {

SimulationSize size_of(const Scenario& scenario) {
  const auto steps = [&](Seconds span) {
    return static_cast<double>(steps_covering({.step = scenario.step}, span));
  };
  SimulationSize size{.steps = steps(scenario.duration), .past_steps = steps(scenario.history)};
  for (const NodeGroup& group : scenario.nodes) {
    const double nodes = group.count + group.spare;
    size.nodes += nodes;
    if (group.fails_every)
      size.failures += nodes * in_hours(scenario.duration) / in_hours(*group.fails_every);
  }
  for (const WorkloadGroup& group : scenario.workloads) {
    const double replicas = group.scaling ? group.scaling->most : group.replicas.most;
    size.pods += group.copies * (group.kind == "DaemonSet" ? size.nodes : replicas);
    size.samples += group.copies * (size.past_steps + size.steps);
  }
  for (const JobStream& stream : scenario.jobs) {
    const double jobs = stream.per_hour * std::max(0.0, in_hours(end_of(stream, scenario) - stream.from));
    // One Job may arrive however rare they are.
    size.pods += std::ceil(jobs) * stream.pods.most;
    if (stream.pod.usage) size.samples += std::ceil(jobs) * (size.past_steps + steps(stream.work.most));
  }
  for (const FlowRecipe& flow : scenario.flows)
    size.flows += std::max(group_named(scenario, flow.from).copies, group_named(scenario, flow.to).copies);
  return size;
}

}  // namespace

void check_scenario(const Scenario& scenario) {
  SimulationSize size = size_of(scenario);
  require_within_limits(size, scenario.source);
  if (std::ranges::any_of(scenario.jobs, [](const JobStream& stream) { return stream.trace != nullptr; })) {
    Script fleet{.step = scenario.step, .duration = scenario.duration, .seed = Seed{}};
    add_fleet(scenario, fleet);
    for (const JobStream& stream : scenario.jobs)
      size.traced_pods += stream.trace ? count_traced_pods(stream, fleet) : 0;
    require_within_limits(size, scenario.source);
  }
  std::set<std::string> names;
  for (std::size_t position = 0; position < scenario.workloads.size(); ++position) {
    const WorkloadGroup& group = scenario.workloads[position];
    for (std::size_t copy = 0; copy < group.copies; ++copy) {
      if (names.insert(group.pod.space + "/" + copy_name(group, copy)).second) continue;
      throw InputError(scenario.source, fmt::format("workloads[{}].name", position),
                       fmt::format("two workloads would be named {}", copy_name(group, copy)),
                       "rename one; copies are numbered from 0");
    }
  }
}

}  // namespace plimsoll
