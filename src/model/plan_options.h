// What the operator asks of a plan.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/power.h"
#include "model/prices.h"
#include "model/random.h"
#include "model/traffic.h"
#include "model/units.h"

namespace plimsoll {

struct SavedModel;
class PolicyModel;

enum class Goal : std::uint8_t { cost, nodes, traffic, energy, balance };

// The loss for which a plan keeps room.
enum class Survive : std::uint8_t { nothing, node, zone };

inline constexpr const char* kDefaultPolicyName = "default";

struct PlanOptions {
  std::string policy = kDefaultPolicyName;
  std::string model;                              // that forecasts; empty for the policy's own
  std::shared_ptr<const SavedModel> saved_model;  // to use instead of training one
  std::shared_ptr<PolicyModel> policy_model;      // of a policy that learns by trial
  // Only in simulations: a pod waits while its policy refuses every node, whatever the hard rules admit.
  bool may_refuse = false;
  Goal goal = Goal::cost;
  bool resize = false;
  bool follows_last_hour = false;  // no request is set below the last hour's usage
  bool keep_spread = true;
  Survive survive = Survive::nothing;
  std::vector<NodeId> drain;  // they count as cordoned
  std::optional<std::size_t> max_moves;
  double risk = 0.001;  // the most node-time in which CPU demand may exceed allocatable
  Seconds horizon = std::chrono::hours(24);
  std::vector<std::string> movable_volumes;  // names of local volumes whose data may be lost
  PriceList prices;
  PowerList power;
  double energy_price = 0.15;  // of a kWh, above zero; --goal energy weighs bytes against watts with it
  NetworkOptions network;
  double elasticity = 0;  // the least that a node must keep, from 0 to 1; see cost/elasticity.h
  std::map<std::string, double, std::less<>> knobs;  // of the policy, by name
  Seed seed{1};
};

}  // namespace plimsoll
