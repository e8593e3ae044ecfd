#include "cli/live_commands.h"

#include <csignal>
#include <iostream>

#include "cli/energy_flags.h"
#include "cli/policy_model_flag.h"
#include "forecast/models.h"
#include "formats/csv/power_reader.h"
#include "formats/csv/price_reader.h"
#include "formats/csv/traffic_reader.h"
#include "model/input_error.h"
#include "prometheus/query.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

std::atomic<bool> stop_signalled = false;

UndoProgress run_until_signalled(const PlanFlags& plan, const LiveFlags& flags, LiveOptions options,
                                 LogFormat usual_format) {
  for (const int signal : {SIGTERM, SIGINT}) std::signal(signal, [](int) { stop_signalled = true; });
  std::signal(SIGPIPE, SIG_IGN);
  const Connection connection = find_connection(plan.connection);
  if (!connection.own_space.empty()) options.control.home_namespace = connection.own_space;
  if (flags.home_namespace) options.control.home_namespace = *flags.home_namespace;

  const Logger log(std::cerr, flags.log_format.value_or(usual_format), flags.log_level);
  if (const auto note = missing_model_note(options.control.plan)) log.write(LogLevel::info, *note);
  try {
    return run_loop(connection, options, log, stop_signalled);
  } catch (const InputError&) {
    throw;
  } catch (const std::exception& error) {
    log.write(LogLevel::error, error.what());
    throw LoggedFailure();
  }
}

std::string listed_under(const char* heading, const std::vector<std::string>& lines) {
  std::string text = lines.empty() ? "" : heading;
  for (const std::string& line : lines) text += "  " + terminal_safe(line) + '\n';
  return text;
}

}  // namespace

void run_scheduler(const PlanFlags& plan, const LiveFlags& flags) {
  if (plan.options.resize && !plan.prometheus.url) {
    throw InputError("--resize", "", "requests are sized from usage, and there is none",
                     "add --prometheus URL");
  }
  if (flags.options.control.follows_latency && !plan.prometheus.url)
    throw InputError("--follow-latency", "", "latency is read from Prometheus", "add --prometheus URL");
  if (plan.options.saved_model) std::ignore = load_for_step(*plan.options.saved_model, prometheus::Steps(1));
  LiveOptions options = flags.options;
  options.prometheus = plan.prometheus;
  ControlOptions& control = options.control;
  const std::optional<std::size_t> usual_max_moves = control.plan.max_moves;
  control.plan = plan.options;
  if (!control.plan.max_moves) control.plan.max_moves = usual_max_moves;
  if (plan.prices) control.plan.prices = read_prices(*plan.prices);
  if (plan.power) control.plan.power = read_power(*plan.power);
  options.asks_kepler = asks_kepler(plan);
  control.expects_usage = plan.prometheus.url.has_value();
  if (plan.traffic) options.traffic = read_traffic(*plan.traffic);
  control.expects_traffic = plan.traffic.has_value();
  run_until_signalled(plan, flags, std::move(options), LogFormat::json);
}

void run_undo(const PlanFlags& plan, const LiveFlags& flags, Console& console) {
  LiveOptions options = flags.options;
  options.control.undo = true;
  const UndoProgress progress = run_until_signalled(plan, flags, options, LogFormat::text);
  if (!progress.finished) throw std::runtime_error("stopped before everything was undone; run it again");
  const char* outcome = options.control.dry_run  ? "This was a dry run, so nothing was undone.\n"
                        : progress.stuck.empty() ? "Every change of plimsoll's is undone.\n"
                                                 : "";
  console.print(
      outcome + listed_under("These changes could not be undone:\n", progress.stuck) +
      listed_under("These still name the scheduler; change them before uninstalling:\n", progress.naming));
  if (!progress.stuck.empty()) throw std::runtime_error("some changes could not be undone");
}

}  // namespace plimsoll
