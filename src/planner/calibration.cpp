#include "planner/calibration.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "cost/pooled_load.h"
#include "forecast/demand_forecast.h"

namespace plimsoll {
namespace {

// A week cannot show events rarer than weekly, so a quiet backtest never takes the headroom below this.
constexpr PerMetric<double> kLeastHeadroom{1, 2};
// Used when the history is too short, or the cluster too small, for a backtest to confirm the risk.
constexpr PerMetric<double> kUntestedHeadroom{3, 6};
constexpr double kMostHeadroom = 1000;
constexpr std::size_t kMostDaysReplayed = 7;
constexpr std::size_t kShuffles = 6;
constexpr std::size_t kMostSampledPods = 2000;
constexpr std::size_t kMostPodsOnNode = 110;
constexpr double kOneSided95 = 1.645;

struct Sampled {
  WorkloadId workload;
  std::size_t replicas;
};

// One replayed node, which is taken to be exactly as large as its line.
struct Trial {
  // For each step in which usage passed the forecast peak: the headroom that would have covered it.
  PerMetric<std::vector<float>> needed;
  std::size_t steps = 0;
};

std::vector<Sampled> sample_pods(const Snapshot& snapshot, const History& history, Random& random) {
  std::vector<Sampled> sample;
  std::size_t pods = 0;
  for (const WorkloadId id : history.workloads.ids()) {
    if (history.workloads[id].empty() || snapshot.workloads[id].kind == "DaemonSet") continue;
    sample.push_back({id, snapshot.workloads[id].pods.size()});
    pods += sample.back().replicas;
  }
  const double share = std::min(
      1.0, static_cast<double>(kMostSampledPods) / static_cast<double>(std::max<std::size_t>(pods, 1)));
  for (Sampled& entry : sample)
    entry.replicas = static_cast<std::size_t>(static_cast<double>(entry.replicas) * share + random.unit());
  std::erase_if(sample, [](const Sampled& entry) { return entry.replicas == 0; });
  return sample;
}

// Forecasts with the steps from `origin` to `end` hidden, packs, and replays those steps.
class Fold {
 public:
  Fold(const History& history, const std::vector<Sampled>& sample, std::size_t origin, std::size_t end,
       PerMetric<double> node)
      : history_(history), origin_(origin), end_(end), node_(node) {
    // The latest days are forecast from their past alone, as a plan is.
    const Forecaster forecaster(history.step, end == history.steps ? origin : history.steps,
                                history.step * static_cast<std::int64_t>(end - origin));
    moments_ = forecaster.moments();
    for (const Sampled& entry : sample) {
      Usage usage = history.workloads[entry.workload].usage;
      for (std::vector<float>* samples : {&usage.cpu, &usage.memory})
        std::ranges::fill(std::span(*samples).subspan(origin, end - origin), kUnknown);
      const auto trusted = [&](Metric metric) {
        return coverage(usage[metric], history.step) >= kHistoryToTrust;
      };
      if (!std::ranges::all_of(kMetrics, trusted)) continue;
      members_.push_back({entry.workload, entry.replicas, forecaster.profile(usage)});
    }
    std::vector<Profile*> profiles;
    profiles.reserve(members_.size());
    for (Member& member : members_) profiles.push_back(&member.profile);
    share_surges(profiles);
  }

  [[nodiscard]] std::vector<Trial> run(Seed seed) const {
    if (members_.empty()) return {};
    Random random(seed);
    std::vector<std::pair<double, const Member*>> order;
    std::size_t pods = 0;
    PerMetric<double> mean{};
    for (const Member& member : members_) {
      const Profile& profile = member.profile;
      order.emplace_back(
          -(0.7 + 0.6 * random.unit()) * fill(profile.cpu.peak, profile.memory.peak * kMebibyte), &member);
      pods += member.replicas;
      for (const Metric metric : kMetrics)
        mean[metric] += static_cast<double>(member.replicas) * profile[metric].mean;
    }
    std::ranges::sort(order);

    // A first packing, on the nodes that the mean load needs, shows how many the lines need.
    const auto nodes_for = [&](double fill) {
      return std::clamp(static_cast<std::size_t>(std::ceil(fill)), 1 + (pods - 1) / kMostPodsOnNode, pods);
    };
    PerMetric<std::int64_t> lines{};
    for (const Bin& bin :
         pack(order, nodes_for(std::max(mean.cpu / node_.cpu, mean.memory * kMebibyte / node_.memory)))) {
      for (const Metric metric : kMetrics) lines[metric] += bin.load[metric].line();
    }
    std::vector<Trial> trials;
    for (const Bin& bin : pack(order, nodes_for(fill(lines.cpu, lines.memory))))
      trials.push_back(replay(bin));
    return trials;
  }

