#include "prometheus/latency_source.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "model/latency_aims.h"
#include "prometheus/server.h"

namespace plimsoll {
namespace {
namespace latency {

constexpr double kQuantile = 0.95;
constexpr int kFewestRequests = 20;
// Anyone who can annotate a pod can name a histogram, and each costs two queries.
constexpr std::size_t kMostNamedHistograms = 100;
constexpr int kMostFailures = 3;

struct Histogram {
  std::string_view name;
  std::string_view side;  // matchers that leave the requests that the pod itself answered
};

constexpr std::array kUsualHistograms{
    Histogram{"istio_request_duration_milliseconds", R"(reporter="destination",)"},
    Histogram{"response_latency_ms", R"(direction="inbound",)"},
    Histogram{"http_server_request_duration_seconds", ""},
    Histogram{"rpc_server_duration_seconds", ""},
};

// Where OpenTelemetry's labels are present, `pod` is the collector that was scraped.
struct PodLabels {
  std::string_view space;
  std::string_view pod;
  std::string_view matchers;
};
constexpr std::array kPodLabels{PodLabels{"namespace", "pod", R"(k8s_pod_name="",)"},
                                PodLabels{"k8s_namespace_name", "k8s_pod_name", ""}};

using Sought = std::map<std::pair<std::string, std::string>, PodId>;  // by namespace and name

bool is_metric_name(std::string_view text) {
  return std::ranges::all_of(
      text, [](char letter) { return absl::ascii_isalnum(letter) || letter == '_' || letter == ':'; });
}

double seconds_per_unit(std::string_view name) {
  if (name.ends_with("_milliseconds") || name.ends_with("_ms")) return 1e-3;
  return name.ends_with("_microseconds") || name.ends_with("_us") ? 1e-6 : 1;
}

Histogram named(std::string_view name) {
  const auto* usual = std::ranges::find(kUsualHistograms, name, &Histogram::name);
  return usual == kUsualHistograms.end() ? Histogram{name, ""} : *usual;
}

std::string query_for(const Histogram& histogram, const PodLabels& labels, const Sought& pods,
                      const std::string& selector) {
  std::set<std::string_view> spaces;
  for (const auto& [key, id] : pods) spaces.insert(key.first);
  const std::string matchers =
      fmt::format(R"(__name__="{}_bucket",{}{}{}=~"{}"{})", histogram.name, histogram.side, labels.matchers,
                  labels.space, fmt::join(spaces, "|"), selector);
  return fmt::format(R"(histogram_quantile({0}, sum by ({1},{2},le) (rate({{{3}}}[$range]))) and )"
                     R"(sum by ({1},{2}) (increase({{le="+Inf",{3}}}[$range])) >= {4})",
                     kQuantile, labels.space, labels.pod, matchers, kFewestRequests);
}

// The queries of one fetch.
class Inquiry {
 public:
  Inquiry(prometheus::Server& server, const std::string& selector, Timestamp now, std::stop_token stop)
      : server_(server), selector_(selector) {
    const auto last = std::chrono::floor<prometheus::Steps>(now);
    scope_ = {.period = {last, last}, .longest_piece = prometheus::Steps(1), .stop = std::move(stop)};
    result_ = {.from = last - prometheus::Steps(1), .until = last};
  }

  // Takes the pods that it finds out of `pods`.
  void look_in(const Histogram& histogram, Sought& pods) {
    for (const PodLabels& labels : kPodLabels) {
      if (pods.empty() || failures_ >= kMostFailures) return;
      const auto take = [&](const prometheus::LabelledSeries& series) {
        if (const auto pod = pods.extract({series.name(labels.space), series.name(labels.pod)}))
          result_.latencies.push_back(
              {pod.mapped(), seconds_per_unit(histogram.name) * series.points.back().value});
      };
      try {
        server_.ask({query_for(histogram, labels, pods, selector_)}, scope_, take);
      } catch (const prometheus::Unavailable& problem) {
        ++failures_;
        warn(fmt::format("no {} from {}: {}", histogram.name, server_.name(), problem.what()));
        return;
      }
    }
  }

  void warn(std::string message) { result_.warnings.push_back(std::move(message)); }

  FetchedLatency finish() && {
    // A quantile of some of the buckets is not a little off, but meaningless.
    for (const std::string& warning : server_.take_warnings()) {
      if (warning.starts_with("PromQL ")) continue;  // a remark on the query, and not a sign of missing data
      result_.latencies.clear();
      warn(fmt::format("{} warns, so its latency is not used: {}", server_.name(), warning));
    }
    return std::move(result_);
  }

 private:
  prometheus::Server& server_;
  const std::string& selector_;
  prometheus::Scope scope_;
  FetchedLatency result_;
  int failures_ = 0;
};

}  // namespace latency
}  // namespace

PrometheusLatency::PrometheusLatency(const PrometheusOptions& options)
    : selector_(options.selector ? "," + *options.selector : ""),
      server_(std::make_unique<prometheus::Server>(options)) {}

PrometheusLatency::~PrometheusLatency() = default;

FetchedLatency PrometheusLatency::fetch(const Snapshot& snapshot, Timestamp now,
                                        const std::stop_token& stop) {
  std::map<std::string_view, latency::Sought> by_metric;
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    const LatencyAims aims = latency_aims(snapshot, pod);
    if (aims.target <= 0 || !pod.ready || !prometheus::is_object_name(pod.space)) continue;
    const std::size_t length = aims.metric.ends_with("_bucket") ? aims.metric.rfind('_') : aims.metric.size();
    by_metric[aims.metric.substr(0, length)].emplace(std::pair(pod.space, pod.name), id);
  }

  latency::Inquiry inquiry(*server_, selector_, now, stop);
  std::size_t named = 0;
  std::set<std::string> unmeasured;
  for (auto& [metric, pods] : by_metric) {
    if (metric.empty()) {
      for (const latency::Histogram& usual : latency::kUsualHistograms) inquiry.look_in(usual, pods);
    } else if (latency::is_metric_name(metric) && ++named <= latency::kMostNamedHistograms) {
      inquiry.look_in(latency::named(metric), pods);
    }
    for (const auto& [key, id] : pods)
      unmeasured.insert(snapshot.workloads[snapshot.pods[id].workload].key());
  }
  if (named > latency::kMostNamedHistograms)
    inquiry.warn(
        fmt::format("only {} of the histograms that pods name are read", latency::kMostNamedHistograms));
  if (!unmeasured.empty()) {
    inquiry.warn(
        fmt::format("pods of {}{} have no recent latency, so their CPU stays as it is", *unmeasured.begin(),
                    unmeasured.size() > 1 ? fmt::format(" and {} more", unmeasured.size() - 1) : ""));
  }
  return std::move(inquiry).finish();
}

}  // namespace plimsoll
