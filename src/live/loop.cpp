#include "live/loop.h"

#include <fmt/core.h>

#include <utility>

#include "kube/reflector.h"
#include "kube/writes.h"
#include "live/leadership.h"
#include "live/pace.h"
#include "live/preflight.h"
#include "live/surveyor.h"
#include "live/webhook.h"

namespace plimsoll {
namespace {

using Steady = std::chrono::steady_clock;

constexpr Duration kTick{250};  // between looks at `stop`, and between published vitals
constexpr std::chrono::seconds kPatienceAtStart{30};
// Longer than listing a large cluster takes. A standby may have a better view.
constexpr std::chrono::minutes kLongestBlindLead{5};
constexpr std::chrono::seconds kPatienceAtExit{3};

// The wall clock, except that it carries on from where it was when that is set back.
class ForwardClock {
 public:
  Instant now() {
    const std::chrono::nanoseconds steady = Steady::now().time_since_epoch();
    offset_ = std::max(offset_, std::chrono::system_clock::now().time_since_epoch() - steady);
    return Instant(std::chrono::floor<Duration>(steady + offset_));
  }

 private:
  std::chrono::nanoseconds offset_ = std::chrono::nanoseconds::min();
};

class Loop {
 public:
  Loop(const Connection& connection, const LiveOptions& options, const Logger& log)
      : options_(options),
        log_(log),
        controller_(options.control),
        api_(connection),
        surveyor_(options.prometheus, options.traffic, options.asks_kepler, options.control.follows_latency,
                  log, [this] { api_.wake(); }),
        writer_(api_, {options.control.scheduler_name, identity_},
                [this](const Command& command, const Reply& reply) { take_reply(command, reply); }) {
    const ControlOptions& control = options.control;
    if (options.listen) monitor_.emplace(*options.listen);
    if (!control.dry_run) require_write_rights(api_, control);
    api_.allow_writes_while([this] { return !options_.control.dry_run && leads(); });
    reflector_.emplace(api_, sink());
    if (options.elects && !control.dry_run) {
      leadership_.emplace(
          connection,
          LeaseOptions{control.home_namespace, control.scheduler_name, identity_, options.lease_duration},
          log, [this] { api_.wake(); });
    }
    if (options.webhook_listen && !control.dry_run) webhook_.emplace(connection, webhook_options());
    log.info(fmt::format("{} for scheduler {} on {}{}", control.undo ? "undoing" : "starting",
                         control.scheduler_name, api_.origin(), control.dry_run ? ", as a dry run" : ""));
  }

  UndoProgress run(const std::atomic<bool>& stop) {
    while (!stop && !undone()) {
      api_.poll(time_to_wait());
      check_standing();
      if (auto survey = surveyor_.take()) {
        controller_.finish_survey(std::move(survey));
        changed_ = true;
      }
      if (may_step() && time_to_step() == Duration(0)) step();
      if (monitor_ && Steady::now() - vitals_.taken >= kTick) publish();
    }
    if (stop) log_.info("stopping");
    synced_ = false;
    finish_writes();
    return controller_.undo_progress();
  }

 private:
  ObjectSink sink() {
    const auto changing = [this](auto method) {
      return [this, method](auto&&... arguments) {
        (controller_.*method)(std::forward<decltype(arguments)>(arguments)...);
        changed_ = true;
      };
    };
    return {.observe = changing(&Controller::observe),
            .forget = changing(&Controller::forget),
            .retain = changing(&Controller::retain),
            .warn = [this](const std::string& message) { log_.warn(message); }};
  }

  WebhookOptions webhook_options() {
    return {.listen_host = options_.webhook_listen->host,
            .listen_port = options_.webhook_listen->port,
            .hosts = options_.webhook_hosts,
            .scheduler_name = options_.control.scheduler_name,
            .home_namespace = options_.control.home_namespace,
            .some_replica_leads =
                [this] { return synced_ && (!leadership_ || leadership_->some_replica_leads()); },
            .warn = [this](const std::string& message) { log_.warn(message); }};
  }

  [[nodiscard]] bool leads() const { return !leadership_ || leadership_->leads(); }
  [[nodiscard]] bool may_step() const { return synced_ && leads(); }

  [[nodiscard]] bool undone() const {
    return options_.control.undo && may_step() && !changed_ && writer_.writes_under_way() == 0 &&
           controller_.undo_progress().finished;
  }

  Duration time_to_step() {
    const Duration rest =
        std::chrono::ceil<Duration>(std::max(pace_.earliest() - Steady::now(), Steady::duration(0)));
    const Instant now = clock_.now();
    return changed_ ? rest : std::max(rest, std::clamp(controller_.next_step(), now, now + kTick) - now);
  }

  Duration time_to_wait() { return may_step() ? std::min(kTick, time_to_step()) : kTick; }

