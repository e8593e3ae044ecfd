// Each command's result as one HTML file that needs no network. These gather the figures and the sentences of
// the other reports, and the scripts in this folder draw them. docs/reports.md states the limits on lists.
#pragma once

#include "model/sweep.h"
#include "model/usage_forecast.h"
#include "report/report.h"

namespace plimsoll {

// Every such file has this in its first lines.
inline constexpr std::string_view kHtmlMarker = R"(<meta name="generator" content="plimsoll">)";

// The assessment must have its charts.
[[nodiscard]] std::string plan_html(const Report& report);
// It draws the series of the first seed, where they were kept.
[[nodiscard]] std::string sweep_html(const Sweep& sweep);
[[nodiscard]] std::string forecast_html(const UsageByPod& usage, const UsageForecast& forecast);
[[nodiscard]] std::string ranking_html(const UsageByPod& usage, const ModelRanking& ranking);

}  // namespace plimsoll