 private:
  struct Member {
    WorkloadId workload;
    std::size_t replicas;
    Profile profile;
  };
  struct Bin {
    PerMetric<PooledLoad> load;
    std::vector<const Member*> pods;
  };

  [[nodiscard]] double fill(std::int64_t cpu, std::int64_t memory) const {
    return std::max(static_cast<double>(cpu) / node_.cpu, static_cast<double>(memory) / node_.memory);
  }

  // Each pod goes to the node that it leaves least full, which is what evening out the risk comes to.
  [[nodiscard]] std::vector<Bin> pack(const std::vector<std::pair<double, const Member*>>& order,
                                      std::size_t nodes) const {
    std::vector<Bin> bins(nodes, Bin{{PooledLoad(Metric::cpu, moments_.cpu, kLeastHeadroom.cpu),
                                      PooledLoad(Metric::memory, moments_.memory, kLeastHeadroom.memory)}});
    std::vector<double> fills(nodes);
    for (const auto& entry : order) {
      const Member* member = entry.second;
      const PerMetric<Charge> charge{{&member->profile.cpu, member->workload},
                                     {&member->profile.memory, member->workload}};
      const auto fill_with_one = [&](const Bin& bin) {
        return fill(bin.load.cpu.line(charge.cpu, {}), bin.load.memory.line(charge.memory, {}));
      };
      std::ranges::transform(bins, fills.begin(), fill_with_one);
      for (std::size_t replica = 0; replica < member->replicas; ++replica) {
        const auto least = std::ranges::min_element(fills);
        Bin& emptiest = bins[static_cast<std::size_t>(least - fills.begin())];
        for (const Metric metric : kMetrics) emptiest.load[metric].apply(charge[metric], {});
        emptiest.pods.push_back(member);
        *least = fill_with_one(emptiest);
      }
    }
    return bins;
  }

  [[nodiscard]] Trial replay(const Bin& bin) const {
    Trial trial;
    for (const Metric metric : kMetrics) {
      std::vector<double> used(end_ - origin_);
      std::vector<bool> observed(used.size());
      for (const Member* member : bin.pods) {
        const Samples samples =
            Samples(history_.workloads[member->workload].usage[metric]).subspan(origin_, used.size());
        for (std::size_t step = 0; step < used.size(); ++step) {
          used[step] += is_known(samples[step]) ? samples[step] * kLevelsPerSample[metric]
                                                : member->profile[metric].mean;
          if (is_known(samples[step])) observed[step] = true;
        }
      }
      const PooledLoad& load = bin.load[metric];
      for (const double level : used) {
        if (level > load.peak())
          trial.needed[metric].push_back(
              static_cast<float>((level - load.peak()) / std::max(load.surge(), 1.0)));
      }
      trial.steps =
          std::max(trial.steps, static_cast<std::size_t>(std::count(observed.begin(), observed.end(), true)));
    }
    return trial;
  }

