// The whale paper's experiment: twelve requests to a super-resolution model, on three nodes with a GPU each.
// It gives no hardware, arrivals or timings, so those are synthetic.
#include <fmt/core.h>

#include <array>
#include <cmath>

#include "sim/cast.h"
#include "sim/engine/figures.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"

namespace plimsoll {
namespace whale_study {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kRequests = 12;
constexpr double kMedianSeconds = 5;
constexpr double kSigma = 0.3;
constexpr const char* kGpuMemory = "nvidia.com/gpumem";  // in MiB
constexpr std::int64_t kGpuMemoryOfRequest = 2048;

struct Model {
  const char* name;
  double slowness;
};
constexpr std::array kModels{Model{"unpruned", 1}, Model{"L1", 1.15}, Model{"L2", 1.15},
                             Model{"random", 1.3}};

struct Gpu {
  double speed;
  std::int64_t memory;
};
struct Testbed {
  const char* name;
  std::array<Gpu, 3> gpus;
};
constexpr Testbed kEqual{"equal", {{{1, 16'384}, {1, 16'384}, {1, 16'384}}}};
constexpr Testbed kUnequal{"unequal", {{{0.5, 4096}, {1, 8192}, {1.5, 16'384}}}};
// The others hold all twelve requests at once, so only here does one queue.
constexpr Testbed kScarce{"scarce", {{{1, 4096}, {1, 4096}, {1, 4096}}}};

struct Arrivals {
  const char* name;
  Seconds gap;
};
constexpr std::array kArrivals{Arrivals{"burst", 0s}, Arrivals{"staggered", 2s}};

// A request states its model's mean time, since nobody knows its own beforehand.
App make_request(std::size_t number, const Model& model, Random& random) {
  const auto time_at = [&](double exponent) {
    return Seconds(std::llround(kMedianSeconds * model.slowness * std::exp(exponent)));
  };
  Resources requests = cores_and_gibibytes(0.5, 1);
  requests.others[kGpuMemory] = kGpuMemoryOfRequest;
  App job = make_job(fmt::format("request-{:02}", number), requests, time_at(kSigma * random.normal()));
  job.gpus = 1;
  set_deadline(job, std::nullopt, time_at(kSigma * kSigma / 2));
  return job;
}

Script make_script(Seed seed, const Arrivals& arrivals, const Testbed& testbed, const Model& model) {
  Script script{.step = 1min,
                .duration = 30min,
                .ends_with_last_job = true,
                .delays = {.start_up = 0s, .termination = 0s, .tick = 10ms},
                .autoscaler = {.enabled = false},
                .seed = seed};
  // Shuffled, so that no policy gains by breaking ties by name.
  std::vector<Gpu> gpus(testbed.gpus.begin(), testbed.gpus.end());
  random_for(seed, "gpus").shuffle(gpus);
  char letter = 'a';
  for (const Gpu& gpu : gpus) {
    Resources size = cores_and_gibibytes(8, 32);
    size.others[kGpuMemory] = gpu.memory;
    Machine machine = make_machine(fmt::format("node-{}", letter++), std::move(size));
    machine.node.speed = gpu.speed;
    machine.gpus = 1;
    script.machines.add(std::move(machine));
  }
  price_machines(script, {});
  Random random = random_for(seed, model.name);
  for (std::size_t number = 0; number < kRequests; ++number) {
    App request = make_request(number, model, random);
    request.arrives = arrivals.gap * number;
    script.apps.add(std::move(request));
  }
  return script;
}

// How the tasks of the whole run were shared among the nodes.
class TaskCounter final : public Probe {
 public:
  void sample(const Scene& /*scene*/) override {}

  std::vector<Measure> finish(const Scene& scene) override {
    IdVector<MachineId, double> tasks(scene.hosts.size());
    for (const Replica& replica : scene.replicas) {
      if (replica.machine != kNoMachine) ++tasks[replica.machine];
    }
    const double sum = std::accumulate(tasks.begin(), tasks.end(), 0.0);
    const double squares = std::inner_product(tasks.begin(), tasks.end(), tasks.begin(), 0.0);
    const auto used = std::ranges::count_if(tasks, [](double count) { return count > 0; });
    return {{"nodesUsed", "Nodes used", static_cast<double>(used), Better::neither},
            {"jainIndex", "Jain's index",
             figures::ratio(sum * sum, static_cast<double>(tasks.size()) * squares), Better::higher}};
  }
};

Case make_case(const Arrivals& arrivals, const Testbed& testbed, const Model& model) {
  return {.name = fmt::format("{}, {}, {}", arrivals.name, testbed.name, model.name),
          .script = [=](Seed seed) { return make_script(seed, arrivals, testbed, model); },
          .probe = [](const ControlOptions&) { return std::make_unique<TaskCounter>(); }};
}

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const Arrivals& arrivals : kArrivals) {
    for (const Testbed& testbed : {kEqual, kUnequal}) {
      for (const Model& model : kModels) all.push_back(make_case(arrivals, testbed, model));
    }
    all.push_back(make_case(arrivals, kScarce, kModels.front()));
  }
  return all;
}

Contender variant(const char* name, decltype(PlanOptions::knobs) knobs) {
  Contender made{name, playing("whale").options};
  made.options.plan.knobs = std::move(knobs);
  return made;
}

}  // namespace
}  // namespace whale_study

Study whale_experiment() {
  using whale_study::variant;
  return {
      .cases = whale_study::cases(),
      .contenders = {playing("whale"), variant("hybrid-dwocp", {{"proposed", 0}}),
                     variant("proposed", {{"hybrid", 0}}), variant("dwocp", {{"hybrid", 0}, {"proposed", 0}}),
                     playing("swarm"), playing("default")},
      .seeds = 30,
      .columns = {"meanJobSeconds", "maxJobSeconds", "meanWaitSeconds", "nodesUsed", "jainIndex"}};
}

}  // namespace plimsoll
