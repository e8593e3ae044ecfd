#include "sim/simulate.h"

#include "forecast/models.h"
#include "sim/engine/driver.h"
#include "sim/engine/fleet.h"
#include "sim/engine/physics.h"
#include "sim/engine/traffic_meter.h"

namespace plimsoll {
namespace {

// Budgets must be there before their pods.
Stage& with_objects(Stage& stage) {
  for (Object object : stage.script.objects) {
    object.meta = {.notes = std::move(object.meta.notes)};
    stage.api.put(std::move(object));
  }
  return stage;
}

// A row for each type of machine, and one for each machine that differs from the first of its type.
PowerList power_of(const Script& script) {
  PowerList rows;
  std::map<std::string_view, const PowerCurve*> usual;
  for (const Machine& machine : script.machines) {
    const auto [type, added] = usual.try_emplace(machine.node.instance_type(), &machine.power);
    if (added) rows.push_back({.instance_type = std::string(type->first), .curve = machine.power});
    if (type->second->watts != machine.power.watts || type->second->asleep != machine.power.asleep)
      rows.push_back({.node = machine.node.name, .curve = machine.power});
  }
  return rows;
}

class Simulation {
 public:
  Simulation(const Script& script, ControlOptions options) : stage_(script), options_(std::move(options)) {
    options_.expects_usage = monitoring_.any_usage();
    options_.expects_traffic = !script.flows.empty();
    if (script.link_capacity) options_.plan.network.capacity = *script.link_capacity;
    if (options_.plan.power.empty()) options_.plan.power = power_of(script);
  }

  Outcome run(Probe* probe) {
    const Script& script = stage_.script;
    TrafficMeter meter(script, options_.plan.network);
    std::vector<Probe*> probes{&meter};
    if (probe != nullptr) probes.push_back(probe);
    for (Duration next_step{0}; stage_.now < script.duration;) {
      const bool steps = stage_.now >= next_step;
      if (steps) begin_step();
      do {
        stage_.agenda.run_until(stage_.now);
        settle();
      } while (driver_.act(probe) || stage_.agenda.next() <= stage_.now);
      if (steps) {
        next_step += script.step;
        ledger_.take_reading();
        referee_.check_progress();
        for (Probe* each : probes) each->sample(stage_);
      }
      if (script.ends_with_last_job && workloads_.jobs_are_over()) break;
      stage_.now =
          std::min<Duration>({stage_.agenda.next(), driver_.next_step(), next_step, script.duration});
    }
    Outcome outcome = ledger_.close();
    std::ranges::move(physics_.close(), std::back_inserter(outcome.measures));
    for (Probe* each : probes) std::ranges::move(each->finish(stage_), std::back_inserter(outcome.measures));
    return outcome;
  }

 private:
  void begin_step() {
    if (stage_.now > Duration{0}) monitoring_.scrape();
    workloads_.rescale();
    for (const MachineId id : stage_.hosts.ids()) {
      if (!stage_.hosts[id].replicas.empty()) stage_.changed_hosts.add(id);
    }
  }

  // Lets the cluster react to itself. Each part acts only on a scene that has caught up with the objects.
  void settle() {
    for (bool busy = true; busy;) busy = show_events() || reconcile_apps() || refresh_hosts();
  }

  bool show_events() {
    std::vector<Object> events = stage_.api.take_events();
    for (Object& event : events) {
      kubelets_.observe(event);
      driver_.watch(std::move(event));
    }
    return !events.empty();
  }

  bool reconcile_apps() {
    const std::vector<AppId> apps = stage_.changed_apps.take();
    for (const AppId app : apps) workloads_.reconcile(app);
    return !apps.empty();
  }

  bool refresh_hosts() {
    const std::vector<MachineId> machines = stage_.changed_hosts.take();
    for (const MachineId machine : machines) {
      physics_.refresh(machine);
      fleet_.watch_idleness(machine);
    }
    return !machines.empty();
  }

  Stage stage_;
  ControlOptions options_;
  Ledger ledger_{stage_};
  Kubelets kubelets_{stage_};
  Physics physics_{stage_, kubelets_, ledger_};
  Workloads workloads_{with_objects(stage_), options_.scheduler_name};
  Fleet fleet_{stage_, kubelets_, workloads_};
  Monitoring monitoring_{stage_};
  Referee referee_{stage_, options_};
  Driver driver_{stage_, options_, monitoring_, referee_};
};

}  // namespace

Outcome simulate(const Script& script, ControlOptions options, Probe* probe) {
  if (options.plan.saved_model) std::ignore = load_for_step(*options.plan.saved_model, script.step);
  return Simulation(script, std::move(options)).run(probe);
}

}  // namespace plimsoll
