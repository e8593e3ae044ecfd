#include "formats/scenario/trace_scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace plimsoll::scenario {
namespace {

// Of a node, when nothing says how the processors are grouped.
constexpr std::int64_t kMostAssumedCores = 64;
// The format does not give a node's memory, so no job may ask for more than its processors' share.
constexpr Bytes kAssumedMemoryPerCore{4 * kGibibyte};

std::int64_t divided_up(std::int64_t whole, std::int64_t parts) { return (whole + parts - 1) / parts; }

NodeGroup nodes_for(const JobTrace& trace, const TraceMachine& given) {
  std::int64_t processors = std::max(trace.processors, trace.nodes);
  // Without MaxProcs, a job wider than MaxNodes shows that a node has several.
  if (trace.processors == 0)
    processors = std::max(processors, std::ranges::max(trace.jobs, {}, &TracedJob::processors).processors);
  const std::int64_t nodes = given.nodes.value_or(
      given.cores || trace.nodes == 0 ? divided_up(processors, given.cores.value_or(kMostAssumedCores))
                                      : trace.nodes);
  const std::int64_t cores = given.cores.value_or(divided_up(processors, nodes));
  return {.name = "node",
          .count = static_cast<std::uint32_t>(nodes),
          .allocatable = {.cpu = {cores * kMillicoresPerCore},
                          .memory = {cores * kAssumedMemoryPerCore.value},
                          .others = {{"pods", cores}}}};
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
  const NodeGroup nodes = nodes_for(trace, machine);
  for (TracedJob& job : trace.jobs) job.memory = std::min(job.memory, kAssumedMemoryPerCore);
  Scenario made{.source = trace.source,
                .text = fmt::format("{} {}", nodes.count, nodes.allocatable.cpu.value),
                .name = std::filesystem::path(trace.source).filename(),
                .ends_with_last_job = true,
                .nodes = {nodes},
                // A traced run time covers the job's start, and the machine was always on.
                .surroundings = {.start_up = Seconds{0}, .autoscales = false},
                .policies = {{"", "least-allocated", "least-allocated"}, {"", "default", "default"}}};
  made.jobs = {{.pod = {.name = "job"}, .trace = std::make_shared<const JobTrace>(std::move(trace))}};
  made.duration = duration_for_traces(made.jobs);
  made.step = step_for_traces(made.duration);
  return made;
}

}  // namespace plimsoll::scenario
