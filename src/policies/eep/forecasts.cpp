#include "policies/eep/forecasts.h"

#include "rules/requests.h"

namespace plimsoll::eep {
namespace {

constexpr BoostingOptions kBoosting{.rounds = 50, .depth = 3, .rate = 0.1F};
// These bound the time of training, however large the cluster and long its history.
constexpr std::size_t kMostSeries = 64;
constexpr std::size_t kMostSlots = 2016;
constexpr std::size_t kMostRows = 2048;
// The last class stands for this many replicas or more.
constexpr float kMostGrowth = 4;

using Features = std::array<float, kLags>;
using SeriesList = std::vector<std::vector<float>>;

// The latest sample, and the earlier ones as differences from it, so that one model serves every level.
Features features_of(Samples past) {
  Features features{};
  std::ranges::transform(past.last(kLags), features.begin(),
                         [&](float sample) { return sample - past.back(); });
  features.back() = past.back();
  return features;
}

// What was known `horizon` slots before the one that follows `recent`.
Samples known_before(Samples recent, std::size_t horizon) {
  return recent.first(recent.size() + 1 - horizon);
}

// Windows of the series, with `label(past, sample before the target, target)`. As in Series::recent, the time
// before a series' first sample takes that one.
template <class Label>
LabelledRows rows_of(const SeriesList& list, std::size_t horizon, Label label) {
  const std::size_t origins = list.front().size() - std::min(horizon, list.front().size());
  const std::size_t windows = origins * list.size();
  LabelledRows rows{.features = {.rows = std::min(windows, kMostRows), .columns = kLags}};
  Random random(Seed{horizon});
  for (std::size_t row = 0; row < rows.features.rows; ++row) {
    const std::size_t window = windows > kMostRows ? random.below(windows) : row;
    const std::vector<float>& series = list[window / origins];
    const std::size_t origin = window % origins;
    Features past{};
    for (std::size_t lag = 0; lag < kLags; ++lag)
      past[kLags - 1 - lag] = series[origin - std::min(lag, origin)];
    std::ranges::copy(features_of(past), std::back_inserter(rows.features.values));
    rows.labels.push_back(label(series[origin], series[origin + horizon - 1], series[origin + horizon]));
  }
  return rows;
}

template <class T>
void keep_a_sample(std::vector<T>& items) {
  Random(Seed{}).shuffle(items);
  items.resize(std::min(items.size(), kMostSeries));
}

// The fuller of CPU and memory, had the node always held the pods that it has now.
std::vector<float> utilisation_history(const Snapshot& snapshot, const History& history, NodeId node,
                                       const std::vector<PodId>& pods) {
  const auto amount = [](const Resources& resources, Metric metric) {
    return metric == Metric::cpu ? in_cores(resources.cpu) : static_cast<double>(resources.memory.value);
  };
  const std::size_t slots = std::min(history.steps, kMostSlots);
  std::vector<float> fullest(slots);
  for (const Metric metric : kMetrics) {
    const double whole = amount(snapshot.nodes[node].allocatable, metric);
    if (whole <= 0) continue;
    std::vector<double> sums(slots);
    for (const PodId id : pods) {
      const Pod& pod = snapshot.pods[id];
      const Samples samples = history.workloads[pod.workload].usage[metric];
      const std::vector<float> used =
          samples.empty() ? std::vector(slots, kUnknown) : carried_over_gaps(samples.last(slots));
      const double request = amount(effective_request(*pod.spec), metric);
      for (std::size_t slot = 0; slot < slots; ++slot)
        sums[slot] += is_known(used[slot]) ? used[slot] : request;
    }
    for (std::size_t slot = 0; slot < slots; ++slot)
      fullest[slot] = std::max(fullest[slot], static_cast<float>(std::min(sums[slot] / whole, 1.0)));
  }
  return fullest;
}

SeriesList host_series(const Snapshot& snapshot, const History& history) {
  IdVector<NodeId, std::vector<PodId>> pods(snapshot.nodes.size());
  for (const PodId pod : snapshot.pods.ids()) {
    if (snapshot.pods[pod].node != kNoNode) pods[snapshot.pods[pod].node].push_back(pod);
  }
  const auto has_usage = [&](PodId pod) { return !history.workloads[snapshot.pods[pod].workload].empty(); };
  std::vector<NodeId> hosts;
  for (const NodeId node : pods.ids()) {
    if (std::ranges::any_of(pods[node], has_usage)) hosts.push_back(node);
  }
  keep_a_sample(hosts);
  SeriesList list;
  for (const NodeId node : hosts) list.push_back(utilisation_history(snapshot, history, node, pods[node]));
  return list;
}

// None when no workload has grown. The sample has the steady ones too, or the odds would be wrong.
SeriesList replica_series(const History& history) {
  std::vector<WorkloadId> workloads;
  for (const WorkloadId id : history.workloads.ids()) {
    if (history.workloads[id].replicas.size() == history.steps) workloads.push_back(id);
  }
  keep_a_sample(workloads);
  SeriesList list;
  for (const WorkloadId id : workloads) {
    const auto counts = std::span(history.workloads[id].replicas).last(std::min(history.steps, kMostSlots));
    list.emplace_back(counts.begin(), counts.end());
  }
  const auto never_grows = [](Samples counts) { return std::ranges::is_sorted(counts, std::greater()); };
  return std::ranges::all_of(list, never_grows) ? SeriesList() : list;
}

}  // namespace

std::vector<Group> grouped(std::vector<double> forecasts, std::size_t kappa) {
  std::ranges::sort(forecasts);
  struct Split {
    double scatter = INFINITY;
    std::vector<Group> groups;
  };
  // For each count of the lowest forecasts, their best split into as many groups as there have been rounds.
  std::vector<Split> best(forecasts.size() + 1);
  best.front().scatter = 0;
  for (std::size_t round = 0; round < std::min(kappa, forecasts.size()); ++round) {
    for (std::size_t end = forecasts.size(); end > 0; --end) {
      if (end < forecasts.size() && forecasts[end - 1] == forecasts[end]) continue;
      double sum = 0;
      double squares = 0;
      for (std::size_t first = end; first-- > 0;) {
        sum += forecasts[first];
        squares += forecasts[first] * forecasts[first];
        const auto members = static_cast<double>(end - first);
        const double scatter = best[first].scatter + squares - sum * sum / members;
        if (scatter >= best[end].scatter) continue;
        best[end] = {scatter, best[first].groups};
        best[end].groups.push_back({members / static_cast<double>(forecasts.size()), forecasts[end - 1]});
      }
    }
  }
  return best.back().groups;
}

double committed(std::vector<double> forecasts, std::size_t kappa) {
  const auto rank = [](const Group& group) { return std::pair(group.frequency, group.highest); };
  return std::ranges::max(grouped(std::move(forecasts), kappa), {}, rank).highest;
}

std::shared_ptr<const Learned> learn_forecasters(const Snapshot& snapshot, const History& history,
                                                 const PlanOptions& options) {
  if (static_cast<double>(history.steps) < kWarmUp.in(options)) return nullptr;
  const SeriesList hosts = host_series(snapshot, history);
  if (hosts.empty()) return nullptr;
  const SeriesList tenants = replica_series(history);

  const auto change = [](float last, float, float target) { return target - last; };
  const auto growth = [](float, float before, float target) {
    return std::clamp(target - before, 0.F, kMostGrowth);
  };
  const auto forecasters = std::make_shared<Forecasters>();
  const std::size_t horizons = std::min(static_cast<std::size_t>(kOmega.in(options)), history.steps - 1);
  for (std::size_t horizon = 1; horizon <= horizons; ++horizon) {
    forecasters->utilisation.emplace_back(rows_of(hosts, horizon, change), LabelledRows(), kBoosting);
    if (tenants.empty()) continue;
    const LabelledRows rows = rows_of(tenants, horizon, growth);
    BoostingOptions classifier = kBoosting;
    classifier.classes = static_cast<std::size_t>(std::max(std::ranges::max(rows.labels), 1.F)) + 1;
    forecasters->growth.emplace_back(rows, LabelledRows(), classifier);
  }
  return forecasters;
}

Prospects::Prospects(const Demand& demand, const PlanOptions& options)
    : demand_(demand),
      forecasters_(dynamic_cast<const Forecasters*>(demand.learned.get())),
      kappa_(static_cast<std::size_t>(kKappa.in(options))) {
  // In the first ω slots after the warm-up, the paper has not yet stored ω forecasts.
  if (any() && static_cast<double>(demand.steps) >= kWarmUp.in(options) + kOmega.in(options))
    horizons_ = forecasters_->utilisation.size();
}

double Prospects::next_utilisation(Samples recent) const {
  std::vector<double> forecasts;
  for (std::size_t horizon = 1; horizon <= horizons_; ++horizon) {
    const Samples past = known_before(recent, horizon);
    const float change = forecasters_->utilisation[horizon - 1].estimate(features_of(past));
    forecasts.push_back(std::clamp(past.back() + change, 0.F, 1.F));
  }
  return committed(std::move(forecasts), kappa_);
}

const Prospects::Chances& Prospects::chances_of(const std::vector<float>& replicas) {
  Chances& chances = chances_[replicas];
  for (std::size_t horizon = chances.size() + 1; horizon <= horizons_; ++horizon)
    chances.push_back(
        forecasters_->growth[horizon - 1].probabilities(features_of(known_before(replicas, horizon))));
  return chances;
}

Scaling Prospects::next_scaling(std::span<const WorkloadId> residents) {
  if (forecasters_->growth.empty() || demand_.recent_replicas.empty()) return {};
  // At each horizon, the workload that is likeliest to grow, and by how much if it does.
  std::vector<Guess<WorkloadId>> who(horizons_, {.value = kNone<WorkloadId>});
  std::vector<Guess<std::size_t>> how_many(horizons_);
  for (const WorkloadId workload : residents) {
    if (demand_.recent_replicas[workload].empty()) continue;
    const Chances& chances = chances_of(demand_.recent_replicas[workload]);
    for (std::size_t at = 0; at < horizons_; ++at) {
      const double grows = 1 - chances[at].front();
      if (grows <= who[at].probability) continue;
      const auto count = std::max_element(chances[at].begin() + 1, chances[at].end());
      who[at] = {workload, grows};
      how_many[at] = {static_cast<std::size_t>(count - chances[at].begin()), *count};
    }
  }
  for (std::size_t at = 0; at < horizons_; ++at) {
    if (who[at].probability > 0.5) continue;
    who[at] = {kNone<WorkloadId>, 1 - who[at].probability};
    how_many[at] = {};
  }
  const WorkloadId workload = likeliest(who);
  return {workload, workload == kNone<WorkloadId> ? 0 : likeliest(how_many)};
}

}  // namespace plimsoll::eep
