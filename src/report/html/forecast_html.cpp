#include "model/rounding.h"
#include "report/forecast_report.h"
#include "report/html/frame.h"
#include "report/html/html_report.h"
#include "report/html/thinning.h"

namespace plimsoll {
namespace {

constexpr std::size_t kMostChartedPods = 500;
constexpr std::size_t kMostPointsAhead = 96;
constexpr std::size_t kHorizonsOfPast = 3;

// In millicores or kibibytes.
Document describe_band(Metric metric, std::span<const float> past, const Prediction& prediction,
                       std::size_t run) {
  const auto points = [&](std::span<const float> samples) {
    const double scale = metric == Metric::cpu ? kMillicoresPerCore : 1.0 / 1024;
    return thinned(samples, run, [&](float sample) { return sample * scale; });
  };
  return {{"past", points(past)},
          {"median", points(prediction.median[metric])},
          {"high", points(prediction.high[metric])}};
}

}  // namespace

std::string forecast_html(const UsageByPod& usage, const UsageForecast& forecast) {
  const std::size_t run = run_length(forecast.steps, kMostPointsAhead);
  const std::size_t past_steps =
      run * std::min(usage.steps / run, kHorizonsOfPast * divide_up(forecast.steps, run));
  Document pods = Document::array();
  for (const std::size_t at : busiest_pods(forecast, kMostChartedPods)) {
    const PodUsage& pod = usage.pods[at];
    const auto band = [&](Metric metric) {
      return describe_band(metric, std::span(pod.usage[metric]).last(past_steps), forecast.pods[at], run);
    };
    pods.push_back(
        {{"name", pod.space + '/' + pod.name}, {"cpu", band(Metric::cpu)}, {"memory", band(Metric::memory)}});
  }
  const Timestamp end = usage.start + usage.step * static_cast<std::int64_t>(usage.steps);
  return framed("forecast", forecast_page(usage, forecast),
                {{"start", end.time_since_epoch().count()},
                 {"secondsAPoint", usage.step.count() * static_cast<std::int64_t>(run)},
                 {"total", usage.pods.size()},
                 {"pods", std::move(pods)}});
}

std::string ranking_html(const UsageByPod& usage, const ModelRanking& ranking) {
  return framed("ranking", ranking_page(usage, ranking), Document::object());
}

}  // namespace plimsoll