  const History& history_;
  std::size_t origin_;
  std::size_t end_;
  PerMetric<double> node_;
  PerMetric<std::size_t> moments_{};
  std::vector<Member> members_;
};

struct Overload {
  double share = 0;
  double bound = 0;
};

// Steps on one node are far from independent, so the error is measured between whole trials; and
// shuffles replay the same days, so they do not add evidence.
Overload overload(const std::vector<Trial>& trials, Metric metric, double headroom) {
  double sum = 0;
  double squares = 0;
  double steps = 0;
  for (const Trial& trial : trials) {
    const auto over =
        std::ranges::count_if(trial.needed[metric], [&](float needed) { return needed > headroom; });
    const double share = static_cast<double>(over) / static_cast<double>(trial.steps);
    sum += share;
    squares += share * share;
    steps += static_cast<double>(trial.steps);
  }
  const auto count = static_cast<double>(trials.size());
  const double mean = sum / count;
  const double error = std::sqrt(std::max(squares / count - mean * mean, 0.0) * kShuffles / count);
  // With no overload seen, the rule of three gives the bound.
  return {mean, std::min(std::max(mean + kOneSided95 * error, 3.0 * kShuffles / steps), 1.0)};
}

template <class IsEnough>
double least_headroom(Metric metric, PerMetric<double> floor, IsEnough is_enough) {
  constexpr double kGrowth = 1.03;
  // The same steps whatever the floor, or a higher floor could end on a lower step.
  double headroom = kLeastHeadroom[metric];
  while (headroom < kMostHeadroom && !is_enough(headroom)) headroom *= kGrowth;
  return std::max(headroom, floor[metric]);
}

}  // namespace

PerMetric<double> average_node(const Snapshot& snapshot) {
  PerMetric<double> size{1, 1};
  const auto nodes = static_cast<double>(snapshot.nodes.size());
  for (const Node& node : snapshot.nodes) {
    size.cpu += static_cast<double>(node.allocatable.cpu.value) / nodes;
    size.memory += static_cast<double>(node.allocatable.memory.value) / nodes;
  }
  return size;
}

PerMetric<double> attainable(PerMetric<double> headroom, const Demand& demand, const Snapshot& snapshot) {
  constexpr double kAlmostFull = 0.95;
  const PerMetric<double> node = average_node(snapshot);
  for (const Metric metric : kMetrics) {
    if (headroom[metric] <= kUntestedHeadroom[metric]) continue;
    const double capacity = kAlmostFull * node[metric] / static_cast<double>(kLevelUnit[metric]);
    std::vector<float> alone;
    for (const Profile& profile : demand.workloads) {
      const Series& series = profile[metric];
      if (series.surge > 0) alone.push_back(static_cast<float>((capacity - series.peak) / series.surge));
    }
    if (!alone.empty())
      headroom[metric] = std::clamp<double>(median_of(alone), kUntestedHeadroom[metric], headroom[metric]);
  }
  return headroom;
}

Calibration calibrate(const Snapshot& snapshot, const History& history, const PlanOptions& options) {
  const std::size_t day = steps_in(std::chrono::days(1), history.step);
  const std::size_t to_learn_from = std::max(steps_in(kHistoryToTrust, history.step), history.steps / 2);
  if (history.steps < to_learn_from + day) return {kUntestedHeadroom};
  const std::size_t length =
      std::clamp(steps_in(options.horizon, history.step), day, history.steps - to_learn_from);
  const std::size_t folds =
      std::max<std::size_t>(std::min(history.steps, kMostDaysReplayed * day) / length, 1);

  Random random(options.seed);
  const std::vector<Sampled> sample = sample_pods(snapshot, history, random);
  const std::uint64_t seeds = random.next();
  std::vector<std::vector<Trial>> results(folds * kShuffles);
  tbb::parallel_for(std::size_t{0}, folds, [&](std::size_t back) {
    const std::size_t end = history.steps - back * length;
    const Fold fold(history, sample, end - length, end, average_node(snapshot));
    tbb::parallel_for(back * kShuffles, (back + 1) * kShuffles,
                      [&](std::size_t run) { results[run] = fold.run(Seed{seeds + run}); });
  });
  std::vector<Trial> trials;
  for (std::vector<Trial>& result : results) std::ranges::move(result, std::back_inserter(trials));
  std::erase_if(trials, [](const Trial& trial) { return trial.steps == 0; });
  if (trials.empty()) return {kUntestedHeadroom};

  const bool confirmable = overload(trials, Metric::cpu, kMostHeadroom).bound <= options.risk;
  const PerMetric<double> least = confirmable ? kLeastHeadroom : kUntestedHeadroom;
  Calibration result;
  result.headroom.cpu = least_headroom(Metric::cpu, least, [&](double headroom) {
    const Overload cpu = overload(trials, Metric::cpu, headroom);
    return cpu.bound <= options.risk || cpu.share == 0;
  });
  result.headroom.memory = least_headroom(Metric::memory, least, [&](double headroom) {
    return overload(trials, Metric::memory, headroom).share == 0;
  });
  const Overload cpu = overload(trials, Metric::cpu, result.headroom.cpu);
  result.backtest = {.days = folds * length / day,
                     .cpu_overload = cpu.share,
                     .cpu_overload_bound = cpu.bound,
                     .memory_overload = overload(trials, Metric::memory, result.headroom.memory).share};
  return result;
}

}  // namespace plimsoll
