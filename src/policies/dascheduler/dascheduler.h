// DAScheduler (Alelyani, Datta and Hassan, 2023) bets that dependencies can be repaired later. It deals new
// pods round the zones, moves dependent containers together one at a time, and then evens out the zones with
// the independent ones.
#pragma once

#include "policies/policy.h"

namespace plimsoll::dascheduler {

// UTS: the most of a node's allocatable that may be requested.
inline constexpr Knob kThreshold{.name = "threshold", .usual = 1, .least = 0.01, .most = 1};
// Whether a dependency counts by its bytes, rather than as 1.
inline constexpr Knob kWeighted{.name = "weighted", .usual = 1, .most = 1, .whole = true};
// The share of a plan's moves in one wave, unless a size is given.
inline constexpr Knob kBatch{.name = "batch", .usual = 0.2, .least = 0.01, .most = 1};
inline constexpr Knob kBatchSize{.name = "batch-size", .most = 1'000'000, .whole = true};
// The ticks within which a migration must pay for itself; zero for no limit.
inline constexpr Knob kPayback{.name = "payback", .most = 1'000'000, .whole = true};
// Grouping does not lower LB to under this percentage.
inline constexpr Knob kLeastBalance{.name = "least-balance", .most = 100};
// Whether independent containers even out the zones.
inline constexpr Knob kEvenOut{.name = "even-out", .usual = 1, .most = 1, .whole = true};
inline constexpr std::array kKnobs{kThreshold, kWeighted,     kBatch,  kBatchSize,
                                   kPayback,   kLeastBalance, kEvenOut};

Target policy(const Problem& problem, const SearchLimits& limits);
// Its first stage alone, with --drain and room for resizes.
[[nodiscard]] Target deal_round(const Problem& problem, const SearchLimits& limits);
[[nodiscard]] bool may_regroup(const Problem& problem, const SearchLimits& limits);
[[nodiscard]] std::size_t batch_size(const PlanOptions& options, std::size_t planned);
[[nodiscard]] MoveReason explain_moves(const Problem& problem);

// The weight of CV against that of the share of dependencies that cross zones.
inline constexpr Knob kZhaoBeta{.name = "beta", .most = 1000};
inline constexpr std::array kZhaoKnobs{kThreshold, kWeighted, kZhaoBeta};

// An approximation of the paper's comparator, by Zhao, Mohamed and Ludwig.
Target zhao_policy(const Problem& problem, const SearchLimits& limits);

inline constexpr Policy kPolicy{.name = "dascheduler",
                                .choose = policy,
                                .heeds_lines = false,
                                .knobs = kKnobs,
                                .waves = {batch_size, explain_moves}};
inline constexpr Policy kZhao{
    .name = "zhao", .choose = zhao_policy, .heeds_lines = false, .knobs = kZhaoKnobs};

}  // namespace plimsoll::dascheduler
