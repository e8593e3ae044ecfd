#include "live/monitor.h"

#include <fmt/core.h>
#include <httplib.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

namespace plimsoll {
namespace {

constexpr std::size_t kMonitorThreads = 4;

std::string metrics_text(const Vitals& vitals) {
  using ::prometheus::MetricType;
  std::vector<::prometheus::MetricFamily> families;
  const auto add = [&](const std::string& name, auto value, const char* help) {
    ::prometheus::ClientMetric metric;
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
    const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
    families.push_back({"plimsoll_" + name, help, type, {metric}});
  };
  const ControlStats& stats = vitals.control;
  add("leader", vitals.leads, "1 on the replica that schedules.");
  add("synced", vitals.synced, "1 while the picture of the cluster is complete and current.");
  add("paused", stats.paused, "1 while the pause switch is on.");
  add("usage_fresh", stats.usage_is_fresh, "1 while there is fresh usage from Prometheus.");
  add("pending_pods", stats.pods_waiting, "Pods that name this scheduler and are not bound.");
  add("unschedulable_pods", stats.pods_unschedulable, "Pending pods that no node admits.");
  add("oldest_pending_seconds", in_seconds(stats.oldest_wait), "How long the oldest pending pod has waited.");
  add("moves_in_flight", stats.moves_in_flight, "Moves that have begun and not ended.");
  add("cordoned_nodes", stats.nodes_cordoned, "Nodes that plimsoll has cordoned.");
  add("nodes_to_free", stats.nodes_to_free, "Nodes that the latest plan would free.");
  add("pods_over_latency_target", stats.pods_missing_target, "Followed pods that miss their latency target.");
  add("binds_total", stats.binds, "Pods bound.");
  add("bind_failures_total", stats.bind_failures, "Binds that failed.");
  add("preemptions_total", stats.preemptions, "Preemptions.");
  add("moves_finished_total", stats.moves_finished, "Moves that finished.");
  add("moves_abandoned_total", stats.moves_abandoned, "Moves that were given up.");
  add("resizes_total", stats.resizes, "Pods resized.");
  add("internal_errors_total", stats.internal_errors, "Faults in plimsoll itself.");
  add("write_failures_total", vitals.writes_failed, "Writes that were refused or got no answer.");
  add("events_dropped_total", vitals.events_dropped, "Kubernetes events that were not recorded.");
  add("step_seconds_total", vitals.time_in_steps.count(), "Time spent deciding what to do.");
  return ::prometheus::TextSerializer().Serialize(families);
}

void answer_probe(httplib::Response& response, bool passes, const char* otherwise) {
  response.status = passes ? 200 : 503;
  response.set_content(passes ? "ok\n" : otherwise, "text/plain");
}

}  // namespace

struct Monitor::State {
  Vitals latest() {
    const std::scoped_lock lock(mutex);
    return vitals;
  }

  std::mutex mutex;
  Vitals vitals;
  httplib::Server server;
  int port = 0;
  std::jthread thread;
};

Monitor::Monitor(const ListenAddress& address) : state_(std::make_unique<State>()) {
  State& state = *state_;
  httplib::Server& server = state.server;
  server.Get("/healthz", [&state](const httplib::Request&, httplib::Response& response) {
    answer_probe(response, std::chrono::steady_clock::now() - state.latest().taken < kLongestSilence,
                 "the loop is stuck\n");
  });
  server.Get("/readyz", [&state](const httplib::Request&, httplib::Response& response) {
    answer_probe(response, state.latest().synced, "not in sync with the API server\n");
  });
  server.Get("/metrics", [&state](const httplib::Request&, httplib::Response& response) {
    response.set_content(metrics_text(state.latest()), "text/plain; version=0.0.4");
  });
  // The library would read any other request's body whole before refusing it.
  server.set_pre_routing_handler([](const httplib::Request& request, httplib::Response& response) {
    using enum httplib::Server::HandlerResponse;
    if (request.method == "GET" || request.method == "HEAD") return Unhandled;
    response.status = 405;
    return Handled;
  });
  server.new_task_queue = [] { return new httplib::ThreadPool(kMonitorThreads); };
  // An open connection holds a thread, so none may linger.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_read_timeout(1);
  // The library's default would let two processes share a port.
  server.set_socket_options([](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  state.port = address.port == 0                                 ? server.bind_to_any_port(address.host)
               : server.bind_to_port(address.host, address.port) ? address.port
                                                                 : -1;
  if (state.port < 0)
    throw std::runtime_error(fmt::format("--listen: cannot listen on {}:{}", address.host, address.port));
  state.thread = std::jthread([&server] { server.listen_after_bind(); });
  // Until it runs, stop() would do nothing.
  while (!server.is_running()) std::this_thread::yield();
}

Monitor::~Monitor() { state_->server.stop(); }

int Monitor::port() const { return state_->port; }

void Monitor::publish(const Vitals& vitals) {
  const std::scoped_lock lock(state_->mutex);
  state_->vitals = vitals;
}

}  // namespace plimsoll
