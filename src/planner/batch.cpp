#include "planner/batch.h"

#include <algorithm>

#include "planner/assess.h"
#include "planner/setting.h"
#include "verify/verify.h"

namespace plimsoll {
namespace {

Plan verified_way_to(const Problem& problem, const Target& target) {
  Schedule schedule = order_into_waves(problem, target);
  Plan plan = plan_of(problem.cluster, schedule);
  verify(problem.cluster.snapshot(), History{}, problem.cluster.options(), plan);
  return plan;
}

}  // namespace

Plan plan_batch(const Snapshot& snapshot, const Demand& demand, PlanOptions options,
                std::size_t placed_before, Choice choice) {
  options.resize = false;
  options.max_moves = 0;
  options.may_refuse |= choice == Choice::shortlist;
  Setting setting(snapshot, options, demand);
  setting.problem.is_shortlist = choice == Choice::shortlist;
  const SearchLimits limits{.scope = Scope::urgent, .seed = options.seed, .placed_before = placed_before};
  return verified_way_to(setting.problem, setting.policy.choose(setting.problem, limits));
}

bool packs_tightly(const PlanOptions& options) {
  return policy_of(options).packs_tightly && options.goal != Goal::energy && options.goal != Goal::balance &&
         options.elasticity == 0;
}

bool orders_by_time(const PlanOptions& options) { return policy_of(options).orders_by_time; }

bool counts_missing_requests(const PlanOptions& options) { return !policy_of(options).heeds_lines; }

bool counts_pods(const PlanOptions& options) { return policy_of(options).counts_pods; }

std::vector<Action> startable_moves(const Snapshot& snapshot, const Demand& demand, PlanOptions options,
                                    const std::vector<Action>& wanted) {
  options.resize = false;
  const Setting setting(snapshot, options, demand);
  Target target = homes(setting.cluster);
  for (const Action& move : wanted) {
    if (!setting.cluster.holds().is_held(move.pod)) target[move.pod] = move.to;
  }
  std::vector<Action> actions = verified_way_to(setting.problem, target).actions;
  // A later action may rely on an earlier one, so nothing after the first unwanted action is taken.
  actions.erase(std::ranges::find_if(actions,
                                     [&](const Action& action) {
                                       return action.wave > 1 || action.kind != ActionKind::move ||
                                              action.to != target[action.pod];
                                     }),
                actions.end());
  return actions;
}

}  // namespace plimsoll
