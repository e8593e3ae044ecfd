// Other people's schedulers and sizers, to compare with. docs/policies/baselines.md gives each one's rule
// and where it departs from its original.
#pragma once

#include "policies/policy.h"

namespace plimsoll::baselines {

Target least_allocated(const Problem& problem, const SearchLimits& limits);
Target most_allocated(const Problem& problem, const SearchLimits& limits);
// most_allocated, with the descheduler's HighNodeUtilization.
Target descheduled(const Problem& problem, const SearchLimits& limits);
Target at_random(const Problem& problem, const SearchLimits& limits);
Target swarm(const Problem& problem, const SearchLimits& limits);

// It reads the latest sample, and the others stand in for a missed scrape.
inline constexpr OutlookNeed kTrimaranOutlook{.recent_steps = 3};
Target trimaran(const Problem& problem, const SearchLimits& limits);

inline constexpr OutlookNeed kForecastFitOutlook{.steps_ahead = 20};
Target forecast_fit(const Problem& problem, const SearchLimits& limits);

double vpa_request(const UsageToSize& usage);
double krr_request(const UsageToSize& usage);

inline constexpr Policy kLeastAllocated{
    .name = "least-allocated", .choose = least_allocated, .heeds_lines = false};
inline constexpr Policy kMostAllocated{
    .name = "most-allocated", .choose = most_allocated, .heeds_lines = false};
inline constexpr Policy kRandom{.name = "random", .choose = at_random, .heeds_lines = false};
inline constexpr Policy kSwarm{.name = "swarm", .choose = swarm, .heeds_lines = false, .counts_pods = true};
inline constexpr Policy kTrimaran{
    .name = "trimaran", .choose = trimaran, .outlook = kTrimaranOutlook, .heeds_lines = false};
inline constexpr Policy kForecastFit{
    .name = "forecast-fit", .choose = forecast_fit, .outlook = kForecastFitOutlook, .heeds_lines = false};
inline constexpr Policy kVpa{
    .name = "vpa", .choose = descheduled, .heeds_lines = false, .sizer = vpa_request};
inline constexpr Policy kKrr{
    .name = "krr", .choose = descheduled, .heeds_lines = false, .sizer = krr_request};

}  // namespace plimsoll::baselines
