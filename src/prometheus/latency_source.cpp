#include "prometheus/latency_source.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/latency_aims.h"
#include "model/ordering.h"
#include "prometheus/server.h"

namespace plimsoll {
namespace {
namespace latency {

constexpr double kQuantile = 0.95;
constexpr int kFewestRequests = 20;
// Anyone who can annotate a pod can name a histogram, and each costs two queries.
constexpr std::size_t kMostNamedHistograms = 100;
// Of those, since each may wait for its time-out.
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

  // Takes the pods that it finds out of `pods`. False when a query failed: the rest may then be in this
  // histogram after all, so no other may speak for them.
  bool look_in(const Histogram& histogram, Sought& pods) {
    return std::ranges::all_of(
        kPodLabels, [&](const PodLabels& labels) { return pods.empty() || ask(histogram, labels, pods); });
  }

  void warn(std::string message) { result_.warnings.push_back(std::move(message)); }
  FetchedLatency finish() && { return std::move(result_); }

 private:
  bool ask(const Histogram& histogram, const PodLabels& labels, Sought& pods) {
    std::map<Sought::key_type, double> found;
    const auto take = [&](const prometheus::LabelledSeries& series) {
      const Sought::key_type pod{series.name(labels.space), series.name(labels.pod)};
      if (pods.contains(pod)) found.emplace(pod, series.points.back().value);
    };
    const std::size_t warned = result_.warnings.size();
    try {
      server_.ask({query_for(histogram, labels, pods, selector_)}, scope_, take);
    } catch (const prometheus::Unavailable& problem) {
      warn(fmt::format("no {} from {}: {}", histogram.name, server_.name(), problem.what()));
    }
    // A quantile of some of the buckets is not a little off, but meaningless.
    for (const std::string& warning : server_.take_warnings()) {
      if (warning.starts_with("PromQL ")) continue;  // a remark on the query, and not a sign of missing data
      warn(fmt::format("{} warns, so its {} is not used: {}", server_.name(), histogram.name, warning));
    }
    if (result_.warnings.size() > warned) return false;
    for (const auto& [pod, value] : found)
      result_.latencies.push_back({pods.extract(pod).mapped(), seconds_per_unit(histogram.name) * value});
    return true;
  }

  prometheus::Server& server_;
  const std::string& selector_;
  prometheus::Scope scope_;
  FetchedLatency result_;
};

using Metrics = std::map<std::string_view, Sought>;
using Failures = std::map<std::string, std::size_t>;

struct Turn {
  std::string space;
  std::string_view metric;
  std::tuple<std::size_t, std::size_t, std::size_t> place;
};

// Namespaces take turns, a name each, from a start that moves on with every fetch. Those whose query failed
// come after all the others, and the latest failure last.
std::vector<Turn> turns_for(const Metrics& metrics, const Failures& failures, std::size_t fetch) {
  std::map<std::string, std::set<std::string_view>> by_space;
  for (const auto& [metric, pods] : metrics) {
    if (!is_metric_name(metric)) continue;
    for (const auto& [key, id] : pods) by_space[key.first].insert(metric);
  }
  std::vector<Turn> turns;
  std::size_t seat = fetch * kMostNamedHistograms;
  for (const auto& [space, names] : by_space) {
    const std::size_t failed = failures.contains(space) ? failures.at(space) : 0;
    std::size_t round = 0;
    for (const std::string_view name : names)
      turns.push_back({space, name, {failed, round++, seat % by_space.size()}});
    ++seat;
  }
  stable_sort_by(turns, std::less(), &Turn::place);
  return turns;
}

// Returns the failures to remember.
Failures look_in_named(Inquiry& inquiry, Metrics& metrics, const Failures& before, std::size_t fetch) {
  Failures failures;
  std::set<std::string_view> asked;
  int failed = 0;
  bool too_many = false;
  for (const Turn& turn : turns_for(metrics, before, fetch)) {
    if (asked.contains(turn.metric) || failures.contains(turn.space)) continue;
    too_many |= asked.size() == kMostNamedHistograms;
    if (too_many || failed == kMostFailures) {
      if (before.contains(turn.space)) failures.insert(*before.find(turn.space));
      continue;
    }
    asked.insert(turn.metric);
    if (inquiry.look_in(named(turn.metric), metrics.at(turn.metric))) continue;
    failures[turn.space] = fetch;
    ++failed;
  }
  if (too_many)
    inquiry.warn(fmt::format("only {} of the histograms that pods name are read", kMostNamedHistograms));
  return failures;
}

}  // namespace latency
}  // namespace

PrometheusLatency::PrometheusLatency(const PrometheusOptions& options)
    : selector_(options.selector ? "," + *options.selector : ""),
      server_(std::make_unique<prometheus::Server>(options)) {}

PrometheusLatency::~PrometheusLatency() = default;

FetchedLatency PrometheusLatency::fetch(const Snapshot& snapshot, Timestamp now,
                                        const std::stop_token& stop) {
  latency::Metrics by_metric;
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    const LatencyAims aims = latency_aims(snapshot, pod);
    if (aims.target <= 0 || !pod.ready || !prometheus::is_object_name(pod.space)) continue;
    const std::size_t length = aims.metric.ends_with("_bucket") ? aims.metric.rfind('_') : aims.metric.size();
    by_metric[aims.metric.substr(0, length)].emplace(std::pair(pod.space, pod.name), id);
  }

  latency::Inquiry inquiry(*server_, selector_, now, stop);
  for (const latency::Histogram& usual : latency::kUsualHistograms) {
    if (!inquiry.look_in(usual, by_metric[""])) break;
  }
  failures_ = latency::look_in_named(inquiry, by_metric, failures_, ++fetches_);
  std::set<std::string> unmeasured;
  for (const auto& [metric, pods] : by_metric) {
    for (const auto& [key, id] : pods)
      unmeasured.insert(snapshot.workloads[snapshot.pods[id].workload].key());
  }
  if (!unmeasured.empty()) {
    inquiry.warn(fmt::format(
        "pods of {}{} have no recent latency, so they neither lend nor borrow", *unmeasured.begin(),
        unmeasured.size() > 1 ? fmt::format(" and {} more", unmeasured.size() - 1) : ""));
  }
  return std::move(inquiry).finish();
}

}  // namespace plimsoll
