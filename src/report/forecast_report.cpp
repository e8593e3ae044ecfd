#include "report/forecast_report.h"

#include <fmt/format.h>

#include <array>

#include "model/ordering.h"
#include "report/document.h"
#include "report/page.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

constexpr int kForecastVersion = 1;
constexpr std::size_t kMostPodsInTable = 30;
constexpr std::size_t kPieceBytes = 1 << 20;
constexpr PerMetric<const char*> kMetricKeys{"cpu", "memory"};

Seconds span_of(const UsageByPod& usage, std::size_t steps) {
  return usage.step * static_cast<std::int64_t>(steps);
}

std::int64_t time_ahead(const UsageByPod& usage, std::size_t ahead) {
  return (usage.start + span_of(usage, usage.steps + ahead)).time_since_epoch().count();
}

std::string span_text(Seconds span) {
  return span < std::chrono::minutes(2) ? fmt::format("{} s", span.count()) : roughly(span);
}

std::string amount_text(Metric metric, double amount) {
  if (std::isnan(amount)) return "-";
  return metric == Metric::cpu ? roughly(Millicores{std::llround(amount * kMillicoresPerCore)})
                               : roughly(Bytes{std::llround(amount)});
}

// Whole bytes, and cores to a millionth. Integers are several times quicker to print than floats.
void append_sample(std::string& text, Metric metric, float sample, std::string_view unknown) {
  if (!std::isfinite(sample)) return void(text += unknown);
  constexpr std::int64_t kMillion = 1'000'000;
  const std::int64_t scaled = std::llround(metric == Metric::cpu ? double{sample} * kMillion : sample);
  const fmt::format_int whole(metric == Metric::cpu ? scaled / kMillion : scaled);
  text.append(whole.data(), whole.size());
  if (metric == Metric::memory || scaled % kMillion == 0) return;
  const fmt::format_int fraction(kMillion + scaled % kMillion);
  const std::string_view digits(fraction.data() + 1, fraction.size() - 1);
  (text += '.') += digits.substr(0, digits.find_last_not_of('0') + 1);
}

void flush_if_large(std::string& text, const TextSink& sink) {
  if (text.size() < kPieceBytes) return;
  sink(text);
  text.clear();
}

void append_json_series(std::string& text, Metric metric, std::string_view suffix,
                        const std::vector<float>& samples) {
  text += fmt::format(", \"{}{}\": [", kMetricKeys[metric], suffix);
  for (const float& sample : samples) {
    if (&sample != samples.data()) text += ',';
    append_sample(text, metric, sample, "null");
  }
  text += ']';
}

std::string score_text(double score, const char* unknown) {
  return std::isfinite(score) ? fmt::format("{:.6g}", score) : unknown;
}

std::array<std::string, 6> score_texts(const Scores& scores, const char* unknown) {
  std::array<std::string, 6> texts;
  std::ranges::transform(
      std::array{scores.mae, scores.rmse, scores.mape, scores.smape, scores.pinball, scores.coverage},
      texts.begin(), [&](double score) { return score_text(score, unknown); });
  return texts;
}

}  // namespace

std::vector<std::size_t> busiest_pods(const UsageForecast& forecast, std::size_t most) {
  std::vector<std::size_t> order(forecast.pods.size());
  for (std::size_t at = 0; at < order.size(); ++at) order[at] = at;
  stable_sort_by(order, std::greater(),
                 [&](std::size_t at) { return std::max(0.F, std::ranges::max(forecast.pods[at].high.cpu)); });
  order.resize(std::min(order.size(), most));
  return order;
}

Page forecast_page(const UsageByPod& usage, const UsageForecast& forecast) {
  Page page;
  page.paragraph(
      fmt::format("The next {} of {}, by model {}, from {} of usage. Each figure is the peak of the median "
                  "forecast, or of its 95th percentile.",
                  span_text(span_of(usage, forecast.steps)), counted(usage.pods.size(), "pod"),
                  forecast.model, span_text(span_of(usage, usage.steps))));
  page.blank();
  const auto peak = [](const std::vector<float>& samples) { return std::ranges::max(samples); };
  const std::vector<std::size_t> order = busiest_pods(forecast, kMostPodsInTable);

  std::vector<std::vector<std::string>> cells{{"", "CPU", "CPU 95%", "Memory", "Memory 95%", "Pod"}};
  for (const std::size_t at : order) {
    std::vector<std::string>& row = cells.emplace_back(1);
    for (const Metric metric : kMetrics) {
      row.push_back(amount_text(metric, peak(forecast.pods[at].median[metric])));
      row.push_back(amount_text(metric, peak(forecast.pods[at].high[metric])));
    }
    row.push_back(usage.pods[at].space + '/' + usage.pods[at].name);
  }
  page.columns(cells);
  page.blank();
  const std::size_t rest = usage.pods.size() - order.size();
  page.paragraph((rest == 0 ? "" : fmt::format("Left out: {} with less CPU. ", counted(rest, "pod"))) +
                 "-o csv gives every step of every pod.");
  return page;
}

