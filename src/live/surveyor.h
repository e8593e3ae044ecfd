// Runs the controller's surveys on another thread, one at a time, with usage, traffic and latency from
// Prometheus if there is one.
#pragma once

#include <future>
#include <thread>

#include "control/survey.h"
#include "live/logger.h"
#include "prometheus/kepler.h"
#include "prometheus/latency_source.h"
#include "prometheus/traffic_source.h"
#include "prometheus/usage_source.h"

namespace plimsoll {

class Surveyor {
 public:
  // `traffic` must outlive it. `on_done` is called from the survey's thread. Throws InputError for bad
  // Prometheus options.
  Surveyor(const PrometheusOptions& prometheus, const std::optional<std::vector<NamedFlow>>& traffic,
           bool asks_kepler, bool asks_latency, const Logger& log, std::function<void()> on_done);

  [[nodiscard]] bool busy() const { return result_.valid(); }
  void begin(SurveyRequest request);
  // Null until the survey has finished.
  [[nodiscard]] std::shared_ptr<const Survey> take();

 private:
  History fetch_history(SurveyRequest& request, const std::stop_token& stop);
  std::vector<NamedFlow> fetch_traffic(const SurveyRequest& request, const std::stop_token& stop,
                                       std::vector<std::string>& warnings);

  std::optional<PrometheusUsage> usage_;
  std::optional<KeplerPower> kepler_;
  std::optional<PrometheusTraffic> traffic_;
  std::optional<PrometheusLatency> latency_;
  LatencyPeriod latency_period_;
  std::optional<Instant> traffic_seen_;
  std::vector<NamedFlow> last_flows_;
  const std::optional<std::vector<NamedFlow>>& given_traffic_;
  std::vector<std::string> last_warnings_;
  const Logger& log_;
  std::function<void()> on_done_;
  std::future<std::shared_ptr<const Survey>> result_;
  std::jthread thread_;
};

}  // namespace plimsoll
