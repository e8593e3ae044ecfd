#include "live/surveyor.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

namespace plimsoll {

Surveyor::Surveyor(const PrometheusOptions& prometheus, const std::optional<std::vector<NamedFlow>>& traffic,
                   bool asks_kepler, bool asks_latency, const Logger& log, std::function<void()> on_done)
    : given_traffic_(traffic), log_(log), on_done_(std::move(on_done)) {
  if (prometheus.url) usage_.emplace(prometheus);
  if (asks_kepler) kepler_.emplace(prometheus);
  if (asks_latency) latency_.emplace(prometheus);
  if (prometheus.url && !traffic) traffic_.emplace(prometheus);
}

void Surveyor::begin(SurveyRequest request) {
  std::packaged_task task([this](SurveyRequest asked, const std::stop_token& stop) {
    History history = fetch_history(asked, stop);
    if (given_traffic_) history.traffic = *given_traffic_;
    return stop.stop_requested() ? nullptr : run_survey(asked, history, latency_period_);
  });
  result_ = task.get_future();
  thread_ = std::jthread(
      [this, task = std::move(task), request = std::move(request)](const std::stop_token& stop) mutable {
        task(std::move(request), stop);
        on_done_();
        // A survey needs far more memory than the loop does between surveys.
        malloc_trim(0);
      });
}

std::shared_ptr<const Survey> Surveyor::take() {
  return busy() && result_.wait_for(Duration(0)) == std::future_status::ready ? result_.get() : nullptr;
}

std::vector<NamedFlow> Surveyor::fetch_traffic(const SurveyRequest& request, const std::stop_token& stop,
                                               std::vector<std::string>& warnings) {
  // A plan made without flows, during a gap, would part pods that the next one has to join again.
  constexpr Duration kLongestGap = std::chrono::hours(1);
  if (!traffic_) return {};
  FetchedTraffic traffic = traffic_->fetch(std::chrono::floor<Seconds>(request.asked_at), stop);
  if (!stop.stop_requested()) std::ranges::move(traffic.warnings, std::back_inserter(warnings));
  if (!traffic.flows.empty()) {
    traffic_seen_ = request.asked_at;
    last_flows_ = std::move(traffic.flows);
  } else if (traffic_seen_ && request.asked_at < *traffic_seen_ + kLongestGap) {
    warnings.emplace_back("traffic is no longer reported, so the last flows stand in for up to an hour");
  } else {
    last_flows_.clear();
  }
  return last_flows_;
}

History Surveyor::fetch_history(SurveyRequest& request, const std::stop_token& stop) {
  if (!usage_) return {};
  const auto snapshot = std::make_shared<Snapshot>(*request.snapshot);  // fetching marks OOM kills on it
  request.snapshot = snapshot;
  FetchedUsage usage;
  try {
    usage = usage_->fetch(*snapshot, std::chrono::floor<Seconds>(request.asked_at), stop);
    if (usage.answered) usage.history.traffic = fetch_traffic(request, stop, usage.warnings);
    if (usage.failure.empty() && latency_) {
      FetchedLatency latency =
          latency_->fetch(*snapshot, std::chrono::floor<Seconds>(request.asked_at), stop);
      usage.history.latencies = std::move(latency.latencies);
      latency_period_ = {latency.from, latency.until};
      if (!stop.stop_requested()) std::ranges::move(latency.warnings, std::back_inserter(usage.warnings));
    }
    if (usage.answered && kepler_) {
      for (const std::string& warning : kepler_->add_curves(
               *snapshot, std::chrono::floor<Seconds>(request.asked_at), request.options.power, stop))
        log_.warn(warning);
    }
  } catch (const std::exception& error) {
    usage.failure = error.what();
  }
  if (!usage.failure.empty() && !stop.stop_requested()) {
    log_.warn("no usage from Prometheus, so requests stand in for it, and nothing is moved or resized: " +
              usage.failure);
  }
  if (std::exchange(last_warnings_, usage.warnings) != usage.warnings) {
    for (const std::string& warning : usage.warnings) log_.warn(warning);
  }
  return std::move(usage.history);
}

}  // namespace plimsoll
