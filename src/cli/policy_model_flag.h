// Reads --policy-model, checks it once the policies are known, and says what a policy does without one.
#pragma once

#include "cli/flag_group.h"
#include "model/plan_options.h"

namespace plimsoll {

void add_policy_model_flag(FlagGroup& group, PlanOptions& options);

// Throws an InputError if the options have a model and none of the policies takes one.
void check_policy_model(const PlanOptions& options, const std::vector<std::string>& policies,
                        const std::string& source = "--policy-model", const std::string& place = "");

// One line, for a policy that takes a model and has none.
[[nodiscard]] std::optional<std::string> missing_model_note(const PlanOptions& options);

// Every saved model that the options hold.
[[nodiscard]] std::vector<SavedModel> saved_models(const PlanOptions& options);

}  // namespace plimsoll
