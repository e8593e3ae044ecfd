#include "planner/setting.h"

#include "forecast/statistics.h"
#include "model/rounding.h"

namespace plimsoll {
namespace {

// Each hour's memory peak, with no forecast, headroom or CPU: the least that keeps a move within the
// verifier's check of pooled memory.
Demand past_memory(const History& history) {
  if (history.empty()) return {};
  constexpr std::size_t kMostSlots = 1024;
  const std::size_t width =
      std::max(steps_in(std::chrono::hours(1), history.step), divide_up(history.steps, kMostSlots));
  Demand demand{.moments = {kMomentBlock, round_up(divide_up(history.steps, width), kMomentBlock)}};
  for (const WorkloadHistory& past : history.workloads) {
    Profile& profile = demand.workloads.emplace_back();
    if (past.empty()) continue;
    profile.cpu.levels.resize(demand.moments.cpu);
    for (const float peak : slot_peaks(past.usage.memory, width))
      profile.memory.levels.push_back(is_known(peak) ? to_level(peak * kLevelsPerSample.memory) : 0);
    profile.memory.levels.resize(demand.moments.memory);
    profile.memory.peak = std::ranges::max(profile.memory.levels);
  }
  return demand;
}

}  // namespace

Setting::Setting(const Snapshot& snapshot, const PlanOptions& options, const Demand& demand,
                 const std::vector<ExpectedReplicas>& expected, const History& history)
    : policy(policy_of(options)),
      cluster(snapshot, options, policy.heeds_lines ? expected : std::vector<ExpectedReplicas>()),
      preferences(cluster),
      sizes(cluster),
      prices(cluster),
      traffic(cluster, prices),
      memory_only(policy.heeds_lines ? Demand() : past_memory(history)),
      problem{cluster,
              sizes,
              demand,
              prices,
              preferences,
              options.drain,
              policy.heeds_lines ? demand : memory_only,
              policy.heeds_lines,
              policy.follows_costs && !traffic.empty() ? &traffic : nullptr} {}

}  // namespace plimsoll
