#include "cli/forecast_command.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/flag_values.h"
#include "cli/namespace_flags.h"
#include "cli/planning.h"
#include "cli/report_flag.h"
#include "cli/shared_flags.h"
#include "forecast/backtest.h"
#include "forecast/trained/window_predictor.h"
#include "formats/csv/usage_reader.h"
#include "formats/model_file.h"
#include "model/input_error.h"
#include "model/ordering.h"
#include "report/forecast_report.h"
#include "report/html/html_report.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

// 1.6 GB, which at five-minute steps is a day of 340,000 pods.
constexpr std::size_t kMostForecastRows = 100'000'000;

// Those that PlanFlags does not hold.
struct ForecastFlags {
  bool backtest = false;
  std::optional<std::string> save_model;
  std::optional<Seconds> step;
};

bool names_a_cluster(const PlanFlags& flags) {
  return !flags.cluster.empty() || flags.connection.given() || flags.prometheus.url;
}

std::string chosen_model(const PlanOptions& options) {
  if (options.saved_model) return options.saved_model->kind;
  return options.model.empty() ? std::string(kDefaultModel) : options.model;
}

void require_agreement(const PlanFlags& flags, const ForecastFlags& own) {
  if (!flags.usage && !flags.prometheus.url)
    throw InputError("plimsoll forecast", "", "no usage was given", "add --usage FILE or --prometheus URL");
  if (own.step && names_a_cluster(flags))
    throw InputError("--step", "", "it is for --usage without a cluster",
                     "leave it out, to use the step that `plan` uses");
  if (own.backtest && flags.options.saved_model)
    throw InputError("--backtest", "", "a saved model may have been trained on the days that it hides",
                     "use --model instead of --model-file");
  std::error_code absent;
  std::vector<std::string> inputs = flags.cluster;
  if (flags.usage) inputs.push_back(*flags.usage);
  for (const std::string& input : inputs) {
    if (own.save_model && std::filesystem::equivalent(*own.save_model, input, absent))
      throw InputError("--save-model", "", "it would overwrite the input " + input, "name another file");
  }
  if (own.save_model && !model_named(chosen_model(flags.options)).learns) {
    throw InputError("--save-model", "",
                     fmt::format("model {} learns nothing to save", chosen_model(flags.options)),
                     "add a trained model, such as --model dehyfo");
  }
}

// Each live pod has its workload's usage, as in a plan, so a pod that was replaced still counts.
UsageByPod usage_of_live_pods(const Inputs& inputs) {
  if (!inputs.usage_failure.empty()) throw std::runtime_error("no forecast was made, for lack of usage");
  const History& history = inputs.history;
  UsageByPod usage{.start = history.start, .step = history.step, .steps = history.steps};
  for (const PodId id : inputs.snapshot.pods.ids()) {
    const Pod& pod = inputs.snapshot.pods[id];
    const WorkloadHistory& past = history.workloads[pod.workload];
    if (past.empty()) continue;
    Usage& own = usage.pods.emplace_back(PodUsage{pod.space, pod.name, past.usage}).usage;
    const auto skew = std::ranges::lower_bound(past.skews, id, {}, &ReplicaSkew::pod);
    if (skew == past.skews.end() || skew->pod != id) continue;
    for (float& cores : own.cpu) cores *= skew->cpu_factor;
  }
  std::ranges::sort(usage.pods, {}, PodUsage::key);
  return usage;
}

UsageByPod read_usage_to_forecast(const PlanFlags& flags, const ForecastFlags& own, Console& console) {
  if (names_a_cluster(flags)) return usage_of_live_pods(read_inputs(flags, console));
  console.progress("reading usage");
  std::vector<std::string> warnings;
  UsageByPod usage = read_usage_by_pod(flags.usage.value(), own.step.value_or(Seconds(1)), warnings);
  for (const std::string& warning : warnings) console.warn(warning);
  return usage;
}

std::size_t steps_to_forecast(const UsageByPod& usage, const PlanFlags& flags) {
  if (usage.steps < 2 || usage.pods.empty())
    throw InputError(flags.usage.value_or("--prometheus"), "", "there are too few samples to forecast from",
                     "give a live pod's usage at two times or more");
  const std::size_t count = steps_in(flags.options.horizon + usage.step - Seconds(1), usage.step);
  if (count * usage.pods.size() <= kMostForecastRows) return count;
  throw InputError("--horizon", "",
                   fmt::format("{} of {} are past the limit of {} rows", counted(count, "step"),
                               counted(usage.pods.size(), "pod"), number(kMostForecastRows)),
                   "shorten it, or add --step 5m");
}

