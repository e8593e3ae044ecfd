#include "sim/scenario_script.h"

#include <fmt/core.h>

#include "sim/cast.h"
#include "sim/generators.h"
#include "sim/job_streams.h"
#include "sim/scenario_fleet.h"
#include "sim/scenario_groups.h"

namespace plimsoll {
namespace {

double drawn(const Between<double>& range, Random& random) {
  return draw_between(range.least, range.most, random);
}

std::uint32_t drawn(const Between<std::uint32_t>& range, Random& random) {
  return range.least + static_cast<std::uint32_t>(random.below(range.most - range.least + 1));
}

Seconds drawn(const Between<Seconds>& range, Random& random) {
  return range.least +
         Seconds(random.below(static_cast<std::size_t>((range.most - range.least).count()) + 1));
}

double drawn(const Portion& portion, double request, Random& random) {
  return drawn(portion.amount, random) * (portion.of_request ? request : 1);
}

LoadShape drawn(const LoadRecipe& load, double request, Random& random) {
  LoadShape shape = load.shape.least;
  shape.level = drawn(load.level, request, random);
  for (const auto member : {&LoadShape::trend, &LoadShape::daily, &LoadShape::peak_hour, &LoadShape::noise,
                            &LoadShape::bursts_per_day, &LoadShape::burst_size}) {
    shape.*member = draw_between(shape.*member, load.shape.most.*member, random);
  }
  return shape;
}

Resources as_resources(const PerMetric<double>& amounts, const PodRecipe& pod) {
  Resources resources = cores_and_gibibytes(amounts.cpu, amounts.memory / kGibibyte);
  resources.others = pod.other_requests;
  return resources;
}

// It has numbers of its own, so that these keys leave the workload as it was.
void draw_latency(App& app, const WorkloadGroup& group, Random random) {
  app.unloaded_latency = drawn(group.latency.value_or(Between<double>{app.unloaded_latency}), random);
  if (!group.latency_target) return;
  const std::chrono::duration<double> target(drawn(*group.latency_target, random));
  const auto aims = std::make_shared<const Aims>(
      Aims{.latency_target = std::chrono::round<std::chrono::microseconds>(target)});
  for (Owner& owner : app.owners) owner.aims = aims;
}

void take_surroundings(const Surroundings& given, Script& script) {
  const auto take = [](auto& setting, const auto& stated) { setting = stated.value_or(setting); };
  take(script.delays.start_up, given.start_up);
  take(script.delays.termination, given.termination);
  take(script.delays.resize, given.resize);
  take(script.delays.metrics, given.metrics);
  take(script.delays.node_start, given.node_start);
  take(script.delays.node_loss, given.node_loss);
  take(script.delays.migration_bytes_per_second, given.migration_bytes_per_second);
  take(script.autoscaler.enabled, given.autoscales);
  take(script.autoscaler.scan, given.scan);
  take(script.autoscaler.idle_time, given.idle_time);
  take(script.faults.lost_commands, given.lost_commands);
  take(script.faults.late_events, given.late_events);
  take(script.faults.between_restarts, given.between_restarts);
}

class ScenarioDraw {
 public:
  ScenarioDraw(const Scenario& scenario, Seed seed)
      : scenario_(scenario),
        script_{.step = scenario.step,
                .duration = scenario.duration,
                .ends_with_last_job = scenario.ends_with_last_job,
                .seed = seed} {
    script_.past_steps = steps_covering(script_, scenario.history);
  }

  Script build() && {
    take_surroundings(scenario_.surroundings, script_);
    add_fleet(scenario_, script_);
    price_machines(script_, scenario_prices(scenario_));
    for (const WorkloadGroup& group : scenario_.workloads) {
      for (std::size_t copy = 0; copy < group.copies; ++copy) add_workload(group, copy_name(group, copy));
    }
    for (const JobStream& stream : scenario_.jobs)
      stream.trace ? add_traced_jobs(stream, script_) : add_jobs(stream);
    for (const FlowRecipe& flow : scenario_.flows) add_flows(flow);
    return std::move(script_);
  }

 private:
  // Copies pair off in order, and those of the smaller group are used again.
  void add_flows(const FlowRecipe& flow) {
    const WorkloadGroup& from = group_named(scenario_, flow.from);
    const WorkloadGroup& to = group_named(scenario_, flow.to);
    Random random = random_for(script_.seed, "flow " + flow.from + " " + flow.to);
    for (std::size_t copy = 0; copy < std::max(from.copies, to.copies); ++copy) {
      script_.flows.push_back({from.pod.space + "/" + copy_name(from, copy % from.copies),
                               to.pod.space + "/" + copy_name(to, copy % to.copies),
                               drawn(flow.bytes_per_second, random)});
    }
  }

  struct DrawnApp {
    App app;
    PerMetric<double> requests{};
  };

