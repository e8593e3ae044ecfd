#include "cli/shared_flags.h"

#include "cli/energy_flags.h"
#include "cli/flag_values.h"
#include "cli/policy_model_flag.h"
#include "cli/policy_options.h"
#include "cli/traffic_flags.h"
#include "forecast/models.h"
#include "formats/model_file.h"
#include "planner/planner.h"

namespace plimsoll {

void add_connection_flags(CommandFlags& command, ConnectionFlags& flags) {
  FlagGroup add(command, "Cluster");
  add.text("--kubeconfig", "FILE",
           "As for kubectl (default: KUBECONFIG, ~/.kube/config, or the pod's service account)",
           flags.kubeconfig);
  add.text("--context", "NAME", "The kubeconfig's context to use (default: the current one)", flags.context);
}

void add_prometheus_flags(CommandFlags& command, PrometheusOptions& options) {
  FlagGroup add(command, "Prometheus");
  add.text("--prometheus", "URL", "Where to read past usage and traffic", options.url);
  const auto time = [](Seconds& target, const char* least, const char* most) {
    return [&target, least, most](Text flag, Text text) {
      target = std::chrono::ceil<Seconds>(parse_duration(flag, text, least, most));
    };
  };
  for (Flag flag :
       {add.value("--prometheus-history", "TIME", "How far back to read, 1h to 35d (default 7d)",
                  time(options.history, "1h", "35d")),
        add.text("--prometheus-selector", "MATCHERS", "Added to every query, such as cluster=\"prod\"",
                 options.selector),
        add.text("--prometheus-token-file", "FILE", "A bearer token; or set PLIMSOLL_PROMETHEUS_TOKEN",
                 options.token_file),
        add.text("--prometheus-user", "NAME", "For basic authentication", options.user),
        add.text("--prometheus-password-file", "FILE",
                 "That user's password; or set PLIMSOLL_PROMETHEUS_PASSWORD", options.password_file),
        add.text("--prometheus-tenant", "NAME", "Sent as X-Scope-OrgID", options.tenant),
        add.repeated("--prometheus-header", "'NAME: VALUE'|@FILE", "Another header; repeatable",
                     options.headers),
        add.text("--prometheus-ca-file", "FILE", "The authority to trust (default: the system's)",
                 options.ca_file),
        add.value("--prometheus-timeout", "TIME", "For one query (default 60s)",
                  time(options.timeout, "1s", "1h")),
        add.text("--prometheus-cpu-query", "PROMQL", "Cores by namespace, pod and container",
                 options.cpu_query),
        add.text("--prometheus-memory-query", "PROMQL", "Bytes by namespace, pod and container",
                 options.memory_query),
        add.text("--prometheus-traffic-query", "PROMQL", "Bytes a second, with Istio's workload labels",
                 options.traffic_query),
        add.value("--prometheus-traffic-range", "TIME", "Average traffic over this, 10m to 7d (default 1h)",
                  time(options.traffic_range, "10m", "7d")),
        add.text("--prometheus-oom-query", "PROMQL", "Above zero for OOM-killed pods", options.oom_query)}) {
    flag.needs("--prometheus");
  }
}

void add_usage_flags(CommandFlags& command, PlanFlags& flags) {
  Flag usage =
      FlagGroup(command, "Input")
          .text("--usage", "FILE", "CSV of past usage: timestamp,namespace,pod,cpu,memory", flags.usage);
  add_prometheus_flags(command, flags.prometheus);
  usage.excludes("--prometheus");
}

void add_file_flags(CommandFlags& command, PlanFlags& flags) {
  add_connection_flags(command, flags.connection);
  FlagGroup(command, "Input")
      .repeated("--cluster", "FILE|DIR|-",
                "Read `kubectl get -o json` or `-o yaml` output instead of a live cluster; repeatable",
                flags.cluster)
      .rivals({"--kubeconfig", "--context"});
  add_usage_flags(command, flags);
  add_traffic_file_flag(command, flags);
}

void add_planning_flags(CommandFlags& command, PlanFlags& flags) {
  PlanOptions& options = flags.options;
  FlagGroup input(command, "Input");
  input.text("--prices", "FILE", "CSV of node prices for an hour: instance_type,price", flags.prices);
  add_power_file_flag(command, flags);
  input.toggle("--assume-no-autoscalers", "The cluster has no HorizontalPodAutoscaler to read",
               flags.assume_no_autoscalers);

  FlagGroup add(command, "Plan");
  add.toggle("--resize", "Also change CPU and memory requests; needs usage", options.resize);
  add.repeated("--drain", "NODE", "Empty just this node; repeatable", flags.drain).comma_separated();
  add.choice("--survive", "LOSS", "Keep room for any single loss of this kind", {"node", "zone"},
             [&](std::size_t loss, Text) { options.survive = loss == 0 ? Survive::node : Survive::zone; });
  add.choice("--goal", "GOAL", "What to improve (default cost)",
             {"cost", "nodes", "traffic", "energy", "balance"},
             [&](std::size_t goal, Text) { options.goal = static_cast<Goal>(goal); });
  add_energy_flags(command, options);
  add.value("--risk", "SHARE", "Most node-time in which CPU may be overloaded (default 0.1%)",
            [&](Text flag, Text text) { options.risk = parse_risk(flag, text); });
  add.value("--horizon", "TIME", "How far ahead the plan must hold, 1h to 7d (default 24h)",
            [&](Text flag, Text text) {
              options.horizon = std::chrono::ceil<Seconds>(parse_duration(flag, text, "1h", "7d"));
            });
  add_model_flags(add, options);
  add.value("--max-moves", "N", "Move at most this many pods",
            [&](Text flag, Text text) { options.max_moves = parse_count(flag, text); });
  add.toggle("--no-keep-spread", "Let replicas gather in fewer zones and nodes", options.keep_spread, false);
  add.repeated("--movable-volumes", "NAME,...", "hostPath and emptyDir volumes whose data may be lost",
               options.movable_volumes)
      .comma_separated();

  add_network_flags(command, options.network);

  FlagGroup search(command, "Search");
  search.choice("--policy", "NAME", "How pods are placed", policy_names(),
                [&](std::size_t, Text name) { options.policy = name; });
  search
      .value("--policy-option", "NAME=VALUE", "Set one of the policy's own options; repeatable",
             [&](Text flag, Text text) { take_policy_option(flag, text, options); })
      .repeatable();
  add_policy_model_flag(search, options);
  search.value("--time-limit", "TIME", "Answer within this time, such as 10s; plans may then vary",
               [&](Text flag, Text text) { flags.time_limit = parse_duration(flag, text, "1ms", "1d"); });
  search.value("--seed", "N", "Varies the search (default 1)",
               [&](Text flag, Text text) { options.seed = Seed{parse_count(flag, text)}; });
  add_threads_flag(search, flags);
}

void add_model_flags(FlagGroup& group, PlanOptions& options) {
  group.choice("--model", "NAME", "The model that forecasts usage", model_names(),
               [&](std::size_t, Text name) { options.model = name; });
  group
      .value("--model-file", "FILE", "Use a model that `forecast --save-model` wrote",
             [&](Text, Text path) {
               options.saved_model = std::make_shared<const SavedModel>(read_model(path));
               // A bad model is refused now, and not by each survey of a loop.
               std::ignore = load_for_step(*options.saved_model, options.saved_model->step);
             })
      .excludes("--model");
}

void add_threads_flag(FlagGroup& group, PlanFlags& flags) {
  constexpr std::uint64_t kMostThreads = 1024;
  group.value("--threads", "N", "Use at most this many threads (default: every core)",
              [&](Text flag, Text text) { flags.threads = parse_count(flag, text, 1, kMostThreads); });
}

void add_output_flag(CommandFlags& command, PlanFlags& flags, const std::vector<std::string>& formats) {
  FlagGroup(command, "Output")
      .choice("-o,--output", "FORMAT", "How to print the result (default " + formats.front() + ")", formats,
              [&flags](std::size_t, Text format) { flags.output = format; });
}

}  // namespace plimsoll
