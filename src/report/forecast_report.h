// A forecast, and a ranking of models, as a table, CSV or JSON.
#pragma once

#include <functional>

#include "model/usage_forecast.h"
#include "report/page.h"

namespace plimsoll {

// A forecast can be far larger than its usage, so it is handed over in pieces.
using TextSink = std::function<void(std::string_view piece)>;

// The positions of the pods with the highest CPU bands, from the highest.
[[nodiscard]] std::vector<std::size_t> busiest_pods(const UsageForecast& forecast, std::size_t most);

[[nodiscard]] Page forecast_page(const UsageByPod& usage, const UsageForecast& forecast);
void write_forecast_csv(const UsageByPod& usage, const UsageForecast& forecast, const TextSink& sink);
void write_forecast_json(const UsageByPod& usage, const UsageForecast& forecast, const TextSink& sink);

[[nodiscard]] Page ranking_page(const UsageByPod& usage, const ModelRanking& ranking);
[[nodiscard]] std::string ranking_csv(const ModelRanking& ranking);
[[nodiscard]] std::string ranking_json(const UsageByPod& usage, const ModelRanking& ranking);

}  // namespace plimsoll
