// The experiments of the EEP paper: tenants that grow on fat-trees of 4 and 8 ports, a sweep of ε, and the
// layout of its testbed. Every policy starts from the same random placement. The load is synthetic, since the
// paper does not say which of Bitbrains' machines it used.
#include <fmt/core.h>

#include "cost/elasticity.h"
#include "sim/cast.h"
#include "sim/experiments/eep_measures.h"
#include "sim/experiments/experiments.h"
#include "sim/fat_tree.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {

using namespace std::chrono_literals;

constexpr double kEepHostCores = 16;
constexpr double kEepSwitchGigabits = 10;
constexpr Seconds kEepPast = 48h;
constexpr Seconds kEepDuration = 6h;
// A hundred times the usual timers, so that every message of six hours can be played.
constexpr eep::ElectionTiming kEepSlowTiming{.heartbeat = 5s, .timeout = 15s};
constexpr double kEepMessageLoss = 0.01;

struct Range {
  double least = 0;
  double most = 0;
};

// Of one container.
struct TenantLoad {
  Range cpu_share{0.3, 0.7};  // of its request, on average
  Range gigabits{0.1, 0.5};
};

struct Growth {
  std::size_t ports = 4;
  std::size_t tenants = 25;
  std::size_t first = 0;  // containers at the start
  std::size_t added = 0;
  bool hosts_fail = false;
};

FatTree eep_tree(std::size_t ports) { return {ports, kEepSwitchGigabits * eep::kBytesPerGigabit}; }

// With no autoscaler, so that it is the policy that wakes a host, by using it.
Script eep_hosts(Seed seed, std::size_t ports, std::size_t hosts, double gibibytes) {
  Script script{.autoscaler = {.enabled = false}, .seed = seed};
  Random random = random_for(seed, "hosts");
  for (std::size_t position = 0; position < hosts; ++position) {
    Machine machine =
        make_machine(fmt::format("m{:03}", position + 1), cores_and_gibibytes(kEepHostCores, gibibytes));
    eep_tree(ports).connect(machine, position);
    set_bandwidth(machine, draw_between(3, 7, random) * eep::kBytesPerGigabit);
    script.machines.add(std::move(machine));
  }
  price_machines(script, {});
  return script;
}

// It has no container yet, and its traffic is that of `containers`.
void add_tenant(Script& script, double cores, std::size_t containers, const TenantLoad& load,
                Random& random) {
  const Resources requests = cores_and_gibibytes(cores, cores * static_cast<double>(2 + random.below(3)));
  const std::string name = fmt::format("tenant-{:03}", script.apps.size() + 1);
  App app = make_deployment(name, requests, 0);
  const LoadShape cpu{.level = cores * draw_between(load.cpu_share.least, load.cpu_share.most, random),
                      .daily = draw_between(0.1, 0.5, random),
                      .peak_hour = draw_between(0, 24, random),
                      .noise = 0.08,
                      .bursts_per_day = draw_between(0, 4, random)};
  const LoadShape memory{.level = static_cast<double>(requests.memory.value) * draw_between(0.5, 0.8, random),
                         .daily = cpu.daily / 3,
                         .peak_hour = cpu.peak_hour,
                         .noise = 0.02};
  app.usage = {generate_load(cpu, script, random), generate_load(memory, script, random)};
  app.replicas.assign(app.usage.cpu.size(), 0);
  script.apps.add(std::move(app));
  const std::string key = fmt::format("{}/{}", kSimulatedSpace, name);
  const double gigabits = draw_between(load.gigabits.least, load.gigabits.most, random);
  script.flows.push_back({key, key, gigabits * static_cast<double>(containers) * eep::kBytesPerGigabit});
}

void add_replica_from(App& app, std::size_t step) {
  for (; step < app.replicas.size(); ++step) ++app.replicas[step];
}

void start_container(App& app, const Machine& machine) {
  start_replica_on(app, machine);
  for (Owner& owner : app.owners) ++owner.replicas;
  add_replica_from(app, 0);
}

