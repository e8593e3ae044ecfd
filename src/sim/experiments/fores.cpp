// The six cases of the FoRES paper: 15 or 50 containers on six small nodes, with requests of 1.5 times the
// peak, the peak, or the median of their usage. The traces are synthetic, since the paper does not name its
// own.
#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "sim/cast.h"
#include "sim/experiments/experiments.h"
#include "sim/experiments/fores_measures.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kForesNodes = 6;
constexpr std::size_t kForesTraces = 50;
constexpr PerMetric<double> kForesNodeSize{4, 12.0 * kGibibyte};
// The paper's scale: the peaks of this many containers fit in the cluster, and those of one more do not.
constexpr PerMetric<std::size_t> kForesPeaksThatFit{34, 40};
// Its three data sets last 12 hours, 7 days and 30 days. Here each hour takes a minute.
constexpr std::array<Seconds, 3> kForesLifetimes{12min, 7 * 24min, 30 * 24min};
constexpr Seconds kForesPast = 50h;
// Just enough for the longest life, if it begins on arrival.
constexpr Seconds kForesDuration = kForesLifetimes.back() + 10min;
constexpr Seconds kForesFirstArrival = 1min;
constexpr Seconds kForesArrivalGap = 5s;

enum class Allocation : std::uint8_t { over, adequate, under };

// Its peak is between 1 and 10, and small peaks are the more common.
std::vector<float> fores_trace(Metric metric, double peak_hour, const Script& script, Random& random) {
  // Memory moves a third as much as CPU does.
  const double swing = metric == Metric::cpu ? 1 : 1.0 / 3;
  const LoadShape shape{.level = 1,
                        .trend = swing * draw_between(-0.05, 0.05, random),
                        .daily = swing * draw_between(0.1, 0.6, random),
                        .peak_hour = peak_hour,
                        .noise = swing * draw_between(0.03, 0.15, random),
                        .bursts_per_day = draw_between(0, 4, random),
                        .burst_size = swing};
  std::vector<float> samples = generate_load(shape, script, random);
  const auto factor = static_cast<float>(std::pow(10, random.unit())) / std::ranges::max(samples);
  for (float& sample : samples) sample *= factor;
  return samples;
}

// Scales them so that the cluster runs out halfway through the first peak that must not fit.
void scale_to_fores_cluster(std::vector<PerMetric<std::vector<float>>>& traces, Metric metric) {
  const std::size_t fitting = kForesPeaksThatFit[metric];
  double peaks = std::ranges::max(traces[fitting][metric]) / 2;
  for (const auto& trace : std::span(traces).first(fitting)) peaks += std::ranges::max(trace[metric]);
  const auto factor = static_cast<float>(kForesNodes * kForesNodeSize[metric] / peaks);
  for (auto& trace : traces) {
    for (float& sample : trace[metric]) sample *= factor;
  }
}

double fores_request(std::vector<float> samples, Allocation allocation) {
  if (allocation != Allocation::under)
    return (allocation == Allocation::over ? 1.5 : 1) * std::ranges::max(samples);
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

Script fores_script(Seed seed, std::size_t containers, Allocation allocation) {
  Script script{.duration = kForesDuration, .autoscaler = {.enabled = false}, .seed = seed};
  script.past_steps = steps_covering(script, kForesPast);
  for (std::size_t number = 1; number <= kForesNodes; ++number)
    script.machines.add(
        make_machine(fmt::format("worker-{}", number),
                     cores_and_gibibytes(kForesNodeSize.cpu, kForesNodeSize.memory / kGibibyte)));

  // Every case of a seed has the same traces.
  Random random = random_for(seed, "traces");
  std::vector<PerMetric<std::vector<float>>> traces(kForesTraces);
  for (auto& trace : traces) {
    const double peak_hour = draw_between(0, 24, random);
    for (const Metric metric : kMetrics) trace[metric] = fores_trace(metric, peak_hour, script, random);
  }
  for (const Metric metric : kMetrics) scale_to_fores_cluster(traces, metric);

  for (std::size_t number = 0; number < containers; ++number) {
    auto& [cpu, memory] = traces[number];
    const Resources requests{
        .cpu = {to_level(fores_request(cpu, allocation) * kLevelsPerSample.cpu)},
        .memory = {to_level(fores_request(memory, allocation) * kLevelsPerSample.memory) * kMebibyte}};
    App app = make_job(fmt::format("container-{:02}", number), requests,
                       kForesLifetimes[number % kForesLifetimes.size()]);
    // As the paper's containers do, it has a past from earlier runs.
    Owner schedule = app.owners.front();
    schedule.kind = "CronJob";
    app.owners.front().controller = {schedule.kind, schedule.name};
    app.owners.insert(app.owners.begin(), std::move(schedule));
    app.usage = {std::move(cpu), std::move(memory)};
    app.arrives = kForesFirstArrival + kForesArrivalGap * static_cast<std::int64_t>(number);
    script.apps.add(std::move(app));
  }
  return script;
}

}  // namespace

Study fores_experiment() {
  Study study{.seeds = 30,
              .columns = {"overloads", "averageResourceUtilisation", "resourceEfficiency",
                          "containerSuccessRate", "serviceReliability", "decisionMilliseconds"},
              .compare = add_resource_efficiency};
  constexpr std::array kAllocations{std::pair{Allocation::over, "over"},
                                    std::pair{Allocation::adequate, "adequate"},
                                    std::pair{Allocation::under, "under"}};
  for (const std::size_t containers : {std::size_t{15}, kForesTraces}) {
    for (const auto& allocation : kAllocations) {
      study.cases.push_back(
          {.name = fmt::format("{}: {} pods, {}", study.cases.size() + 1, containers, allocation.second),
           .script = [=](Seed seed) { return fores_script(seed, containers, allocation.first); },
           .probe = [](const ControlOptions&) { return std::make_unique<ForesProbe>(); }});
    }
  }
  const auto contend = [&](const char* policy, const char* model = "") {
    study.contenders.push_back({policy, {.plan = {.policy = policy, .model = model, .may_refuse = true}}});
  };
  contend("fores");
  contend("least-allocated");
  contend("trimaran");
  contend("forecast-fit", "dehyfo");  // stands in for GLP-S, which the paper only outlines
  contend("default");
  return study;
}

}  // namespace plimsoll
