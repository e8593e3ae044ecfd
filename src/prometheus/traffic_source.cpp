#include "prometheus/traffic_source.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "model/flows.h"
#include "model/input_error.h"
#include "prometheus/server.h"

namespace plimsoll {
namespace {

// The label of a namespace, and those of which one holds the workload's name.
struct FlowEnd {
  std::string space;
  std::vector<std::string> names;

  // Empty for what is outside the cluster or the mesh.
  [[nodiscard]] std::string key_in(const prometheus::LabelledSeries& series) const {
    for (const std::string& label : names) {
      std::string key = series.name(space) + "/" + series.name(label);
      if (is_workload_key(key) && !key.ends_with("/unknown")) return key;
    }
    return {};
  }
};

struct FlowReporter {
  std::vector<std::string> counters;
  std::string side;  // matchers that leave one report of each byte
  FlowEnd source;
  FlowEnd destination;
  // It sees packets, on the nodes at both ends, and marks those that go back to the caller.
  bool watches_nodes = false;

  [[nodiscard]] std::string query(const std::string& counter) const {
    const std::string by =
        fmt::format("{},{},{},{}{}", source.space, fmt::join(source.names, ","), destination.space,
                    fmt::join(destination.names, ","), watches_nodes ? ",direction" : "");
    const std::string series = fmt::format("{}{{{}$filter}}", counter, side);
    const std::string sum = fmt::format("sum by ({}) (rate({}[$range]))", by, series);
    // The second half of each has only the series that are still reported.
    if (!watches_nodes) return fmt::format("{} and count by ({}) ({})", sum, by, series);
    return fmt::format("{0} / clamp_max(count by ({1}) (count by ({1},instance) ({2})), 2)", sum, by, series);
  }
};

// Istio comes first, and its labels are also those of the operator's own query.
std::vector<FlowReporter> flow_reporters() {
  const FlowEnd sender{"k8s_src_namespace", {"k8s_src_owner_name"}};
  const FlowEnd receiver{"k8s_dst_namespace", {"k8s_dst_owner_name"}};
  return {{{"istio_request_bytes_sum", "istio_response_bytes_sum", "istio_tcp_sent_bytes_total",
            "istio_tcp_received_bytes_total"},
           R"(reporter="source",)",
           {"source_workload_namespace", {"source_workload"}},
           {"destination_workload_namespace", {"destination_workload"}}},
          {{"tcp_write_bytes_total", "tcp_read_bytes_total"},
           R"(direction="outbound",peer="dst",)",
           {"namespace", {"deployment", "statefulset", "daemonset", "cronjob"}},
           {"dst_namespace", {"dst_deployment", "dst_statefulset", "dst_daemonset", "dst_cronjob"}}},
          {{"beyla_network_flow_bytes_total"}, "", sender, receiver, true},
          {{"obi_network_flow_bytes_total"}, "", sender, receiver, true}};
}

using PairRates = std::map<std::pair<std::string, std::string>, double>;

// The queries of one fetch.
class TrafficInquiry {
 public:
  TrafficInquiry(prometheus::Server& server, const PrometheusOptions& options, Timestamp now,
                 std::stop_token stop)
      : server_(server), options_(options) {
    const auto last = std::chrono::floor<prometheus::Steps>(now);
    scope_ = {.period = {last, last}, .longest_piece = prometheus::Steps(1), .stop = std::move(stop)};
  }

  PairRates of_first_reporter() {
    const std::vector<FlowReporter> reporters = flow_reporters();
    std::vector<std::string> counters;
    for (const FlowReporter& reporter : reporters)
      std::ranges::copy(reporter.counters, std::back_inserter(counters));
    std::set<std::string, std::less<>> present;
    ask(fmt::format(R"(count by (__name__) ({{__name__=~"{}",$filter}}))", fmt::join(counters, "|")), {},
        [&](const prometheus::LabelledSeries& series) {
          const auto name = series.labels.find("__name__");
          if (name != series.labels.end()) present.emplace(name->second);
        });
    PairRates rates;
    for (const FlowReporter& reporter : reporters) {
      for (const std::string& counter : reporter.counters) {
        if (present.contains(counter))
          gather(reporter.query(counter), options_.traffic_range, reporter, rates);
      }
      if (!rates.empty()) break;
    }
    return rates;
  }

