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

constexpr std::array kPolicies{
    Policy{"default", default_policy},
    Policy{.name = "fores",
           .choose = fores_policy,
           .outlook = kForesOutlook,
           .heeds_lines = false,
           .knobs = kForesKnobs},
    Policy{.name = "dascheduler",
           .choose = dascheduler::policy,
           .heeds_lines = false,
           .knobs = dascheduler::kKnobs,
           .waves = {dascheduler::batch_size, dascheduler::explain_moves}},
    Policy{.name = "zhao",
           .choose = dascheduler::zhao_policy,
           .heeds_lines = false,
           .knobs = dascheduler::kZhaoKnobs},
    eep::kPolicy,
    aco::kPolicy,
    whale::kPolicy,
    Policy{.name = "least-allocated", .choose = baselines::least_allocated, .heeds_lines = false},
    Policy{.name = "most-allocated", .choose = baselines::most_allocated, .heeds_lines = false},
    Policy{.name = "random", .choose = baselines::at_random, .heeds_lines = false},
    Policy{.name = "swarm", .choose = baselines::swarm, .heeds_lines = false},
    Policy{.name = "trimaran",
           .choose = baselines::trimaran,
           .outlook = baselines::kTrimaranOutlook,
           .heeds_lines = false},
    Policy{.name = "forecast-fit",
           .choose = baselines::forecast_fit,
           .outlook = baselines::kForecastFitOutlook,
           .heeds_lines = false},
    Policy{.name = "vpa",
           .choose = baselines::descheduled,
           .heeds_lines = false,
           .sizer = baselines::vpa_request},
    Policy{.name = "krr",
           .choose = baselines::descheduled,
           .heeds_lines = false,
           .sizer = baselines::krr_request},
    eep::kRmQ,
    eep::kRmE,
    eep::kEsOnly,
    eep::kVpaE,
    aco::kCwsa,
    aco::kMinMin,
    aco::kAcoPso,
    aco::kDpra,
};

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
