// DQoES against fixed shares. Twenty-four services with equal requests, but unequal loads and targets, share
// four nodes with batch workers that keep them busy. Everything is synthetic.
#include <fmt/core.h>

#include "sim/cast.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {
namespace dqoes {

using namespace std::chrono_literals;

constexpr std::size_t kNodes = 4;
constexpr std::size_t kServices = 24;
constexpr double kNodeCores = 8;
constexpr double kWorkerRequest = 0.5;
constexpr double kWorkerCores = 4;

struct Setting {
  const char* name;
  double request;     // of each service
  double mean_cores;  // that a service uses
  bool shifts = false;
};

constexpr std::array kSettings{
    Setting{"free room", 1, 0.7},
    Setting{"full nodes", 1.25, 0.8},
    Setting{"shifting load", 1, 0.7, true},
    Setting{"too little CPU", 1.25, 1.4},
};

Usage usage_of(const LoadShape& cpu, const Script& script, Random& random) {
  return {generate_load(cpu, script, random), generate_load({.level = kGibibyte / 2.0}, script, random)};
}

App worker_on(const Machine& machine, const Script& script, Random& random) {
  App app = make_deployment("batch-" + machine.node.name, cores_and_gibibytes(kWorkerRequest, 1), 1);
  app.usage = usage_of({.level = kWorkerCores}, script, random);
  app.unloaded_latency = 0;  // it answers nobody
  start_replica_on(app, machine);
  return app;
}

App service(std::size_t number, const Setting& setting, const Script& script, Random& random) {
  App app = make_deployment(fmt::format("service-{:02}", number), cores_and_gibibytes(setting.request, 1), 1);
  app.unloaded_latency = draw_between(0.02, 0.1, random);
  const std::chrono::duration<double> target(app.unloaded_latency * draw_between(2.5, 8, random));
  app.owners.front().aims = std::make_shared<const Aims>(
      Aims{.latency_target = std::chrono::round<std::chrono::microseconds>(target)});
  const LoadShape load{.level = setting.mean_cores * draw_between(0.25, 1.75, random),
                       .daily = setting.shifts ? 0.4 : 0,
                       .peak_hour = draw_between(0, 24, random),
                       .noise = setting.shifts ? 0.1 : 0};
  app.usage = usage_of(load, script, random);
  app.arrives = 1min;
  return app;
}

Script script_for(const Setting& setting, Seed seed) {
  Script script{.duration = 12h, .autoscaler = {.enabled = false}, .seed = seed};
  script.past_steps = steps_covering(script, 2h);
  Random random = random_for(seed, "services");
  for (std::size_t number = 1; number <= kNodes; ++number) {
    script.machines.add(make_machine(fmt::format("node-{}", number), cores_and_gibibytes(kNodeCores, 32)));
    script.apps.add(worker_on(script.machines.back(), script, random));
  }
  for (std::size_t number = 0; number < kServices; ++number)
    script.apps.add(service(number, setting, script, random));
  return script;
}

class ResizeCounter : public Probe {
 public:
  void overhear(const Scene& scene, const Command& command, Result /*result*/) override {
    if (!std::holds_alternative<Resize>(command.what)) return;
    early_ += 4 * scene.now < scene.script.duration ? 1 : 0;
    late_ += 4 * scene.now >= 3 * scene.script.duration ? 1 : 0;
  }
  void sample(const Scene& /*scene*/) override {}
  std::vector<Measure> finish(const Scene& /*scene*/) override {
    return {{"earlyResizes", "Resizes, first quarter", early_, Better::neither},
            {"lateResizes", "Resizes, last quarter", late_, Better::neither}};
  }

 private:
  double early_ = 0;
  double late_ = 0;
};

}  // namespace dqoes
}  // namespace

Study latency_experiment() {
  Study study{.seeds = 30,
              .columns = {"podsOverTargetPercent", "timeOverTargetPercent", "p95LatencyMilliseconds",
                          "earlyResizes", "lateResizes"}};
  for (const dqoes::Setting& setting : dqoes::kSettings) {
    study.cases.push_back(
        {.name = setting.name,
         .script = [setting](Seed seed) { return dqoes::script_for(setting, seed); },
         .probe = [](const ControlOptions&) { return std::make_unique<dqoes::ResizeCounter>(); }});
  }
  for (const std::string policy : {"default", "least-allocated"}) {
    study.contenders.push_back({policy + "+dqoes", {.plan = {.policy = policy}, .follows_latency = true}});
    study.contenders.push_back({policy, {.plan = {.policy = policy}}});
  }
  return study;
}

}  // namespace plimsoll