  void check_standing() {
    if (leadership_) leadership_->throw_if_failed();
    if (!started_) {
      const bool out_of_patience = Steady::now() - created_ > kPatienceAtStart;
      started_ = require_kinds(reflector_->gaps(), options_.control, out_of_patience) && reflector_->synced();
    }
    synced_ = started_ && reflector_->synced();
    if (synced_) last_synced_ = Steady::now();
    if (has_led_ && Steady::now() - last_synced_ > kLongestBlindLead) {
      throw std::runtime_error("giving up the lead, since the cluster has been unreadable for too long");
    }
    if (leadership_) leadership_->stand(synced_);
    if (started_) announce_role();
  }

  void announce_role() {
    if (has_led_) return;
    has_led_ = leads();
    if (has_led_) return log_.info(leadership_ ? "in sync, and leading as " + identity_ : "in sync");
    const std::string holder = leadership_->holder();
    if (holder.empty() || holder == identity_ || std::exchange(announced_holder_, holder) == holder) return;
    if (!options_.control.undo) return log_.info("in sync, and standing by while " + holder + " leads");
    log_.warn("waiting for the lease, which " + holder +
              " holds: the running scheduler must be scaled to zero first");
  }

  void step() {
    const Steady::time_point began = Steady::now();
    const Instant now = clock_.now();
    changed_ = false;
    const ControlOptions& control = options_.control;
    if (control.rebalance || control.plan.resize || control.follows_latency || control.undo)
      controller_.set_every_kind_current(reflector_->gaps().empty());
    std::vector<Command> commands = controller_.step(now);
    if (!surveyor_.busy()) begin_survey(now);
    const Steady::time_point ended = Steady::now();
    pace_.stepped(began, ended);
    vitals_.time_in_steps += ended - began;
    for (Command& command : commands) carry_out(std::move(command));
  }

  void begin_survey(Instant now) {
    std::optional<SurveyRequest> request = controller_.begin_survey(now);
    if (!request) return;
    if (const std::vector<KindGap> gaps = reflector_->gaps(); request->wants_plan && !gaps.empty()) {
      request->wants_plan = false;
      log_.warn(fmt::format("no moves or resizes are planned while {} cannot be read", gaps.front().kind));
    }
    surveyor_.begin(std::move(*request));
  }

  void carry_out(Command command) {
    if (const auto* line = std::get_if<Log>(&command.what)) {
      log_.write(line->warning ? LogLevel::warning : LogLevel::info, line->message);
    } else if (!options_.control.dry_run) {
      writer_.carry_out(std::move(command));
    } else if (!std::holds_alternative<Announce>(command.what)) {
      log_.info("dry run: would " + describe(command));
      controller_.reply({command.id, Result::done});
      changed_ = true;
    }
  }

  void take_reply(const Command& command, const Reply& reply) {
    const bool failed = reply.result == Result::refused || reply.result == Result::unanswered;
    const bool routine =
        std::holds_alternative<Bind>(command.what) || std::holds_alternative<MarkUnscheduled>(command.what);
    const LogLevel level = failed ? LogLevel::warning : routine ? LogLevel::debug : LogLevel::info;
    if (log_.shows(level)) {
      log_.write(level, describe(command) + ": " + (reply.result == Result::done ? "done" : reply.message));
    }
    vitals_.writes_failed += failed ? 1 : 0;
    controller_.reply(reply);
    changed_ = true;
  }

  void publish() {
    vitals_.taken = Steady::now();
    vitals_.synced = synced_;
    vitals_.leads = leads();
    vitals_.control = controller_.stats();
    vitals_.events_dropped = writer_.events_dropped();
    monitor_->publish(vitals_);
  }

  // A write that may still land must not meet a new leader, so the lease is then left to run out.
  void finish_writes() {
    const Steady::time_point deadline = Steady::now() + kPatienceAtExit;
    while (writer_.writes_under_way() > 0 && leads() && Steady::now() < deadline) api_.poll(kTick);
    if (writer_.writes_under_way() > 0) {
      log_.warn(fmt::format("{} writes got no answer before the exit", writer_.writes_under_way()));
    } else if (leadership_) {
      leadership_->release_on_exit();
    }
  }

  const LiveOptions& options_;
  const Logger& log_;
  const std::string identity_ = replica_identity();
  const Steady::time_point created_ = Steady::now();
  ForwardClock clock_;
  Pace pace_;
  Vitals vitals_;
  bool started_ = false;  // every kind that is needed has been read once
  std::atomic<bool> synced_ = false;
  Steady::time_point last_synced_;
  bool changed_ = true;  // since the last step
  bool has_led_ = false;
  std::string announced_holder_;

  // They end in the reverse order, so the lease is released without waiting for a survey.
  Controller controller_;
  ApiClient api_;
  Surveyor surveyor_;
  Writer writer_;
  std::optional<Monitor> monitor_;
  std::optional<Reflector> reflector_;
  std::optional<Leadership> leadership_;
  std::optional<Webhook> webhook_;
};

}  // namespace

UndoProgress run_loop(const Connection& connection, const LiveOptions& options, const Logger& log,
                      const std::atomic<bool>& stop) {
  return Loop(connection, options, log).run(stop);
}

}  // namespace plimsoll