  PairRates of_own_query(const std::string& query) {
    constexpr Seconds kLately = std::chrono::minutes(10);
    const FlowReporter labels = flow_reporters().front();
    PairRates rates;
    gather(query, options_.traffic_range, labels, rates);
    if (query.find("$range") != std::string::npos) {
      PairRates recent;
      gather(query, kLately, labels, recent);
      std::erase_if(rates, [&](const auto& entry) { return !recent.contains(entry.first); });
    }
    if (rates.empty()) {
      throw prometheus::Unavailable(
          "--prometheus-traffic-query gave no recent series with source_workload, source_workload_namespace, "
          "destination_workload and destination_workload_namespace");
    }
    return rates;
  }

 private:
  // Not every reporter has a namespace label, so $filter is only the selector, or a matcher that all pass.
  void ask(const std::string& text, Seconds range, prometheus::SeriesVisitor visit) {
    const std::string filter = options_.selector.value_or(R"(plimsoll="")");
    server_.ask(
        {absl::StrReplaceAll(text, {{"$filter", filter}, {"$range", fmt::format("{}s", range.count())}})},
        scope_, visit);
  }

  void gather(const std::string& query, Seconds range, const FlowReporter& reporter, PairRates& rates) {
    ask(query, range, [&](const prometheus::LabelledSeries& series) {
      std::pair ends(reporter.source.key_in(series), reporter.destination.key_in(series));
      const double rate = series.points.back().value;
      if (ends.first.empty() || ends.second.empty() || rate > kMostBytesPerSecond) return;
      if (reporter.watches_nodes && series.name("direction") == "response")
        std::swap(ends.first, ends.second);
      rates[std::move(ends)] += rate;
      if (rates.size() > kMostFlows)
        throw prometheus::Unavailable(fmt::format("it is past the limit of {} flows", kMostFlows));
    });
  }

  prometheus::Server& server_;
  const PrometheusOptions& options_;
  prometheus::Scope scope_;
};

}  // namespace

PrometheusTraffic::PrometheusTraffic(const PrometheusOptions& options)
    : options_(options), server_(std::make_unique<prometheus::Server>(options)) {
  if (options.selector && options.traffic_query && !prometheus::Query{*options.traffic_query}.has_filter()) {
    throw InputError("--prometheus-traffic-query", "", "it has no place for --prometheus-selector",
                     "put $filter among its label matchers");
  }
}

PrometheusTraffic::~PrometheusTraffic() = default;

FetchedTraffic PrometheusTraffic::fetch(Timestamp now, const std::stop_token& stop) {
  FetchedTraffic traffic;
  const auto fail = [&](const std::string& problem) {
    traffic.warnings.push_back(fmt::format("no traffic from {}: {}", server_->name(), problem));
  };
  try {
    TrafficInquiry inquiry(*server_, options_, now, stop);
    for (const auto& [ends, rate] :
         options_.traffic_query ? inquiry.of_own_query(*options_.traffic_query) : inquiry.of_first_reporter())
      traffic.flows.push_back({ends.first, ends.second, rate});
  } catch (const prometheus::Unavailable& problem) {
    fail(problem.what());
  } catch (const InputError& problem) {
    fail(absl::StrReplaceAll(problem.what(), {{"\n  fix: ", "; "}}));
  }
  // Without flows they would only repeat those about usage.
  const std::set<std::string> warnings = server_->take_warnings();
  if (traffic.flows.empty()) return traffic;
  for (const std::string& warning : warnings)
    traffic.warnings.push_back(
        fmt::format("{} warns, so traffic may be missing: {}", server_->name(), warning));
  return traffic;
}

void write_traffic_csv(const std::vector<NamedFlow>& flows, std::ostream& out) {
  out << "source,destination,bytes_per_second\n";
  for (const NamedFlow& flow : flows)
    out << fmt::format("{},{},{}\n", flow.source, flow.destination, flow.bytes_per_second);
}

}  // namespace plimsoll
