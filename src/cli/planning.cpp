#include "cli/planning.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/energy_flags.h"
#include "cli/namespace_flags.h"
#include "cli/policy_model_flag.h"
#include "cli/prometheus_usage.h"
#include "cli/what_if_flags.h"
#include "control/network_labels.h"
#include "demo/demo_cluster.h"
#include "formats/cluster_reader.h"
#include "formats/csv/price_reader.h"
#include "formats/csv/traffic_reader.h"
#include "formats/csv/usage_reader.h"
#include "formats/objects/aims.h"
#include "formats/suggestion.h"
#include "model/flows.h"
#include "model/input_error.h"
#include "planner/planner.h"
#include "report/missing_kinds.h"

namespace plimsoll {
namespace {

using namespace std::chrono_literals;

// Loading the program comes before the console's clock starts.
constexpr auto kTimeToStartAndExit = 20ms;
constexpr auto kTimeToFinishAPod = 8us;
constexpr int kPercentOfLimitToFinish = 5;

void require_sources(const PlanFlags& flags) {
  if (flags.connection.given() && !flags.cluster.empty()) {
    throw InputError("--cluster", "", "it cannot go with --kubeconfig or --context", "give one or the other");
  }
  if (std::ranges::count(flags.cluster, "-") + std::ranges::count(flags.what_if.manifests, "-") +
          (flags.usage == "-") + (flags.traffic == "-") + (flags.prices == "-") + (flags.power == "-") >
      1) {
    throw InputError("standard input", "", "\"-\" is given more than once", "pass the other inputs as files");
  }
}

void read_current_context(const PlanFlags& flags, Console& console, Inputs& inputs) {
  std::optional<Connection> connection = look_for_connection(flags.connection);
  if (!connection) {
    throw InputError(
        "--cluster", "", "no cluster was given, and no kubeconfig was found",
        fmt::format("pass --kubeconfig, try `plimsoll demo`, or pass --cluster cluster.json after:\n"
                    "    {}",
                    kFetchCluster));
  }
  LiveCluster cluster = read_connected(std::move(*connection), KeepJson::no, console);
  inputs.snapshot = std::move(cluster.snapshot);
  inputs.forbidden_kinds = std::move(cluster.forbidden_kinds);
}

void read_files(const PlanFlags& flags, Console& console, Inputs& inputs) {
  console.progress("reading the cluster");
  inputs.snapshot = read_cluster(flags.cluster);
  // Without its pods, every node would look free.
  if (!inputs.snapshot.kinds_read.contains("Pod")) {
    throw InputError(flags.cluster.front(), "", "no pods were found",
                     fmt::format("save them with the nodes:\n    {}", kFetchCluster));
  }
}

void read_history(const PlanFlags& flags, Console& console, Inputs& inputs) {
  if (flags.usage) {
    console.progress("reading usage");
    UsageFile usage = read_usage(*flags.usage, inputs.snapshot);
    for (const std::string& warning : usage.warnings) console.warn(warning);
    mark_oom_killed(inputs.snapshot, usage.oom_killed);
    inputs.history = std::move(usage.history);
  } else if (flags.prometheus.url) {
    PrometheusUsage source(flags.prometheus);
    PrometheusTraffic traffic(flags.prometheus);
    FetchedUsage usage = fetch_usage(source, inputs.snapshot, console);
    inputs.history = std::move(usage.history);
    if (usage.answered && !flags.traffic) inputs.history.traffic = fetch_traffic(traffic, console);
    inputs.usage_failure = std::move(usage.failure);
    if (inputs.usage_failure.empty()) return;
    inputs.options.resize = false;
    console.warn(usage_fallback(inputs.usage_failure));
  } else if (std::exchange(inputs.options.resize, false)) {
    console.warn("--resize needs --usage or --prometheus, so no request will change");
  }
}

void load_demo(const PlanFlags& flags, Inputs& inputs) {
  if (!flags.cluster.empty() || flags.connection.given() || flags.usage || flags.prometheus.url) {
    throw InputError("--demo", "",
                     "it cannot go with --cluster, --kubeconfig, --context, --usage or --prometheus",
                     "give one or the other");
  }
  DemoCluster demo = make_demo_cluster();
  inputs.snapshot = std::move(demo.snapshot);
  inputs.history = std::move(demo.history);
  inputs.options.prices = std::move(demo.prices);
  inputs.options.resize = true;
}

void link_flows(const PlanFlags& flags, Console& console, Inputs& inputs) {
  if (flags.traffic) inputs.history.traffic = read_traffic(*flags.traffic);
  link_traffic(inputs.snapshot, inputs.history.traffic, inputs.options.network.routing);
  for (const std::string& fault : dependency_faults(inputs.snapshot)) console.warn(fault);
  for (const std::string& fault : ignored_aims(inputs.snapshot)) console.warn(fault);
  if (inputs.options.goal == Goal::traffic && inputs.snapshot.flows.empty()) {
    console.warn(
        "--goal traffic has no flows between this cluster's workloads to work with; give --traffic FILE or "
        "--prometheus URL, or annotate workloads plimsoll.io/depends-on");
  }
}

// Runs from 0 now to 1 at the deadline.
std::function<double()> share_of_time_until(Clock::time_point deadline) {
  const Clock::time_point start = Clock::now();
  if (deadline <= start) return [] { return 1.0; };
  return [=] { return std::chrono::duration<double>(Clock::now() - start) / (deadline - start); };
}

}  // namespace

LiveCluster read_connected(Connection connection, KeepJson keep_json, Console& console) {
  // An exec plugin may prompt, so the progress line waits for it.
  ApiClient api(std::move(connection));
  console.progress("reading " + api.origin());
  LiveCluster cluster = read_live_cluster(api, keep_json);
  for (const std::string& warning : cluster.warnings) console.warn(warning);
  return cluster;
}

const Inputs& read_inputs(const PlanFlags& flags, Console& console) {
  Inputs inputs{.options = flags.options};
  if (flags.demo) {
    load_demo(flags, inputs);
  } else {
    require_sources(flags);
    (flags.cluster.empty() ? read_current_context : read_files)(flags, console, inputs);
    read_history(flags, console, inputs);
  }
  suppose_what_is_asked(flags, inputs);
  link_flows(flags, console, inputs);
  if (flags.prices) inputs.options.prices = read_prices(*flags.prices);
  inputs.options.power = gather_power(flags, inputs.snapshot, console);
  if (const auto label = unknown_network_label(inputs.snapshot, inputs.options.network))
    throw InputError(label->flag, "", label->problem, "see `kubectl get nodes --show-labels`");
  keep_to_namespaces(flags.namespaces, inputs.snapshot, console);
  std::vector<NodeId>& drain = inputs.options.drain;
  for (const std::string& name : flags.drain) drain.push_back(find_node(inputs.snapshot, name, "--drain"));
  std::ranges::sort(drain);
  drain.erase(std::unique(drain.begin(), drain.end()), drain.end());
  return console.keep(std::move(inputs));
}

Report assess(const Inputs& inputs, const PlanFlags& flags, Console& console) {
  PlanMonitor monitor{.progress = [&](std::string_view stage) { console.progress(stage); },
                      .charts_nodes = flags.wants_html()};
  if (flags.time_limit) {
    const auto deadline = console.started() + search_deadline(*flags.time_limit, inputs.snapshot.pods.size());
    monitor.is_late = deadline <= Clock::now();
    if (monitor.is_late) console.warn("--time-limit leaves no time to search; raise it for a better plan");
    monitor.time_spent = share_of_time_until(deadline);
  }
  if (const auto note = missing_model_note(inputs.options)) console.note(*note);
  console.progress("planning");
  return {.snapshot = inputs.snapshot,
          .options = inputs.options,
          .assessment = console.keep(make_plan(inputs.snapshot, inputs.history, inputs.options, monitor)),
          .synthetic = flags.demo,
          .assume_no_autoscalers = flags.assume_no_autoscalers,
          .usage_failure = inputs.usage_failure,
          .forbidden_kinds = inputs.forbidden_kinds,
          .what_if = inputs.what_if.get()};
}

std::chrono::nanoseconds search_deadline(std::chrono::nanoseconds limit, std::size_t pods) {
  return limit - limit * kPercentOfLimitToFinish / 100 - kTimeToStartAndExit -
         kTimeToFinishAPod * static_cast<std::int64_t>(pods);
}

NodeId find_node(const Snapshot& snapshot, const std::string& name, const std::string& source) {
  for (const NodeId node : snapshot.nodes.ids()) {
    if (snapshot.nodes[node].name == name) return node;
  }
  std::vector<std::string> names;
  for (const Node& node : snapshot.nodes) names.push_back(node.name);
  throw InputError(source, "", fmt::format("the cluster has no node \"{}\"", name),
                   suggest_name(name, names));
}

}  // namespace plimsoll