// From 1 to 4, with a chance that falls as the square. Even chances would need more cores than there are.
double draw_cores(Random& random) {
  for (;;) {
    const auto cores = static_cast<double>(1 + random.below(4));
    if (random.chance(1 / (cores * cores))) return cores;
  }
}

// At random among the hosts that keep the floor, so that no policy is blamed for the start.
void scatter(Script& script, std::span<const AppId> containers, Random& random) {
  IdVector<MachineId, double> room(script.machines.size(), kEepHostCores * utilisation_at(eep::kTau.usual));
  for (const AppId tenant : containers) {
    App& app = script.apps[tenant];
    const double cores = in_samples(app.owners.back().template_spec->containers.front().requests).cpu;
    const double needed = std::min(cores, std::ranges::max(room));
    MachineId host{};
    do host = id_at<MachineId>(random.below(room.size()));
    while (room[host] < needed);
    room[host] -= cores;
    start_container(app, script.machines[host]);
  }
}

Script growth_script(Seed seed, const Growth& growth) {
  Script script = eep_hosts(seed, growth.ports, eep_tree(growth.ports).hosts(), 100);
  script.duration = kEepDuration;
  script.past_steps = steps_covering(script, kEepPast);
  const std::size_t each = (growth.first + growth.added) / growth.tenants;
  Random random = random_for(seed, "tenants");
  for (std::size_t count = 0; count < growth.tenants; ++count)
    add_tenant(script, draw_cores(random), each, {}, random);

  // Every tenant is there from the start, and the rest of the containers come in a random order.
  std::vector<AppId> containers;
  for (const AppId tenant : script.apps.ids()) containers.insert(containers.end(), each - 1, tenant);
  random.shuffle(containers);
  for (const AppId tenant : script.apps.ids()) containers.insert(containers.begin(), tenant);
  scatter(script, std::span(containers).first(growth.first), random);
  for (const AppId tenant : std::span(containers).last(growth.added))
    add_replica_from(script.apps[tenant],
                     script.past_steps + 1 + random.below(steps_covering(script, kEepDuration / 2)));

  if (!growth.hosts_fail) return script;
  for (const Seconds time : poisson_arrivals(1, 0s, script.duration, random)) {
    Machine& machine = script.machines[id_at<MachineId>(random.below(script.machines.size()))];
    if (machine.outages.empty()) machine.outages.push_back({time, time + 30min});
  }
  return script;
}

// The paper's Table III, on two pods of the 4-port tree. Its table has room for four containers on a host.
Script testbed_script(Seed seed, const TenantLoad& load) {
  const std::vector<std::vector<std::size_t>> hosts_of_tenants{{1}, {1}, {2}, {2}, {3, 6},
                                                               {4}, {4}, {4}, {5}, {7, 8}};
  Script script = eep_hosts(seed, 4, 8, 64);
  script.step = 30s;
  script.duration = 300s;
  script.past_steps = steps_covering(script, 2h);
  Random random = random_for(seed, "tenants");
  for (const std::vector<std::size_t>& hosts : hosts_of_tenants) {
    add_tenant(script, kEepHostCores / 4, hosts.size(), load, random);
    for (const std::size_t host : hosts)
      start_container(script.apps.back(), script.machines[id_at<MachineId>(host - 1)]);
  }
  return script;
}

auto eep_probe(eep::ElectionTiming timing) {
  return [network =
              ElectionNetwork{.timing = timing, .loss = kEepMessageLoss}](const ControlOptions& options) {
    const bool elects = options.plan.policy == eep::kName || options.plan.policy == eep::kBaselines.back();
    return std::make_unique<EepProbe>(options.plan, elects ? std::optional(network) : std::nullopt);
  };
}

