#include "cli/live_flags.h"

#include "cli/flag_values.h"
#include "cli/live_commands.h"
#include "cli/namespace_flags.h"
#include "cli/shared_flags.h"
#include "cli/traffic_flags.h"

namespace plimsoll {
namespace {

std::function<void(Text, Text)> into(Duration& target, const char* least, const char* most) {
  return [&target, least, most](Text flag, Text text) {
    target = std::chrono::ceil<Duration>(parse_duration(flag, text, least, most));
  };
}

// Those of both `run` and `undo`.
void add_live_flags(CommandFlags& command, PlanFlags& plan, LiveFlags& live) {
  ControlOptions& control = live.options.control;
  add_connection_flags(command, plan.connection);
  FlagGroup add(command, "Operation");
  add.value("--scheduler-name", "NAME", "The schedulerName of its pods, and its Lease (default plimsoll)",
            [&](Text flag, Text text) { control.scheduler_name = parse_name(flag, text); });
  add.value("--home-namespace", "NAME",
            "Of the Lease and the pause switch (default: its own, or kube-system)",
            [&](Text flag, Text text) { live.home_namespace = parse_name(flag, text); });
  add.toggle("--dry-run", "Log each write instead of making it", control.dry_run);
  add.value("--lease-duration", "TIME", "How long a standby waits for a silent leader (default 15s)",
            [&](Text flag, Text text) {
              live.options.lease_duration =
                  std::chrono::ceil<Seconds>(parse_duration(flag, text, "1s", "10m"));
            });
  add.choice("--log-level", "LEVEL", "The least that is logged (default info)",
             {"debug", "info", "warning", "error"},
             [&](std::size_t level, Text) { live.log_level = static_cast<LogLevel>(level); });
  add.choice("--log-format", "FORMAT", "Of the log (default: json for run, text for undo)", {"json", "text"},
             [&](std::size_t format, Text) { live.log_format = static_cast<LogFormat>(format); });
  add_move_wait_flags(command, control);
}

void add_run_flags(CommandFlags& command, PlanFlags& plan, LiveFlags& live) {
  LiveOptions& options = live.options;
  ControlOptions& control = options.control;
  add_live_flags(command, plan, live);
  FlagGroup add(command, "Operation");
  add.toggle("--no-leader-election", "Use no Lease; only safe with one replica", options.elects, false);
  add.value("--listen", "HOST:PORT", "Serve /healthz, /readyz and /metrics",
            [&](Text flag, Text text) { options.listen = parse_address(flag, text); });

  add.value("--webhook-listen", "HOST:PORT", "Serve the admission webhook",
            [&](Text flag, Text text) { options.webhook_listen = parse_address(flag, text); });
  add.repeated("--webhook-host", "NAME", "Another name or address for its certificate; repeatable",
               options.webhook_hosts)
      .needs("--webhook-listen");

  add_move_flags(command, control);
  add_prometheus_flags(command, plan.prometheus);
  add_traffic_file_flag(command, plan);
  add_planning_flags(command, plan);
  for (const char* flag : {"--assume-no-autoscalers", "--drain", "--time-limit"}) {
    remove_flag(command, flag);
  }
  describe_flag(command, "--max-moves", "Moves in one plan (default 120)");
  // A shared key that was meant for `plan` or `simulate` must not disturb a cluster.
  for (const char* flag : {"--rebalance", "--resize", "--follow-latency"})
    declared_flag(command, flag).section_only();
}

}  // namespace

void add_move_flags(CommandFlags& command, ControlOptions& control) {
  FlagGroup moves(command, "Moves");
  moves.toggle("--rebalance", "Move running pods, to free nodes and to avoid overload", control.rebalance);
  moves.toggle("--follow-latency", "Shift CPU between pods by their latency targets",
               control.follows_latency);
  add_namespace_flags(moves, kNamespaceScopeHelp, control.namespaces);
  moves.value("--interval", "TIME", "Between forecasts and plans (default 5m)",
              into(control.interval, "100ms", "1d"));
  moves.value("--cooldown", "TIME", "Spare pods and workloads that changed this recently (default 30m)",
              into(control.cooldown, "0s", "30d"));
  moves.value("--cordon-time", "TIME", "How long an emptied node stays cordoned (default 30m)",
              into(control.cordon_time, "0s", "30d"));
  moves.value("--max-moves-at-once", "N", "Moves in flight (default 5)",
              [&](Text flag, Text text) { control.most_moves_at_once = parse_count(flag, text, 1); });
  moves.toggle("--move-during-rollouts", "Also move workloads in mid-rollout", control.moves_during_rollouts);
  moves.toggle("--move-on-karpenter-nodes", "Also in pools that Karpenter consolidates",
               control.moves_on_karpenter_nodes);
}

void add_move_wait_flags(CommandFlags& command, ControlOptions& control) {
  FlagGroup moves(command, "Moves");
  moves.value("--settle", "TIME", "Wait this long after a replacement is Ready (default 60s)",
              into(control.settle, "0s", "1d"));
  moves.value("--move-timeout", "TIME", "Give up a move after this long (default 10m)",
              into(control.move_timeout, "1s", "1d"));
}

CommandAction declare_run(CommandFlags& command, PlanFlags& flags) {
  const auto live = std::make_shared<LiveFlags>();
  add_run_flags(command, flags, *live);
  return [&flags, live](Console&) { run_scheduler(flags, *live); };
}

CommandAction declare_undo(CommandFlags& command, PlanFlags& flags) {
  const auto live = std::make_shared<LiveFlags>();
  add_live_flags(command, flags, *live);
  return [&flags, live](Console& console) { run_undo(flags, *live, console); };
}

}  // namespace plimsoll