  static DrawnApp draw_app(const std::string& kind, const std::string& name, const PodRecipe& pod,
                           std::uint32_t replicas, Random& random) {
    PerMetric<double> requests{};
    PerMetric<double> limits{};
    for (const Metric metric : kMetrics) {
      requests[metric] = drawn(pod.requests[metric], random);
      limits[metric] = drawn(pod.limits[metric], requests[metric], random);
    }
    PodSpec spec = make_spec(as_resources(requests, pod), as_resources(limits, pod));
    spec.node_selector = pod.node_selector;
    spec.priority = pod.priority;
    App app = make_app(kind, pod.space, name, std::move(spec), replicas, pod.labels);
    app.start_up = pod.start_up;
    return {std::move(app), requests};
  }

  void add_workload(const WorkloadGroup& group, const std::string& name) {
    const PodRecipe& pod = group.pod;
    Random random = random_for(script_.seed, "workload " + pod.space + "/" + name);
    auto [app, requests] = draw_app(group.kind, name, pod, drawn(group.replicas, random), random);
    if (group.kind == "DaemonSet") add_daemon_pods(app);
    app.arrives = drawn(group.arrives, random);
    if (group.lifetime) app.departs = app.arrives + drawn(*group.lifetime, random);
    if (pod.usage) {
      app.usage.cpu = generate_load(drawn(pod.usage->cpu, requests.cpu, random), script_, random);
      app.usage.memory = generate_load(drawn(pod.usage->memory, requests.memory, random), script_, random);
    }
    if (group.scaling) {
      const auto& [least, most, target] = *group.scaling;
      follow_load(app, {least, most, drawn(target, requests.cpu, random)}, script_);
      script_.objects.push_back(make_object(
          "HorizontalPodAutoscaler", pod.space, name,
          Autoscaler{
              .space = pod.space, .target = {group.kind, name}, .targets_utilisation = target.of_request}));
    }
    // What arrives later is new, so no policy knows its past.
    if (pod.usage && app.arrives > Seconds(0)) {
      for (std::vector<float>* samples : {&app.usage.cpu, &app.usage.memory})
        std::fill_n(samples->begin(), script_.past_steps, kUnknown);
    }
    draw_latency(app, group, random_for(script_.seed, "latency " + pod.space + "/" + name));
    if (group.min_available)
      script_.objects.push_back(make_budget(app, static_cast<std::int32_t>(*group.min_available)));
    script_.apps.add(std::move(app));
  }

  void add_daemon_pods(App& app) const {
    const Owner& owner = app.owners.back();
    for (const Machine& machine : script_.machines) {
      if (!std::ranges::includes(machine.node.labels, owner.template_spec->node_selector)) continue;
      start_replica_on(app, machine);
      app.pods.back().name = owner.name + "." + machine.node.name;
    }
  }

  void add_jobs(const JobStream& stream) {
    const PodRecipe& pod = stream.pod;
    Random times = random_for(script_.seed, "arrivals " + pod.space + "/" + pod.name);
    std::size_t number = 0;
    for (const Seconds at :
         poisson_arrivals(stream.per_hour, stream.from, end_of(stream, scenario_), times)) {
      // No workload's name has a dot.
      const std::string name = fmt::format("{}.{}", pod.name, number++);
      Random random = random_for(script_.seed, "job " + pod.space + "/" + name);
      auto [app, requests] = draw_app("Job", name, pod, drawn(stream.pods, random), random);
      app.arrives = at;
      app.work = drawn(stream.work, random);
      if (stream.attempts) app.attempts = *stream.attempts;
      if (pod.usage) {
        app.usage.cpu = job_load(app, drawn(pod.usage->cpu, requests.cpu, random), random);
        app.usage.memory = job_load(app, drawn(pod.usage->memory, requests.memory, random), random);
      }
      app.gpus = stream.gpus ? drawn(*stream.gpus, random) : gpus_among(pod.other_requests);
      draw_timing(app, stream, script_.seed);
      if (stream.recurring) put_under_cron_job(app, pod.name);
      script_.apps.add(std::move(app));
    }
  }

  [[nodiscard]] std::vector<float> job_load(const App& job, const LoadShape& shape, Random& random) const {
    std::vector<float> samples =
        generate_load(shape, script_, job.arrives, steps_covering(script_, job.work), random);
    samples.insert(samples.begin(), script_.past_steps, kUnknown);
    return samples;
  }

  const Scenario& scenario_;
  Script script_;
};

}  // namespace

Script scenario_script(const Scenario& scenario, Seed seed) { return ScenarioDraw(scenario, seed).build(); }

PriceList scenario_prices(const Scenario& scenario) {
  PriceList prices;
  for (const NodeGroup& group : scenario.nodes) {
    if (group.price) prices.push_back({.instance_type = group.name, .hourly = *group.price});
  }
  return prices;
}

}  // namespace plimsoll