Case growth_case(const std::string& name, const Growth& growth) {
  return {.name = name,
          .script = [=](Seed seed) { return growth_script(seed, growth); },
          .probe = eep_probe(kEepSlowTiming),
          .adjust =
              [=](ControlOptions& options) {
                options.plan.network.capacity = eep_tree(growth.ports).capacity();
                options.most_moves_at_once =
                    std::max<std::size_t>(options.most_moves_at_once, growth.tenants / 5);
              }};
}

Case epsilon_case(double epsilon) {
  Case swept = growth_case(fmt::format("epsilon {:.1f}", epsilon), {.first = 70, .added = 30});
  swept.adjust = [epsilon, usual = std::move(swept.adjust)](ControlOptions& options) {
    usual(options);
    options.plan.knobs[std::string(eep::kEpsilon.name)] = epsilon;
  };
  swept.played_by = {std::string(eep::kName)};
  return swept;
}

// The paper's own testbed run crosses pods to join a tenant's containers.
Case testbed_case(const std::string& name, const TenantLoad& load) {
  return {.name = name,
          .script = [=](Seed seed) { return testbed_script(seed, load); },
          .probe = eep_probe({}),
          .adjust =
              [](ControlOptions& options) {
                options.plan.network.capacity = eep_tree(4).capacity();
                options.interval = options.cordon_time = 30s;
                options.plan.knobs[std::string(eep::kTenantsFirst.name)] = 1;
              },
          .played_by = {"rm-q", std::string(eep::kName), "default"}};
}

// The price of a gigabyte at which --goal energy weighs bytes against watts as Q does. Leaving a node, a rack
// or a zone adds two hops each.
PerTier<double> prices_as_in_q(const PlanOptions& options) {
  constexpr double kGigabytesInAGigabitHour = 3600.0 / 8;
  const eep::Weights weights = eep::Weights::in(options);
  const double watt_hour = options.energy_price / 1000;
  const double two_hops = 2 * weights.eta / weights.energy * watt_hour / kGigabytesInAGigabitHour;
  return {two_hops, two_hops, two_hops};
}

}  // namespace

Study eep_experiment() {
  Study study{.seeds = 30,
              .columns = {"q", "qEnergy", "qTraffic", "qMigration", "qBound", "elasticity", "hostElasticity",
                          "underFloorPercent", "hostsAwake", "migrations", "elections", "electionMessages",
                          "leaderlessPercent", "splitTerms"}};
  for (const std::size_t added : {30, 20, 10})
    study.cases.push_back(growth_case(fmt::format("4-port, {}+{}", 100 - added, added),
                                      {.first = 100 - added, .added = added}));
  study.cases.push_back(
      growth_case("8-port, 700+300", {.ports = 8, .tenants = 100, .first = 700, .added = 300}));
  for (int tenths = 1; tenths <= 9; ++tenths) study.cases.push_back(epsilon_case(tenths / 10.0));
  study.cases.push_back(testbed_case("testbed, low load", {{0.1, 0.2}, {0.1, 0.5}}));
  study.cases.push_back(testbed_case("testbed, high load", {{0.6, 0.8}, {1, 2}}));
  study.cases.push_back(growth_case("4-port, failures", {.first = 70, .added = 30, .hosts_fail = true}));
  study.cases.back().played_by = {std::string(eep::kName)};

  // The paper gathers tenants on purpose, so no contender keeps their spread. An emptied host can be woken
  // in the next slot. Plans are a cool-down apart, which keeps the experiment to minutes.
  ControlOptions options{.rebalance = true, .interval = 30min, .cordon_time = 5min};
  options.plan.keep_spread = false;
  const auto contend = [&](std::string_view policy) {
    options.plan.policy = policy;
    study.contenders.push_back({options.plan.policy, options});
  };
  std::ranges::for_each(eep::kBaselines, contend);
  contend(eep::kName);
  options.plan.goal = Goal::energy;
  options.plan.network.price = prices_as_in_q(options.plan);
  options.plan.elasticity = eep::kTau.usual;
  contend("default");
  return study;
}

}  // namespace plimsoll
