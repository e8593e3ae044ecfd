#include "cli/policy_model_flag.h"

#include <algorithm>

#include "formats/model_file.h"
#include "model/input_error.h"
#include "policies/aco_drl/aco_drl.h"
#include "policies/aco_drl/learner/q_model.h"

namespace plimsoll {

void add_policy_model_flag(FlagGroup& group, PlanOptions& options) {
  group.value(
      "--policy-model", "FILE", "For aco-drl: a model that `plimsoll train` wrote",
      [&](Text, Text path) { options.policy_model = std::make_shared<aco::QModel>(read_model(path)); });
}

void check_policy_model(const PlanOptions& options, const std::vector<std::string>& policies,
                        const std::string& source, const std::string& place) {
  if (!options.policy_model || std::ranges::find(policies, aco::kName) != policies.end()) return;
  throw InputError(source, place, "only policy aco-drl takes a model, and it was not chosen",
                   "choose that policy, or leave out the model");
}

std::optional<std::string> missing_model_note(const PlanOptions& options) {
  if (options.policy != aco::kName || options.policy_model) return std::nullopt;
  return std::string(aco::kWithoutModel) + "; `plimsoll train` makes one for --policy-model";
}

std::vector<SavedModel> saved_models(const PlanOptions& options) {
  std::vector<SavedModel> models;
  if (options.saved_model) models.push_back(*options.saved_model);
  if (const auto network = std::dynamic_pointer_cast<aco::QModel>(options.policy_model))
    models.push_back(network->save());
  return models;
}

}  // namespace plimsoll
