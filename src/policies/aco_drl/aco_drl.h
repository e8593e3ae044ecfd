// ACO-DRL (Rugwiro, Gu and Ding, 2019) bets that tasks finish sooner when they are ordered by deadline and an
// ant colony sends them to idle machines first. These are the policy, its knobs, and approximations of the
// baselines that its paper compares it with.
#pragma once

#include <array>

#include "policies/policy.h"

namespace plimsoll::aco {

inline constexpr std::string_view kName = "aco-drl";

inline constexpr Knob kAnts{.name = "ants", .usual = 20, .least = 1, .most = 200, .whole = true};
// How many of the ants are scouts. One ant always builds.
inline constexpr Knob kScouts{.name = "scouts", .usual = 4, .most = 100, .whole = true};
inline constexpr Knob kIterations{.name = "iterations", .usual = 50, .least = 1, .most = 1000, .whole = true};
inline constexpr Knob kAlpha{.name = "alpha", .usual = 1, .most = 4};
inline constexpr Knob kBeta{.name = "beta", .usual = 1, .most = 4};
inline constexpr Knob kRho{.name = "rho", .usual = 0.1, .most = 1};
// Holt's smoothing.
inline constexpr Knob kLevel{.name = "level", .usual = 0.5, .most = 1};
inline constexpr Knob kTrend{.name = "trend", .usual = 0.3, .most = 1};
// In seconds: the wait after which a task goes first, and the length of one that has no duration.
inline constexpr Knob kPromoteAfter{.name = "promote-after", .usual = 600, .most = 1e7};
inline constexpr Knob kLength{.name = "length", .usual = 600, .least = 1, .most = 1e7};

// Switches for the ablations; `scouts=0` is the fifth.
inline constexpr Knob kQueues{.name = "queues", .usual = 1, .most = 1, .whole = true};
inline constexpr Knob kLearner{.name = "learner", .usual = 1, .most = 1, .whole = true};
inline constexpr Knob kPredictor{.name = "predictor", .usual = 1, .most = 1, .whole = true};
inline constexpr Knob kSleep{.name = "sleep", .usual = 1, .most = 1, .whole = true};

inline constexpr std::array kKnobs{kAnts,  kScouts,       kIterations, kAlpha,  kBeta,    kRho,       kLevel,
                                   kTrend, kPromoteAfter, kLength,     kQueues, kLearner, kPredictor, kSleep};
inline constexpr std::array kGreedyKnobs{kLength};
inline constexpr Knob kParticles{.name = "particles", .usual = 20, .least = 1, .most = 200, .whole = true};
inline constexpr std::array kSwarmKnobs{kParticles, kIterations, kLength};

inline constexpr OutlookNeed kOutlook{.recent_steps = 12};

// For a command to print when the policy has no model.
inline constexpr std::string_view kWithoutModel =
    "aco-drl has no saved model, so it uses its pools and the ant colony alone, with even first pheromone";

Target by_colony(const Problem& problem, const SearchLimits& limits);
[[nodiscard]] MoveReason name_alarms(const Problem& problem);

Target by_deadline(const Problem& problem, const SearchLimits& limits);        // CWSA
Target by_min_min(const Problem& problem, const SearchLimits& limits);         // the Gawali-Shinde heuristic
Target by_makespan_swarm(const Problem& problem, const SearchLimits& limits);  // ACOPSO
Target by_power_swarm(const Problem& problem, const SearchLimits& limits);     // DPRA

inline constexpr Policy kPolicy{.name = kName,
                                .choose = by_colony,
                                .outlook = kOutlook,
                                .heeds_lines = false,
                                .knobs = kKnobs,
                                .waves = {.explain = name_alarms}};
inline constexpr Policy kCwsa{
    .name = "cwsa", .choose = by_deadline, .heeds_lines = false, .knobs = kGreedyKnobs};
inline constexpr Policy kMinMin{
    .name = "min-min", .choose = by_min_min, .heeds_lines = false, .knobs = kGreedyKnobs};
inline constexpr Policy kAcoPso{
    .name = "aco-pso", .choose = by_makespan_swarm, .heeds_lines = false, .knobs = kSwarmKnobs};
inline constexpr Policy kDpra{
    .name = "dpra", .choose = by_power_swarm, .heeds_lines = false, .knobs = kSwarmKnobs};

}  // namespace plimsoll::aco
