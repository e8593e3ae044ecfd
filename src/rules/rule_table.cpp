#include "rules/rule_table.h"

#include <array>

// One list both declares the factories and fills the table.
// clang-format off
#define PLIMSOLL_RULES \
  host_port_rule, \
  inline_disk_rule, \
  single_user_claim_rule, \
  attach_limit_rule, \
  volume_binding_rule, \
  topology_spread_rule, \
  pod_affinity_rule, \
  pod_anti_affinity_rule, \
  partner_rule, \
  single_node_claim_rule, \
  on_demand_share_rule, \
  node_spread_limit_rule, \
  zone_spread_limit_rule
// clang-format on

namespace plimsoll {

RuleFactory PLIMSOLL_RULES;

std::span<RuleFactory* const> rule_factories() {
  static constexpr std::array kFactories{PLIMSOLL_RULES};
  static_assert(kFactories.size() <= 32, "Cluster::rule_mask has one bit for each rule");
  return kFactories;
}

}  // namespace plimsoll