ModelRanking rank_models(std::span<const Past> pasts, std::size_t count, const Training& training,
                         const std::string& only, Console& console) {
  const std::size_t steps = pasts.front().cpu.size();
  const std::vector<std::size_t> origins = rolling_origins(steps, count);
  if (origins.empty()) {
    throw InputError("--backtest", "",
                     fmt::format("the usage has {}, and a horizon of {} needs twice that",
                                 counted(steps, "step"), counted(count, "step")),
                     "shorten --horizon, or give more usage");
  }
  ModelRanking ranking{.origins = origins.size(), .steps = count};
  for (const ForecastModel& model : forecast_models()) {
    if (!only.empty() && model.name != only) continue;
    console.progress(fmt::format("trying {}", model.name));
    const PerMetric<Scores> scores = score_model(model, pasts, origins, count, training);
    for (const Metric metric : kMetrics)
      ranking.models[metric].push_back({std::string(model.name), scores[metric]});
  }
  for (const Metric metric : kMetrics) {
    stable_sort_by(ranking.models[metric], std::less(), [](const ModelScores& entry) {
      return std::isnan(entry.scores.mae) ? std::numeric_limits<double>::infinity() : entry.scores.mae;
    });
  }
  return ranking;
}

void print_ranking(const PlanFlags& flags, const UsageByPod& usage, const ModelRanking& ranking,
                   Console& console) {
  if (flags.output == "csv") return console.print(ranking_csv(ranking));
  console.print(flags.output == "json" ? ranking_json(usage, ranking) : ranking_page(usage, ranking).text());
}

void print_forecast(const PlanFlags& flags, const UsageByPod& usage, const UsageForecast& forecast,
                    Console& console) {
  if (flags.output.value_or("table") == "table") return console.print(forecast_page(usage, forecast).text());
  (flags.output == "csv" ? write_forecast_csv : write_forecast_json)(
      usage, forecast, [&](std::string_view piece) { console.print(piece); });
}

void run_forecast(const PlanFlags& flags, const ForecastFlags& own, Console& console) {
  require_agreement(flags, own);
  require_place_for_html(flags);
  const PlanOptions& options = flags.options;
  const UsageByPod& usage =
      console.keep(only_in_namespaces(flags.namespaces, read_usage_to_forecast(flags, own, console)));
  const std::size_t count = steps_to_forecast(usage, flags);
  std::vector<Past> pasts;
  pasts.reserve(usage.pods.size());
  for (const PodUsage& pod : usage.pods) pasts.push_back(past_of(pod.usage));
  const Training training{.step = usage.step, .seed = options.seed};

  if (own.backtest) {
    const ModelRanking ranking = rank_models(pasts, count, training, options.model, console);
    return deliver(
        flags, console, [&] { return ranking_html(usage, ranking); },
        [&] { print_ranking(flags, usage, ranking, console); });
  }
  console.progress("forecasting");
  UsageForecast forecast{.model = chosen_model(options), .steps = count};
  const std::unique_ptr<Predictor> predictor = options.saved_model
                                                   ? load_for_step(*options.saved_model, usage.step)
                                                   : model_named(forecast.model).train(pasts, training);
  const std::shared_ptr<const SavedModel> learned = predictor->save();
  if (learned && learned->weights.contains(kUntrainedKey))
    console.warn(fmt::format("model {} had too little usage to train on, so it repeats the last value",
                             forecast.model));
  if (own.save_model) write_model(*own.save_model, *learned);
  forecast.pods = predict_with_band(*predictor, pasts, count);
  deliver(
      flags, console, [&] { return forecast_html(usage, forecast); },
      [&] { print_forecast(flags, usage, forecast, console); });
}

}  // namespace

CommandAction declare_forecast(CommandFlags& command, PlanFlags& flags) {
  const auto own = std::make_shared<ForecastFlags>();
  add_file_flags(command, flags);
  FlagGroup add(command, "Forecast");
  add_namespace_flags(add, "Forecast only this namespace's pods; repeatable", flags.namespaces);
  add.value("--horizon", "TIME", "How far ahead, 1s to 35d (default 24h)", [&](Text flag, Text text) {
    flags.options.horizon = std::chrono::ceil<Seconds>(parse_duration(flag, text, "1s", "35d"));
  });
  add.value("--step", "TIME", "Merge finer samples into steps of this length; `plan` and `run` use 5m",
            [own](Text flag, Text text) {
              own->step = std::chrono::ceil<Seconds>(parse_duration(flag, text, "1s", "1d"));
            });
  add_model_flags(add, flags.options);
  add.text("--save-model", "FILE", "Write the trained model, for --model-file", own->save_model);
  add.toggle("--backtest", "Rank the models on this usage instead, or score just --model", own->backtest)
      .excludes("--save-model");
  add.value("--seed", "N", "Varies the training (default 1)",
            [&](Text flag, Text text) { flags.options.seed = Seed{parse_count(flag, text)}; });
  add_threads_flag(add, flags);
  add_output_flag(command, flags, {"table", "csv", "json", "html"});
  add_report_flag(command, flags);
  return [&flags, own](Console& console) { run_forecast(flags, *own, console); };
}

}  // namespace plimsoll
