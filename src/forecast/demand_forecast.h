// Turns a workload's history into the series that a node must have room for: the peak of each past slot,
// then the forecast over the horizon, and the scale on which it has exceeded what other days showed.
#pragma once

#include "forecast/blend.h"
#include "forecast/predictor.h"

namespace plimsoll {

// With less history than this, a workload is never charged less than its requests.
inline constexpr Seconds kHistoryToTrust = std::chrono::days(2);
// Older CPU usage and replica counts describe another version of the workload. Memory has no such limit.
inline constexpr Seconds kRelevantPast = std::chrono::days(14);

// What a series' forecast moments come from, besides the seasonal model, which they never fall below.
struct Foresight {
  Blend::Choice* choice = nullptr;  // to use `auto`; it is made if empty
  Seconds blend_reach{0};           // how far ahead
  Samples predicted;                // by another model, at the history's step
};

class Forecaster {
 public:
  struct Grid {
    std::size_t first_step;
    std::size_t slot_steps;
    std::size_t past_slots;
    std::size_t future_slots;
    std::size_t open_steps;  // of the last slot, if it is not over
  };

  // It looks at only the first `steps` of each series, which end at `end`. Slots keep to the clock, since
  // otherwise each new sample would change which peaks coincide, and so move pods.
  Forecaster(Seconds step, std::size_t steps, Seconds horizon, Timestamp end = {});

  [[nodiscard]] const Grid& grid(Metric metric) const { return grids_[metric]; }
  [[nodiscard]] PerMetric<std::size_t> moments() const;
  [[nodiscard]] bool trusts(Samples samples, Metric metric) const;
  // No level is below `floor`, in the level's unit, where the history is too short to trust.
  [[nodiscard]] Profile profile(const Usage& usage, PerMetric<std::int32_t> floor = {},
                                const PerMetric<Foresight>& foresight = {}) const;
  [[nodiscard]] std::size_t steps_ahead() const;

 private:
  [[nodiscard]] Samples seen(Samples samples, Metric metric) const;
  [[nodiscard]] Series series(Samples samples, Metric metric, std::int32_t floor,
                              const Foresight& foresight) const;

  Seconds step_;
  std::size_t steps_;
  PerMetric<Grid> grids_;
};

// A workload that has been quiet so far may still surge as its neighbours do, so each surge takes in
// the root mean square of them all.
void share_surges(const std::vector<Profile*>& profiles);

using Choices = IdVector<WorkloadId, PerMetric<Blend::Choice>>;

// The default is the seasonal model alone, and no `recent` or `ahead`.
struct DemandRecipe {
  // When false, the levels are only the latest sample, for a policy that reads none.
  bool with_moments = true;
  Choices* choices = nullptr;  // for `auto` to feed the moments; those that are empty are made
  Seconds blend_reach{0};
  const Predictor* predictor = nullptr;
  bool predictor_feeds_moments = false;
  std::size_t recent_steps = 0;
  std::size_t steps_ahead = 0;  // these need the predictor
};

// Those of the workloads that have usage, in order.
[[nodiscard]] std::vector<Past> pasts_of(const History& history);

// `requests` holds each workload's largest request, in the levels' units. Headroom is left at zero.
[[nodiscard]] Demand forecast_demand(const History& history, Seconds horizon,
                                     const IdVector<WorkloadId, PerMetric<std::int32_t>>& requests,
                                     const DemandRecipe& recipe = {});

// The most replicas that ran together for long enough not to be a rollout's overlap.
[[nodiscard]] std::size_t peak_replicas(const WorkloadHistory& workload, Seconds step);

}  // namespace plimsoll
