#include <gtest/gtest.h>

#include "planner/planner.h"
#include "sim/experiments/experiments.h"
#include "sim/sweep.h"

namespace plimsoll {
namespace {

TEST(Tournament, GivesEveryPolicyEveryCaseUnderThatPapersOptions) {
  const Study study = find_experiment("tournament").value_or(Study{});
  ASSERT_EQ(study.cases.size(), 10);
  for (const Case& each : study.cases) {
    SCOPED_TRACE(each.name);
    EXPECT_TRUE(std::ranges::equal(each.contenders, policy_names(), {},
                                   [](const Contender& one) { return one.options.plan.policy; }));
    const PlanOptions& first = each.contenders.front().options.plan;
    EXPECT_EQ(first.policy, "default");
    EXPECT_EQ(first.goal == Goal::traffic, each.name.starts_with("dascheduler"));
    EXPECT_EQ(each.contenders.back().options.plan.may_refuse, each.name.starts_with("fores"));
  }
}

TEST(Tournament, RepeatsEachCasesOwnMeasureAsItsHeadline) {
  Study study = find_experiment("tournament").value_or(Study{});
  for (Case& each : study.cases) {
    std::erase_if(each.contenders, [](const Contender& one) { return one.name != "swarm"; });
    each.script = [whole = each.script](Seed seed) {
      Script script = whole(seed);
      script.duration = std::min<Seconds>(script.duration, std::chrono::minutes(10));
      return script;
    };
  }
  const Sweep sweep = run_sweep(study, {});
  ASSERT_EQ(sweep.entrants.size(), study.cases.size());
  for (std::size_t at = 0; at < study.cases.size(); ++at) {
    SCOPED_TRACE(study.cases[at].name);
    const SweptMeasure* headline = sweep.entrants[at].find(kHeadline);
    ASSERT_NE(headline, nullptr);
    EXPECT_EQ(headline->values, sweep.entrants[at].find(study.cases[at].headline)->values);
  }
}

}  // namespace
}  // namespace plimsoll
