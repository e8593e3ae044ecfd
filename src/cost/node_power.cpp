#include "cost/node_power.h"

#include <map>

namespace plimsoll {
namespace {

constexpr double kIdleWattsPerCore = 1;
constexpr double kFullWattsPerCore = 4;
constexpr double kWattsPerGibibyte = 0.4;

using PowerRows = std::map<std::string_view, const PowerRow*>;

const PowerRow* row_named(const PowerRows& rows, std::string_view key) {
  const auto found = rows.find(key);
  return found == rows.end() ? nullptr : found->second;
}

}  // namespace

PowerCurve typical_power(const Resources& allocatable) {
  const double cores = in_cores(allocatable.cpu);
  const double memory_watts = kWattsPerGibibyte * static_cast<double>(allocatable.memory.value) / kGibibyte;
  return {.watts = {memory_watts + kIdleWattsPerCore * cores, memory_watts + kFullWattsPerCore * cores}};
}

NodePower::NodePower(const IdVector<NodeId, Node>& nodes, const PowerList& list) {
  PowerRows readings;
  PowerRows by_node;
  PowerRows by_type;
  for (const PowerRow& row : list) {
    if (row.node.empty()) {
      by_type[row.instance_type] = &row;
    } else {
      (row.measured ? readings : by_node)[row.node] = &row;
    }
  }
  for (const Node& node : nodes) {
    const PowerRow* listed = row_named(by_node, node.name);
    if (listed == nullptr) listed = row_named(by_type, node.instance_type());
    if (listed == nullptr) listed = row_named(by_type, "");
    curves_.push_back(listed == nullptr ? typical_power(node.allocatable) : listed->curve);
    sources_.push_back(listed == nullptr ? PowerSource::estimated : PowerSource::listed);

    // A node that sleeps gives no readings, so its sleep power stays as listed.
    const PowerRow* read = row_named(readings, node.name);
    if (read == nullptr || (read->partial && listed != nullptr)) continue;
    curves_.back().watts = read->curve.watts;
    sources_.back() = read->partial ? PowerSource::measured_in_part : PowerSource::measured;
  }
}

}  // namespace plimsoll
