#include "forecast/demand_forecast.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "forecast/models.h"
#include "forecast/seasonal.h"
#include "model/rounding.h"

namespace plimsoll {
namespace {

// Within a slot, every workload is taken to peak at once. That covers peaks that drift a little.
constexpr PerMetric<Seconds> kSlot{std::chrono::minutes(30), std::chrono::hours(1)};
// Even a workload that has never surprised can.
constexpr double kSurgeShareOfPeak = 0.05;
constexpr Seconds kLongestRolloutOverlap = std::chrono::minutes(30);

// The root mean square by which slots exceeded the same time of every other day.
double surprise(Samples slots, std::size_t slots_in_day) {
  double squares = 0;
  for (std::size_t time = 0; time < slots_in_day; ++time) {
    float highest = 0;
    float second = 0;
    std::size_t days = 0;
    for (std::size_t slot = time; slot < slots.size(); slot += slots_in_day) {
      if (!is_known(slots[slot])) continue;
      second = std::max(second, std::min(highest, slots[slot]));
      highest = std::max(highest, slots[slot]);
      ++days;
    }
    if (days > 1) squares += static_cast<double>(highest - second) * (highest - second);
  }
  return std::sqrt(squares / static_cast<double>(std::ranges::count_if(slots, is_known)));
}

// The level at which busy CPU has flattened out on three days or more, as it does at a limit or when all of
// its threads are at work. A series that is merely steady has none, since it may be idle.
std::optional<float> plateau_of(Samples slots, std::size_t slots_in_day) {
  constexpr float kNearTop = 0.99F;
  constexpr float kLeastCores = 0.5F;
  constexpr std::ptrdiff_t kFewestDays = 3;
  constexpr std::ptrdiff_t kFewestSlots = 8;
  const float top = max_of(slots);
  const auto reaches_top = [&](float peak) { return peak >= kNearTop * top; };
  if (top < kLeastCores || std::ranges::count_if(slots, reaches_top) < kFewestSlots ||
      std::ranges::count_if(slot_peaks(slots, slots_in_day), reaches_top) < kFewestDays ||
      top < 2 * quantile_of(slots, 0.1))
    return std::nullopt;
  return top;
}

// Such a series may reach its plateau at other times but not pass it, so its surges join its levels.
void fold_surge_in(Series& series, std::int32_t plateau) {
  constexpr std::int32_t kSurges = 8;
  for (std::int32_t& level : series.levels) level = std::min(level + kSurges * series.surge, plateau);
  series.surge = 0;
}

bool has_plateau(const Series& series) { return series.surge == 0 && series.peak > 0; }

Series scaled(Series series, float factor) {
  for (std::int32_t* level : {&series.peak, &series.mean, &series.surge})
    *level = to_level(*level * double{factor});
  for (std::int32_t& level : series.levels) level = to_level(level * double{factor});
  for (std::vector<float>* samples : {&series.recent, &series.ahead}) {
    for (float& sample : *samples) sample *= factor;
  }
  return series;
}

void raise_forecast(std::vector<float>& forecast, Samples other) {
  for (std::size_t slot = 0; slot < other.size(); ++slot)
    forecast[slot] = std::max(forecast[slot], other[slot]);
}

// A metric that has no sample counts at the request.
float level_of(float sample, Metric metric, std::int32_t request) {
  return is_known(sample) ? static_cast<float>(sample * kLevelsPerSample[metric])
                          : static_cast<float>(request);
}

Profile latest_profile(const Usage& usage, PerMetric<std::int32_t> request) {
  Profile profile;
  for (const Metric metric : kMetrics) {
    const std::int32_t level = to_level(level_of(last_of(usage[metric]), metric, request[metric]));
    profile[metric] = {.levels = std::vector(kMomentBlock, level), .peak = level, .mean = level};
  }
  return profile;
}

// A gap takes the sample before it, and the time before the first sample takes that one.
std::vector<float> latest_samples(Samples samples, std::size_t count) {
  const std::size_t held = std::min(count, samples.size());
  std::vector<float> latest(count + 1, kUnknown);
  latest.front() = last_of(samples.first(samples.size() - held));
  std::ranges::copy(samples.last(held), latest.end() - static_cast<std::ptrdiff_t>(held));
  latest = carried_over_gaps(latest);
  latest.erase(latest.begin());
  return latest;
}

void add_outlook(Profile& profile, const Usage& usage, const Prediction& prediction,
                 PerMetric<std::int32_t> request, const DemandRecipe& recipe) {
  for (const Metric metric : kMetrics) {
    Series& series = profile[metric];
    if (recipe.recent_steps > 0) series.recent = latest_samples(usage[metric], recipe.recent_steps);
    std::copy_n(prediction.median[metric].begin(), recipe.steps_ahead, std::back_inserter(series.ahead));
    for (std::vector<float>* samples : {&series.recent, &series.ahead}) {
      for (float& sample : *samples) sample = level_of(sample, metric, request[metric]);
    }
  }
}

PerMetric<Foresight> foresight_for(WorkloadId id, const Prediction& prediction, const DemandRecipe& recipe) {
  PerMetric<Foresight> foresight;
  for (const Metric metric : kMetrics) {
    if (recipe.choices != nullptr) foresight[metric] = {&(*recipe.choices)[id][metric], recipe.blend_reach};
    if (recipe.predictor_feeds_moments) foresight[metric].predicted = prediction.median[metric];
  }
  return foresight;
}

}  // namespace

Forecaster::Forecaster(Seconds step, std::size_t steps, Seconds horizon, Timestamp end)
    : step_(step), steps_(steps) {
  for (const Metric metric : kMetrics) {
    const std::size_t relevant =
        metric == Metric::cpu ? std::min(steps, steps_in(kRelevantPast, step)) : steps;
    const std::size_t slot_steps = steps_in(kSlot[metric], step);
    const std::size_t open =
        std::min(static_cast<std::size_t>(end.time_since_epoch() / step) % slot_steps, relevant);
    grids_[metric] = {steps - relevant, slot_steps,
                      divide_up(relevant - open, slot_steps) + (open > 0 ? 1 : 0),
                      divide_up(steps_in(horizon, step), slot_steps), open};
  }
}

PerMetric<std::size_t> Forecaster::moments() const {
  const auto padded = [](const Grid& grid) {
    return round_up(grid.past_slots + grid.future_slots, kMomentBlock);
  };
  return {padded(grids_.cpu), padded(grids_.memory)};
}

std::size_t Forecaster::steps_ahead() const {
  return std::max(grids_.cpu.future_slots * grids_.cpu.slot_steps,
                  grids_.memory.future_slots * grids_.memory.slot_steps);
}

Samples Forecaster::seen(Samples samples, Metric metric) const {
  return samples.first(steps_).subspan(grids_[metric].first_step);
}

bool Forecaster::trusts(Samples samples, Metric metric) const {
  return coverage(seen(samples, metric), step_) >= kHistoryToTrust;
}

Series Forecaster::series(Samples samples, Metric metric, std::int32_t floor,
                          const Foresight& foresight) const {
  const Grid& grid = grids_[metric];
  if (floor > 0 && trusts(samples, metric)) floor = 0;
  samples = seen(samples, metric);
  Series series{.levels = std::vector<std::int32_t>(grid.past_slots + grid.future_slots, floor)};

  std::vector<float> slots = slot_peaks(samples.first(samples.size() - grid.open_steps), grid.slot_steps);
  if (grid.open_steps > 0) slots.push_back(max_of(samples.last(grid.open_steps)));
  if (std::ranges::any_of(slots, is_known)) {
    const Seconds slot = step_ * static_cast<std::int64_t>(grid.slot_steps);
    const std::size_t slots_in_day = steps_in(std::chrono::days(1), slot);
    const SeasonalModel model(slots, slot);
    std::vector<float> moments = model.filled();
    std::vector<float> forecast = model.predict(grid.future_slots);
    if (foresight.choice != nullptr) {
      const Blend blend(slots, slot, std::min(grid.future_slots, steps_in(foresight.blend_reach, slot)));
      if (foresight.choice->empty()) *foresight.choice = blend.choose();
      raise_forecast(forecast, blend.median(*foresight.choice));
    }
    if (!foresight.predicted.empty())
      raise_forecast(forecast, slot_peaks(foresight.predicted.first(grid.future_slots * grid.slot_steps),
                                          grid.slot_steps));
    std::ranges::copy(forecast, std::back_inserter(moments));
    const double unit = kLevelsPerSample[metric];
    std::ranges::transform(moments, series.levels.begin(),
                           [&](float amount) { return std::max(to_level(amount * unit), floor); });
    series.surge =
        to_level(unit * std::hypot(surprise(slots, slots_in_day), kSurgeShareOfPeak * max_of(moments)));
    if (const std::optional<float> plateau =
            metric == Metric::cpu && floor == 0 ? plateau_of(slots, slots_in_day) : std::nullopt)
      fold_surge_in(series, to_level(*plateau * unit));
  }
  series.peak = std::ranges::max(series.levels);
  series.mean = static_cast<std::int32_t>(
      std::reduce(series.levels.begin(), series.levels.end(), std::int64_t{0}) / std::ssize(series.levels));
  series.levels.resize(moments()[metric]);
  return series;
}

Profile Forecaster::profile(const Usage& usage, PerMetric<std::int32_t> floor,
                            const PerMetric<Foresight>& foresight) const {
  return {series(usage.cpu, Metric::cpu, floor.cpu, foresight.cpu),
          series(usage.memory, Metric::memory, floor.memory, foresight.memory)};
}

void share_surges(const std::vector<Profile*>& profiles) {
  for (const Metric metric : kMetrics) {
    double squares = 0;
    for (const Profile* profile : profiles) {
      // A workload with a plateau still shows how large a neighbour's surge could be.
      const Series& series = (*profile)[metric];
      squares += std::pow(has_plateau(series) ? 2 * kSurgeShareOfPeak * series.peak : series.surge, 2);
    }
    const double typical = std::sqrt(squares / static_cast<double>(profiles.size()));
    for (Profile* profile : profiles) {
      Series& series = (*profile)[metric];
      if (!has_plateau(series)) series.surge = to_level(std::hypot(series.surge, typical));
    }
  }
}

std::vector<Past> pasts_of(const History& history) {
  std::vector<Past> pasts;
  for (const WorkloadHistory& workload : history.workloads) {
    if (!workload.empty()) pasts.push_back(past_of(workload.usage));
  }
  return pasts;
}

Demand forecast_demand(const History& history, Seconds horizon,
                       const IdVector<WorkloadId, PerMetric<std::int32_t>>& requests,
                       const DemandRecipe& recipe) {
  if (history.empty() || history.workloads.empty()) return {};
  const Forecaster forecaster(history.step, history.steps, horizon,
                              history.start + history.step * static_cast<std::int64_t>(history.steps));
  Demand demand{.moments = recipe.with_moments ? forecaster.moments()
                                               : PerMetric<std::size_t>{kMomentBlock, kMomentBlock},
                .step = history.step};
  demand.workloads.resize(history.workloads.size());
  std::vector<WorkloadId> used;
  std::vector<Profile*> profiles;
  for (const WorkloadId id : history.workloads.ids()) {
    if (history.workloads[id].empty()) continue;
    used.push_back(id);
    profiles.push_back(&demand.workloads[id]);
  }
  const std::size_t count =
      std::max(recipe.steps_ahead, recipe.predictor_feeds_moments ? forecaster.steps_ahead() : 0);
  const std::vector<Prediction> predictions =
      count == 0 ? std::vector<Prediction>(used.size()) : recipe.predictor->predict(pasts_of(history), count);
  tbb::parallel_for(std::size_t{0}, used.size(), [&](std::size_t at) {
    const WorkloadId id = used[at];
    const Usage& usage = history.workloads[id].usage;
    *profiles[at] = recipe.with_moments
                        ? forecaster.profile(usage, requests[id], foresight_for(id, predictions[at], recipe))
                        : latest_profile(usage, requests[id]);
    add_outlook(*profiles[at], usage, predictions[at], requests[id], recipe);
  });
  share_surges(profiles);
  for (const WorkloadId id : used) {
    const Profile& shared = demand.workloads[id];
    for (const ReplicaSkew& skew : history.workloads[id].skews) {
      if (skew.cpu_factor < 1 && recipe.with_moments &&
          !forecaster.trusts(history.workloads[id].usage.cpu, Metric::cpu))
        continue;
      demand.skewed[skew.pod] = {scaled(shared.cpu, skew.cpu_factor), shared.memory};
    }
  }
  return demand;
}

std::size_t peak_replicas(const WorkloadHistory& workload, Seconds step) {
  std::span<const std::uint32_t> counts = workload.replicas;
  counts = counts.last(std::min(counts.size(), steps_in(kRelevantPast, step)));
  const std::size_t window = steps_in(kLongestRolloutOverlap, step) + 1;
  std::uint32_t peak = 0;
  for (std::size_t first = 0; first + window <= counts.size(); ++first) {
    if (counts[first] > peak) peak = std::max(peak, std::ranges::min(counts.subspan(first, window)));
  }
  return peak;
}

}  // namespace plimsoll