void write_forecast_csv(const UsageByPod& usage, const UsageForecast& forecast, const TextSink& sink) {
  std::string text = "timestamp,namespace,pod,cpu,memory,cpu_high,memory_high\n";
  for (std::size_t at = 0; at < usage.pods.size(); ++at) {
    const std::string names = ',' + csv_text(usage.pods[at].space) + ',' + csv_text(usage.pods[at].name);
    const Prediction& prediction = forecast.pods[at];
    for (std::size_t ahead = 0; ahead < forecast.steps; ++ahead) {
      (text += fmt::format_int(time_ahead(usage, ahead)).c_str()) += names;
      for (const auto* series : {&prediction.median, &prediction.high}) {
        for (const Metric metric : kMetrics) append_sample(text += ',', metric, (*series)[metric][ahead], "");
      }
      flush_if_large(text += '\n', sink);
    }
  }
  sink(text);
}

void write_forecast_json(const UsageByPod& usage, const UsageForecast& forecast, const TextSink& sink) {
  std::string text = fmt::format(
      R"({{"version": {}, "model": {}, "start": {}, "stepSeconds": {}, "steps": {}, "pods": [)",
      kForecastVersion, json_text(forecast.model), time_ahead(usage, 0), usage.step.count(), forecast.steps);
  for (std::size_t at = 0; at < usage.pods.size(); ++at) {
    text += fmt::format("{}\n  {{\"namespace\": {}, \"pod\": {}", at == 0 ? "" : ",",
                        json_text(usage.pods[at].space), json_text(usage.pods[at].name));
    for (const Metric metric : kMetrics) {
      append_json_series(text, metric, "", forecast.pods[at].median[metric]);
      append_json_series(text, metric, "High", forecast.pods[at].high[metric]);
    }
    flush_if_large(text += '}', sink);
  }
  sink(text + "\n]}\n");
}

Page ranking_page(const UsageByPod& usage, const ModelRanking& ranking) {
  Page page;
  page.paragraph(fmt::format(
      "Each model forecast {} for {} from {}. The least MAE comes first. Pinball loss and coverage "
      "are of the 95th percentile.",
      counted(usage.pods.size(), "pod"), span_text(span_of(usage, ranking.steps)),
      counted(ranking.origins, "origin")));
  const auto share = [](double value) {
    return std::isfinite(value) ? fmt::format("{:.1f}%", 100 * value) : "-";
  };
  for (const Metric metric : kMetrics) {
    const auto error = [&](double value) {
      return std::isfinite(value) ? fmt::format("{:.2f}", value * kLevelsPerSample[metric]) : "-";
    };
    std::vector<std::vector<std::string>> cells{{metric == Metric::cpu ? "CPU, millicores" : "Memory, MiB",
                                                 "MAE", "RMSE", "MAPE", "SMAPE", "Pinball", "Coverage", ""}};
    for (const auto& [model, scores] : ranking.models[metric]) {
      cells.push_back({model, error(scores.mae), error(scores.rmse), share(scores.mape), share(scores.smape),
                       error(scores.pinball), share(scores.coverage), ""});
    }
    page.blank();
    page.columns(cells);
  }
  return page;
}

std::string ranking_csv(const ModelRanking& ranking) {
  std::string text = "metric,model,samples,mae,rmse,mape,smape,pinball,coverage\n";
  for (const Metric metric : kMetrics) {
    for (const auto& [model, scores] : ranking.models[metric])
      text += fmt::format("{},{},{},{}\n", kMetricKeys[metric], model, scores.samples,
                          fmt::join(score_texts(scores, ""), ","));
  }
  return text;
}

std::string ranking_json(const UsageByPod& usage, const ModelRanking& ranking) {
  std::string text =
      fmt::format(R"({{"version": {}, "pods": {}, "origins": {}, "stepSeconds": {}, "steps": {})",
                  kForecastVersion, usage.pods.size(), ranking.origins, usage.step.count(), ranking.steps);
  for (const Metric metric : kMetrics) {
    std::vector<std::string> entries;
    for (const auto& [model, scores] : ranking.models[metric]) {
      const auto [mae, rmse, mape, smape, pinball, coverage] = score_texts(scores, "null");
      entries.push_back(
          fmt::format(R"({{"model": {}, "samples": {}, "mae": {}, "rmse": {}, "mape": {}, "smape": {}, )"
                      R"("pinball": {}, "coverage": {}}})",
                      json_text(model), scores.samples, mae, rmse, mape, smape, pinball, coverage));
    }
    text += fmt::format(", \"{}\": [\n  {}\n]", kMetricKeys[metric], fmt::join(entries, ",\n  "));
  }
  return text + "}\n";
}

}  // namespace plimsoll
