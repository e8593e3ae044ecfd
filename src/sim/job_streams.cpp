#include "sim/job_streams.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "model/input_error.h"
#include "model/rounding.h"
#include "sim/cast.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {

struct TracedPods {
  std::int64_t count = 0;
  Millicores cpu;  // of each
  Bytes memory;
};

Resources largest_traced_pod(const JobStream& stream, const Script& script) {
  std::optional<Resources> least;
  for (const Machine& machine : script.machines) {
    const Node& node = machine.node;
    if (!std::ranges::includes(node.labels, stream.pod.node_selector) ||
        node.allocatable.cpu < stream.pod_cpu)
      continue;
    if (!least) least = node.allocatable;
    least->cpu = std::min(least->cpu, node.allocatable.cpu);
    least->memory = std::min(least->memory, node.allocatable.memory);
  }
  if (!least)
    throw InputError(stream.trace->source, "", "no node matches the nodeSelector and podCpu of its jobs",
                     "give a group of nodes those labels and that much CPU");
  least->cpu = stream.pod_cpu.value_or(least->cpu);
  return *least;
}

// No pod has less than a processor for the sake of memory; it is cut to what fits instead.
TracedPods pods_of(const TracedJob& job, const Resources& largest) {
  const std::int64_t cpu = job.processors * kMillicoresPerCore;
  const auto processors = static_cast<double>(job.processors);
  const double bytes = static_cast<double>(job.memory.value) * processors;
  const auto room = static_cast<double>(largest.memory.value);
  const std::int64_t count = std::max<std::int64_t>(
      divide_up(cpu, largest.cpu.value), std::llround(std::min(std::ceil(bytes / room), processors)));
  return {count, {cpu / count}, {std::llround(std::min(bytes / static_cast<double>(count), room))}};
}

std::span<const TracedJob> arriving(const JobTrace& trace, const Script& script) {
  return {trace.jobs.begin(),
          std::ranges::lower_bound(trace.jobs, script.duration, {}, &TracedJob::submitted)};
}

}  // namespace

void draw_timing(App& job, const JobStream& stream, Seed seed, std::optional<Seconds> requested) {
  const Owner& owner = job.owners.back();
  const auto times_work = [&](const Between<double>& factor, const char* part) {
    Random random = random_for(seed, fmt::format("{} {}/{}", part, owner.space, owner.name));
    const double seconds = draw_between(factor.least, factor.most, random) * in_seconds(job.work);
    return Seconds(std::max(std::llround(seconds), 1LL));
  };
  std::optional<Seconds> due_after;
  if (stream.deadline) due_after = times_work(*stream.deadline, "deadline") + stream.grace;
  set_deadline(job, due_after, stream.estimate ? times_work(*stream.estimate, "estimate") : requested);
}

double count_traced_pods(const JobStream& stream, const Script& script) {
  const Resources largest = largest_traced_pod(stream, script);
  double pods = 0;
  for (const TracedJob& job : arriving(*stream.trace, script))
    pods += static_cast<double>(pods_of(job, largest).count);
  return pods;
}

void add_traced_jobs(const JobStream& stream, Script& script) {
  const PodRecipe& pod = stream.pod;
  const Resources largest = largest_traced_pod(stream, script);
  // Jobs of one size share their template, so that the planner sees them as one kind.
  std::map<std::pair<Millicores, Bytes>, App> by_size;
  std::size_t number = 0;
  for (const TracedJob& job : arriving(*stream.trace, script)) {
    const auto [count, cpu, memory] = pods_of(job, largest);
    const auto [model, added] = by_size.try_emplace({cpu, memory});
    if (added) {
      PodSpec spec = make_spec({.cpu = cpu, .memory = memory});
      spec.node_selector = pod.node_selector;
      spec.priority = pod.priority;
      model->second = make_app("Job", pod.space, pod.name, std::move(spec), 0, pod.labels);
    }
    App app = model->second;
    // Names sort as the jobs arrive.
    app.owners.back().name = fmt::format("{}.{:07}", pod.name, number++);
    app.owners.back().replicas = static_cast<std::int32_t>(count);
    app.arrives = job.submitted;
    app.work = job.run_time;
    app.start_up = pod.start_up;
    draw_timing(app, stream, script.seed,
                job.requested > Seconds{0} ? std::optional(job.requested) : std::nullopt);
    script.apps.add(std::move(app));
  }
}

Seed trace_digest(const JobTrace& trace) {
  std::uint64_t digest = 0;
  for (const TracedJob& job : trace.jobs) {
    for (const std::int64_t value : {job.submitted.count(), job.run_time.count(), job.requested.count(),
                                     job.memory.value, job.processors})
      digest = Random(Seed{digest ^ static_cast<std::uint64_t>(value)}).next();
  }
  return Seed{digest};
}

}  // namespace plimsoll
