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

}  // namespace plimsoll::baselines
