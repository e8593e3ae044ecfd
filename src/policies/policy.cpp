#include "policies/policy.h"

#include <algorithm>
#include <array>

#include "model/input_error.h"
#include "policies/aco_drl/aco_drl.h"
#include "policies/baselines/baselines.h"
#include "policies/dascheduler/dascheduler.h"
#include "policies/eep/eep.h"
#include "policies/fores/fores.h"
#include "policies/whale/whale.h"

namespace plimsoll {
namespace {

// clang-format off
constexpr std::array kPolicies{
    kDefaultPolicy,
    kForesPolicy,
    dascheduler::kPolicy,
    dascheduler::kZhao,
    eep::kPolicy,
    aco::kPolicy,
    whale::kPolicy,
    baselines::kLeastAllocated,
    baselines::kMostAllocated,
    baselines::kRandom,
    baselines::kSwarm,
    baselines::kTrimaran,
    baselines::kForecastFit,
    baselines::kVpa,
    baselines::kKrr,
    eep::kRmQ,
    eep::kRmE,
    eep::kEsOnly,
    eep::kVpaE,
    aco::kCwsa,
    aco::kMinMin,
    aco::kAcoPso,
    aco::kDpra,
};
// clang-format on

}  // namespace

const Policy* find_policy(std::string_view name) {
  const auto* const found = std::ranges::find(kPolicies, name, &Policy::name);
  return found == kPolicies.end() ? nullptr : found;
}

const Policy& policy_of(const PlanOptions& options) {
  const Policy* policy = find_policy(options.policy);
  if (policy == nullptr)
    throw InputError("--policy", "", "there is no such policy", "see --help for the names");
  return *policy;
}

std::vector<std::string> known_policies() {
  std::vector<std::string> names;
  names.reserve(kPolicies.size());
  for (const Policy& entry : kPolicies) names.emplace_back(entry.name);
  return names;
}

}  // namespace plimsoll
