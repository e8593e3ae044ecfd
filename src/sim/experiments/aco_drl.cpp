// The three experiments of the ant colony paper: time by the number of tasks, utilisation by the gap between
// arrivals, and power by the number of VMs. It gives no deadlines, arrivals, demand or watts, so those are
// synthetic. docs/policies/aco-drl-results.md says how the sizes differ from its own.
#include <fmt/core.h>

#include "policies/aco_drl/aco_drl.h"
#include "sim/cast.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"
#include "sim/training.h"

namespace plimsoll {
namespace aco_drl_study {
namespace {

using namespace std::chrono_literals;

// The paper's 100 to 200 VMs would never make one of its tasks wait. These are full at an arrival every 6 s.
constexpr std::size_t kVms = 16;
constexpr double kVmCores = 2;
constexpr double kMipsAtSpeedOne = 1000;
// Its tasks take 1 to 20 s, which is less than a metric's step.
constexpr double kSlowMotion = 20;
constexpr Seconds kArrivalWindow = 30min;
constexpr std::size_t kTasksByGap = 200;
constexpr Seconds kGapUnit = 3s;
constexpr std::size_t kVmsForEachHost = 4;
constexpr double kMebibytesInGibibyte = 1024;
// A light load, a heavy one, a queue, and the case in which hosts sleep.
constexpr std::array kAblatedCases{"100 tasks", "300 tasks", "gap 1", "power, 40 VMs"};

double draw_mips(Random& random) { return draw_between(500, 2000, random); }
double draw_gibibytes(Random& random) { return draw_between(128, 2048, random) / kMebibytesInGibibyte; }
Seconds whole_seconds(double seconds) { return Seconds(std::llround(seconds)); }
double draw_gap(double mean, Random& random) { return -std::log1p(-random.unit()) * mean; }

Machine make_host(std::size_t number, Resources size) {
  Machine machine = make_machine(fmt::format("worker-{:02}", number), std::move(size));
  machine.power = {.watts = {100, 250}, .asleep = 10};
  return machine;
}

// CPU wanders below the request and bursts above it. Memory stays within its request.
Usage bursty_usage(const Resources& requests, const Script& script, std::size_t steps, Random& random) {
  const PerMetric<double> asked = in_samples(requests);
  const LoadShape shape{.level = 0.8 * asked.cpu,
                        .noise = 0.2,
                        .noise_time = 5 * script.step,
                        .bursts_per_day = 0.05 * in_seconds(24h) / in_seconds(script.step),
                        .burst_time = 2 * script.step};
  return {generate_load(shape, script, 0s, steps, random),
          std::vector(steps, static_cast<float>(0.8 * asked.memory))};
}

App make_task(std::size_t number, const Script& script, Random& random) {
  const double length = draw_between(1000, 20'000, random);
  const Seconds work = whole_seconds(kSlowMotion * length / kMipsAtSpeedOne);
  const double cores = 0.25 * static_cast<double>(2 + random.below(5));
  const Resources requests = cores_and_gibibytes(cores, draw_between(32, 256, random) / kMebibytesInGibibyte);
  App task = make_job(fmt::format("task-{:04}", number), requests, work);
  task.owners.back().aims = std::make_shared<const Aims>(
      Aims{.due_after = whole_seconds(draw_between(1.5, 5, random) * in_seconds(work)), .duration = work});
  task.usage = bursty_usage(requests, script, steps_covering(script, work), random);
  return task;
}

// Nodes are the paper's VMs, and Jobs its tasks. Every case of a seed has the same VMs and first tasks.
Script task_script(Seed seed, std::size_t tasks, double mean_gap) {
  Script script{.step = 1min,
                .duration = 6h,
                .ends_with_last_job = true,
                .delays = {.start_up = 0s, .termination = 0s},
                .autoscaler = {.enabled = false},
                .seed = seed};
  Random fleet = random_for(seed, "vms");
  for (std::size_t number = 0; number < kVms; ++number) {
    Machine vm = make_host(number, cores_and_gibibytes(kVmCores, draw_gibibytes(fleet)));
    vm.node.speed = draw_mips(fleet) / kMipsAtSpeedOne;
    script.machines.add(std::move(vm));
  }
  price_machines(script, {});
  Random random = random_for(seed, "tasks");
  double now = 0;
  for (std::size_t number = 0; number < tasks; ++number) {
    App task = make_task(number, script, random);
    task.arrives = whole_seconds(now += draw_gap(mean_gap, random));
    script.apps.add(std::move(task));
  }
  return script;
}

// Nodes are the paper's hosts, and services its VMs, since only a service can be migrated.
Script power_script(Seed seed, std::size_t vms) {
  Script script{.duration = 3h, .autoscaler = {.idle_time = 300s}, .seed = seed};
  for (std::size_t number = 0; number < vms / kVmsForEachHost; ++number)
    script.machines.add(make_host(number, cores_and_gibibytes(8, 16)));
  price_machines(script, {});
  Random random = random_for(seed, "services");
  double now = 0;
  for (std::size_t number = 0; number < vms; ++number) {
    const double cores = draw_mips(random) / kMipsAtSpeedOne;
    const Resources requests = cores_and_gibibytes(cores, draw_gibibytes(random));
    App vm = make_deployment(fmt::format("vm-{:03}", number), requests, 1);
    vm.usage = bursty_usage(requests, script, steps_covering(script, script.duration), random);
    vm.arrives = whole_seconds(now += draw_gap(in_seconds(10min) / static_cast<double>(vms), random));
    vm.departs = vm.arrives + whole_seconds(draw_between(in_seconds(1h), in_seconds(5h), random));
    script.apps.add(std::move(vm));
  }
  return script;
}

// The paper's eq. 3 as a percentage, over the nodes that are awake. There is no I/O to add.
class UtilisationProbe final : public Probe {
 public:
  void sample(const Scene& scene) override {
    for (const Host& host : scene.hosts) {
      if (host.condition != Condition::awake) continue;
      for (const Metric metric : kMetrics) {
        shares_ += std::min(host.demand[metric] / host.capacity[metric], 1.0);
        ++count_;
      }
    }
  }

  std::vector<Measure> finish(const Scene& /*scene*/) override {
    return {{"utilisationPercent", "Utilisation (%)", 100 * shares_ / std::max(count_, 1.0), Better::higher}};
  }

 private:
  double shares_ = 0;
  double count_ = 0;
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const std::size_t tasks : {100, 300, 500}) {
    const double gap = in_seconds(kArrivalWindow) / static_cast<double>(tasks);
    all.push_back({.name = fmt::format("{} tasks", tasks),
                   .script = [=](Seed seed) { return task_script(seed, tasks, gap); }});
  }
  for (const int gap : {1, 2, 4, 8}) {
    all.push_back({.name = fmt::format("gap {}", gap), .script = [=](Seed seed) {
                     return task_script(seed, kTasksByGap, in_seconds(gap * kGapUnit));
                   }});
  }
  for (const std::size_t vms : {40, 160}) {
    all.push_back({.name = fmt::format("power, {} VMs", vms),
                   .script = [=](Seed seed) { return power_script(seed, vms); },
                   .adjust = [](ControlOptions& options) { options.rebalance = true; }});
  }
  for (Case& each : all)
    each.probe = [](const ControlOptions&) { return std::make_unique<UtilisationProbe>(); };
  return all;
}

Contender variant(const std::string& name, std::function<std::shared_ptr<PolicyModel>()> model) {
  return {name, playing(aco::kName).options, std::move(model)};
}

// What `plimsoll train --experiment aco-drl` saves.
std::shared_ptr<PolicyModel> trained_model() {
  static const TrainedPolicy kTraining = train_policy(cases(), playing(aco::kName).options, {});
  return kTraining.model;
}

Study study_of(std::vector<Contender> contenders) {
  return {.cases = cases(),
          .contenders = std::move(contenders),
          .seeds = 30,
          .columns = {"meanJobSeconds", "makespanSeconds", "deadlinesMissedPercent", "utilisationPercent",
                      "energyKwh", "overloadPercent", "evictions", "decisionMilliseconds"}};
}

Study comparison() {
  return study_of({playing(aco::kName), variant("trained", trained_model), playing("cwsa"),
                   playing("min-min"), playing("aco-pso"), playing("dpra"), playing("least-allocated"),
                   playing("default")});
}

Study ablation() {
  Study study = study_of({variant("trained", trained_model),
                          variant("untrained", [] { return untrained_model(TrainingOptions{}.seed); }),
                          variant("colony-alone", [] { return nullptr; })});
  for (const Knob& part : {aco::kQueues, aco::kScouts, aco::kPredictor, aco::kSleep}) {
    Contender without = variant(fmt::format("no-{}", part.name), trained_model);
    without.options.plan.knobs.emplace(part.name, 0);
    study.contenders.push_back(std::move(without));
  }
  std::erase_if(study.cases,
                [](const Case& each) { return std::ranges::count(kAblatedCases, each.name) == 0; });
  return study;
}

}  // namespace
}  // namespace aco_drl_study

Study aco_drl_experiment() { return aco_drl_study::comparison(); }
Study aco_drl_ablation_experiment() { return aco_drl_study::ablation(); }

}  // namespace plimsoll
