#include "cli/energy_flags.h"

#include "cli/flag_values.h"
#include "cost/node_power.h"
#include "formats/csv/power_reader.h"
#include "model/input_error.h"
#include "prometheus/kepler.h"

namespace plimsoll {

namespace {

bool lists_any_node(const PowerList& list, const Snapshot& snapshot) {
  const NodePower power(snapshot.nodes, list);
  for (const NodeId node : snapshot.nodes.ids()) {
    if (power.source(node) == PowerSource::listed) return true;
  }
  return false;
}

}  // namespace

void add_power_file_flag(CommandFlags& command, PlanFlags& flags) {
  FlagGroup(command, "Input")
      .text("--power", "FILE", "CSV of nodes' power: instance_type,idle_watts,full_watts", flags.power);
}

void add_energy_flags(CommandFlags& command, PlanOptions& options) {
  FlagGroup add(command, "Plan");
  add.value("--energy-price", "PRICE", "Of a kWh, to weigh watts against traffic (default 0.15)",
            into_range(options.energy_price, 0.0001, 1e6, "0.15"));
  add.value("--elasticity", "FLOOR", "Headroom that each node keeps; 0.2 fills it to 87% (default 0)",
            into_range(options.elasticity, 0, 0.9, "0.2"));
}

void check_elasticity(const PlanOptions& options) {
  if (options.elasticity > 0 && options.policy != kDefaultPolicyName)
    throw InputError("--elasticity", "", "only the default policy keeps this floor",
                     "remove one of the two flags");
}

bool asks_kepler(const PlanFlags& flags) {
  return flags.prometheus.url && (flags.options.goal == Goal::energy || flags.power || flags.reports_energy);
}

PowerList gather_power(const PlanFlags& flags, const Snapshot& snapshot, Console& console) {
  PowerList list = flags.power ? read_power(*flags.power) : PowerList();
  if (flags.power && !lists_any_node(list, snapshot))
    console.warn(*flags.power + ": no row matches a node's name or instance type, so it is not used");
  if (!asks_kepler(flags)) return list;
  console.progress("asking Prometheus for Kepler's readings");
  const Timestamp now = std::chrono::floor<Seconds>(std::chrono::system_clock::now());
  for (const std::string& warning : KeplerPower(flags.prometheus).add_curves(snapshot, now, list))
    console.warn(warning);
  return list;
}

}  // namespace plimsoll
