#include "sim/scenario_fleet.h"

#include <fmt/core.h>

#include "cost/node_power.h"
#include "sim/cast.h"
#include "sim/fat_tree.h"
#include "sim/generators.h"
#include "sim/scenario_groups.h"

namespace plimsoll {
namespace {

// Overlapping outages become one.
std::vector<Outage> joined(std::vector<Outage> outages) {
  std::ranges::sort(outages, {}, &Outage::from);
  std::vector<Outage> apart;
  for (const Outage& outage : outages) {
    if (apart.empty() || outage.from > apart.back().until) apart.push_back(outage);
    apart.back().until = std::max(apart.back().until, outage.until);
  }
  return apart;
}

void add_machines(const NodeGroup& group, Script& script) {
  std::vector<std::vector<Outage>> outages(group.count + group.spare);
  for (const auto& [node, at, lasts] : group.failures)
    outages[node].push_back({at, lasts ? at + *lasts : kNever});
  for (std::size_t number = 0; number < outages.size(); ++number) {
    Machine machine = make_machine(fmt::format("{}-{}", group.name, number), group.allocatable,
                                   group.zones.empty() ? "" : group.zones[number % group.zones.size()]);
    machine.node.labels.insert(group.labels.begin(), group.labels.end());
    machine.node.labels[kInstanceTypeLabel] = group.name;
    if (group.nodes_per_rack) {
      const std::size_t in_zone = number / std::max<std::size_t>(group.zones.size(), 1);
      machine.node.labels[NetworkOptions().rack_key] =
          fmt::format("{}-{}", group.name, in_zone / *group.nodes_per_rack);
    }
    machine.power = {group.watts.empty() ? typical_power(group.allocatable).watts : group.watts,
                     group.asleep_watts};
    machine.node.speed = group.speed;
    machine.gpus = gpus_among(group.allocatable.others);
    machine.asleep = number >= group.count;
    machine.joins = group.joins;
    if (group.fails_every) {
      Random random = random_for(script.seed, "node " + machine.node.name);
      for (const Seconds at :
           poisson_arrivals(1 / in_hours(*group.fails_every), group.joins, script.duration, random))
        outages[number].push_back({at, at + group.repair_time});
    }
    machine.outages = joined(std::move(outages[number]));
    script.machines.add(std::move(machine));
  }
}

void connect_machines(const FatTreeRecipe& recipe, Script& script) {
  const FatTree tree{recipe.ports, recipe.link_bytes_per_second};
  for (const MachineId id : script.machines.ids()) tree.connect(script.machines[id], index(id));
  script.link_capacity = tree.capacity();
}

}  // namespace

void add_fleet(const Scenario& scenario, Script& script) {
  for (const NodeGroup& group : scenario.nodes) add_machines(group, script);
  if (scenario.fat_tree) connect_machines(*scenario.fat_tree, script);
}

}  // namespace plimsoll
