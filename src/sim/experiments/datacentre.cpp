// A day of 20,000 nodes and about 40,000 pods, all of which wait at the start. Two pods nearly fill a node,
// so most nodes stay in use. Usage moves at every step, some workloads scale, and some nodes fail.
#include <fmt/core.h>

#include "sim/cast.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {

constexpr std::size_t kDatacentreNodes = 20'000;
constexpr std::size_t kDatacentrePods = 40'000;  // as declared; scaling moves the count around this
constexpr double kDatacentreFailuresAnHour = 2;

void add_datacentre_machines(Script& script, Random random) {
  for (std::size_t number = 0; number < kDatacentreNodes; ++number) {
    const double cores = number % 4 == 0 ? 16 : 8;
    Machine machine = make_machine(fmt::format("node-{:05}", number), cores_and_gibibytes(cores, 4 * cores),
                                   fmt::format("zone-{}", number % 3));
    machine.power = {.watts = {40 + 5 * cores, 40 + 20 * cores}, .asleep = 10};
    script.machines.add(std::move(machine));
  }
  price_machines(script, {});
  for (const Seconds time :
       poisson_arrivals(kDatacentreFailuresAnHour, Seconds(0), script.duration, random)) {
    Machine& machine = script.machines[id_at<MachineId>(random.below(kDatacentreNodes))];
    if (machine.outages.empty()) machine.outages.push_back({time, time + std::chrono::hours(2)});
  }
}

void add_datacentre_app(Script& script, std::uint32_t replicas, Random& random) {
  const double cores = 2 + 0.5 * static_cast<double>(random.below(9));
  const Resources requests = cores_and_gibibytes(cores, cores * static_cast<double>(2 + random.below(3)));
  App app = make_deployment(fmt::format("app-{:04}", script.apps.size()), requests, replicas);
  const LoadShape cpu{.level = cores * draw_between(0.3, 0.6, random),
                      .daily = draw_between(0.1, 0.5, random),
                      .peak_hour = draw_between(0, 24, random),
                      .noise = 0.05,
                      .bursts_per_day = 1,
                      .burst_size = 0.5};
  const LoadShape memory{.level = static_cast<double>(requests.memory.value) * draw_between(0.4, 0.8, random),
                         .daily = 0.05,
                         .peak_hour = cpu.peak_hour,
                         .noise = 0.02};
  app.usage = {generate_load(cpu, script, random), generate_load(memory, script, random)};
  if (random.chance(0.2))
    follow_load(app, {.least = 2, .most = 2 * replicas + 2, .cores_each = cpu.level}, script);
  script.apps.add(std::move(app));
}

Script datacentre_script(Seed seed) {
  Script script{.seed = seed};
  script.past_steps = steps_covering(script, std::chrono::hours(48));
  add_datacentre_machines(script, random_for(seed, "machines"));
  Random random = random_for(seed, "apps");
  for (std::size_t left = kDatacentrePods; left > 0;) {
    const std::size_t replicas = std::min(left, 2 + random.below(23));
    add_datacentre_app(script, static_cast<std::uint32_t>(replicas), random);
    left -= replicas;
  }
  return script;
}

}  // namespace

Study datacentre_experiment() {
  ControlOptions options{.rebalance = true, .most_moves_at_once = 200, .interval = std::chrono::hours(2)};
  options.plan.max_moves = 1000;
  return {.cases = {{.script = datacentre_script}}, .contenders = {{"default", options}}};
}

}  // namespace plimsoll
