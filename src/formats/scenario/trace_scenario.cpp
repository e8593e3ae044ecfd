#include "formats/scenario/trace_scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace plimsoll::scenario {
namespace {

// Nodes smaller than this leave a policy no choice, and turn each job into a crowd of pods.
constexpr std::int64_t kFewestCoresKept = 8;
constexpr std::int64_t kAssumedCores = 16;
// The format does not give a node's memory, so no job may ask for more than its processors' share.
constexpr Bytes kAssumedMemoryPerCore{4 * kGibibyte};

NodeGroup trace_nodes(const char* name, std::int64_t count, std::int64_t cores) {
  return {.name = name,
          .count = static_cast<std::uint32_t>(count),
          .allocatable = {.cpu = {cores * kMillicoresPerCore},
                          .memory = {cores * kAssumedMemoryPerCore.value},
                          .others = {{"pods", cores}}}};
}

// The first group has the largest nodes.
std::vector<NodeGroup> nodes_for(const JobTrace& trace, const TraceMachine& given) {
  std::int64_t processors = std::max(trace.processors, trace.nodes);
  // Without MaxProcs, a job wider than MaxNodes shows that a node has several.
  if (trace.processors == 0)
    processors = std::max(processors, std::ranges::max(trace.jobs, {}, &TracedJob::processors).processors);
  const bool keeps_nodes = !given.cores && trace.nodes > 0 && processors >= trace.nodes * kFewestCoresKept;
  if (given.nodes || keeps_nodes) {
    const std::int64_t nodes = given.nodes.value_or(trace.nodes);
    return {trace_nodes("node", nodes, given.cores.value_or((processors + nodes - 1) / nodes))};
  }
  const std::int64_t cores = std::min(given.cores.value_or(kAssumedCores), processors);
  std::vector<NodeGroup> groups{trace_nodes("node", processors / cores, cores)};
  if (processors % cores != 0) groups.push_back(trace_nodes("rest", 1, processors % cores));
  return groups;
}

}  // namespace

Seconds duration_for_traces(const std::vector<JobStream>& jobs) {
  Seconds last{0};
  for (const JobStream& stream : jobs) {
    if (!stream.trace) continue;
    for (const TracedJob& job : stream.trace->jobs) last = std::max(last, job.submitted + job.run_time);
  }
  return last + std::chrono::days(30);
}

Seconds step_for_traces(Seconds duration) {
  return duration > std::chrono::days(90) ? std::chrono::hours(1) : Scenario().step;
}

Scenario scenario_of(JobTrace trace, const TraceMachine& machine) {
  const std::vector<NodeGroup> nodes = nodes_for(trace, machine);
  for (TracedJob& job : trace.jobs) job.memory = std::min(job.memory, kAssumedMemoryPerCore);
  Scenario made{.source = trace.source,

                .name = std::filesystem::path(trace.source).filename(),
                .ends_with_last_job = true,
                .nodes = nodes,
                // A traced run time covers the job's start, and the machine was always on.
                .surroundings = {.start_up = Seconds{0}, .autoscales = false},
                .policies = {{"", "least-allocated", "least-allocated"}, {"", "default", "default"}}};
  for (const NodeGroup& group : nodes)
    made.text += fmt::format("{} {}\n", group.count, group.allocatable.cpu.value);
  made.jobs = {{.pod = {.name = "job"},
                .trace = std::make_shared<const JobTrace>(std::move(trace)),
                .pod_cpu = nodes.front().allocatable.cpu}};
  made.duration = duration_for_traces(made.jobs);
  made.step = step_for_traces(made.duration);
  return made;
}

}  // namespace plimsoll::scenario
