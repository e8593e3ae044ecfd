// Where the live loop's batches put Jobs, and when a pod that may wait does so.
#include <gtest/gtest.h>

#include "planner/batch.h"
#include "testing/cluster_builder.h"

namespace plimsoll {
namespace {

class JobPlacing : public testing::Test, public ClusterBuilder {
 protected:
  PodDraft& job(const std::string& name, const std::string& on = "") {
    PodDraft& draft = pod(name, 1000, 100, on);
    draft.pod.controller = {"Job", name};
    draft.pod.aims = std::make_shared<const Aims>(Aims{.duration = std::chrono::hours(1)});
    return draft;
  }
  // Empty when the one pending pod waits.
  std::string destination(const Demand& demand = {}, const PlanOptions& options = {}) {
    const Snapshot snapshot = build();
    const Plan plan = plan_batch(snapshot, demand, options);
    return plan.actions.empty() ? "" : snapshot.nodes[plan.actions.front().to].name;
  }
};

TEST_F(JobPlacing, AFasterEmptyNodeIsNotTakenAgainstAJobsWishes) {
  node("used");
  Node& empty = node("empty");
  empty.speed = 10;
  job("running", "used");
  job("new");
  EXPECT_EQ(destination(), "empty");
  empty.taints = {{.key = "leaving", .effect = TaintEffect::prefer_no_schedule}};
  EXPECT_EQ(destination(), "used");
}

TEST_F(JobPlacing, ASharerTakesAnIdleGpuUnlessItIsFarSlower) {
  constexpr const char* kGpuMemory = "nvidia.com/gpumem";
  node("busy").allocatable.others[kGpuMemory] = 16;
  Node& idle = node("idle");
  idle.allocatable.others[kGpuMemory] = 16;
  job("running", "busy").app().requests.others[kGpuMemory] = 1;
  job("new").app().requests.others[kGpuMemory] = 1;
  idle.speed = 0.25;
  EXPECT_EQ(destination(), "idle");
  idle.speed = 0.05;
  EXPECT_EQ(destination(), "busy");
}

TEST_F(JobPlacing, APodWaitsForAForecastOverloadButNotForHeadroom) {
  node("only", 4000);
  pod("web", 1000, 100);
  for (const auto& [millicores, wanted] : {std::pair(4000, "only"), std::pair(4001, "")}) {
    const Series cpu{.levels = std::vector(kMomentBlock, millicores), .peak = millicores, .surge = 500};
    Demand demand{.moments = {kMomentBlock, kMomentBlock}, .headroom = {3, 3}};
    demand.workloads.push_back({cpu, {.levels = std::vector(kMomentBlock, 1), .peak = 1}});
    EXPECT_EQ(destination(demand, {.may_refuse = true}), wanted);
  }
}

}  // namespace
}  // namespace plimsoll
