#include "control/controller.h"

#include "control/rebalancer.h"
#include "control/scheduler.h"
#include "control/scope.h"
#include "control/shifter.h"
#include "control/undoer.h"

namespace plimsoll {

struct Controller::Parts {
  explicit Parts(ControlOptions options) : context(std::move(options)) {}

  [[nodiscard]] bool plans() const { return context.options.rebalance || context.options.plan.resize; }
  [[nodiscard]] bool surveys() const {
    const ControlOptions& options = context.options;
    return !options.undo && (plans() || options.expects_usage || options.expects_traffic ||
                             options.follows_latency || options.plan.goal == Goal::traffic);
  }
  void take_up(const std::shared_ptr<const Survey>& survey);
  void take_traffic(const Survey& survey);

  Context context;
  Resizer resizer{context};
  Mover mover{context};
  Scheduler scheduler{context, resizer};
  Rebalancer rebalancer{context, mover, resizer};
  Shifter shifter{context, resizer};
  Janitor janitor{context, mover};
  Undoer undoer{context, mover, resizer, janitor};

  // These wait for the next step, which knows the time.
  std::vector<Reply> replies;
  std::shared_ptr<const Survey> finished_survey;
  bool surveying = false;
  bool could_disturb = false;
  Instant next_survey;
  std::optional<bool> had_usage;
  std::optional<bool> had_traffic;
  std::set<std::string> traffic_warnings;  // that were reported
};

void Controller::Parts::take_traffic(const Survey& survey) {
  context.traffic = survey.traffic;
  for (const std::string& warning : survey.traffic_warnings) {
    if (!traffic_warnings.contains(warning)) context.warn(warning);
  }
  traffic_warnings = survey.traffic_warnings;
  const bool has_traffic = survey.traffic != nullptr;
  if (std::exchange(had_traffic, has_traffic) != has_traffic && !has_traffic &&
      context.options.plan.goal == Goal::traffic)
    context.warn("--goal traffic has no flows to work with");
}

void Controller::Parts::take_up(const std::shared_ptr<const Survey>& survey) {
  surveying = false;
  next_survey = context.now + context.options.interval;
  if (!survey->failure.empty()) {
    ++context.stats.internal_errors;
    context.warn("internal error while planning: " + survey->failure);
  } else {
    take_traffic(*survey);
  }
  const bool has_usage = !survey->demand.empty();
  if (has_usage) context.usage = survey;
  context.usage_fresh_until =
      has_usage ? survey->asked_at + context.options.interval + kUsageLifetime : Instant{};
  if (context.options.expects_usage && std::exchange(had_usage, has_usage) != has_usage) {
    has_usage
        ? context.log("usage is fresh, and forecasts are in use")
        : context.warn(
              "there is no fresh usage: pods are placed by their requests, and nothing is moved or resized");
  }
  if (survey->planned && context.may_disturb()) rebalancer.adopt(*survey);
  shifter.take_up(*survey, rebalancer.idle());
}

Controller::Controller(ControlOptions options) : parts_(std::make_unique<Parts>(std::move(options))) {}

Controller::~Controller() = default;

void Controller::observe(Object object) {
  const std::string key = object.key;
  const std::optional<Object> before = parts_->context.store.put(std::move(object));
  const Object* after = parts_->context.store.find(key);
  if (before || after != nullptr) parts_->scheduler.changed(before ? &*before : nullptr, after);
}

void Controller::forget(const std::string& key) { observe({.key = key, .value = Inert{}}); }

void Controller::retain(std::string_view kind, const std::set<std::string>& keys) {
  parts_->context.replica_sets_listed |= kind == "ReplicaSet";
  std::vector<std::string> gone;
  for (const Object* object : parts_->context.store.of_kind(kind)) {
    if (!keys.contains(object->key)) gone.push_back(object->key);
  }
  for (const std::string& key : gone) forget(key);
}

void Controller::set_every_kind_current(bool current) { parts_->context.every_kind_is_current = current; }

void Controller::reply(const Reply& reply) { parts_->replies.push_back(reply); }

std::vector<Command> Controller::step(Instant now) {
  constexpr Duration kLongestSleep = std::chrono::seconds(10);
  Parts& parts = *parts_;
  Context& context = parts.context;
  context.now = now;
  context.next_step = now + kLongestSleep;
  for (const Reply& reply : std::exchange(parts.replies, {})) context.handle(reply);
  if (parts.finished_survey) parts.take_up(std::exchange(parts.finished_survey, nullptr));
  // A forecast that is no longer fresh still knows more than the requests do, for as far as it reaches.
  if (context.usage && now > context.usage->asked_at + context.options.plan.horizon) context.usage.reset();

  parts.resizer.step();
  // Replacements are recognised before they can be scheduled, and moves begin after new pods have their room.
  const std::vector<EndedMove> ended = parts.mover.step();
  for (const std::string& key : context.store.take_newly_unschedulable()) {
    if (!context.is_replacement(key)) context.last_stranding = now;
  }
  // Once resizing is allowed again, a waiting pod may fit at its siblings' size.
  const bool resumed = context.may_disturb() && !parts.could_disturb;
  parts.could_disturb = context.may_disturb();
  if (parts.shifter.step() || !ended.empty() || resumed) parts.scheduler.room_freed();
  parts.scheduler.step();
  context.options.undo ? parts.undoer.step(ended) : parts.rebalancer.step(ended);
  parts.janitor.step(parts.rebalancer.emptying());
  if (parts.surveys() && !parts.surveying) context.wake_at(parts.next_survey);
  return context.take_commands();
}

Instant Controller::next_step() const { return parts_->context.next_step; }

std::optional<SurveyRequest> Controller::begin_survey(Instant now) {
  Parts& parts = *parts_;
  const Context& context = parts.context;
  if (!parts.surveys() || parts.surveying || now < parts.next_survey) return std::nullopt;
  parts.surveying = true;
  View view = make_view(context, [](const Object&) { return true; });
  SurveyRequest request{.guests = restrict_to_scope(context, view, Cooldowns::apply),
                        .options = context.options.plan,
                        .wants_plan = parts.plans() && parts.rebalancer.idle() && !context.paused(),
                        .needs_usage = context.options.expects_usage,
                        .asked_at = now,
                        .lessons = context.usage ? context.usage->lessons : nullptr};
  request.options.follows_last_hour = true;
  parts.rebalancer.spare_recent_failures(view);
  for (Pod& pod : view.snapshot.pods) {
    if (follows_target(context, pod)) pod.unresizable_because = "follows its latency target";
  }
  for (const Object* object : view.objects)
    request.pod_uids.push_back(object == nullptr ? "" : object->meta.uid);
  request.snapshot = std::make_shared<const Snapshot>(std::move(view.snapshot));
  return request;
}

void Controller::finish_survey(std::shared_ptr<const Survey> survey) {
  parts_->finished_survey = std::move(survey);
  parts_->context.wake_at(parts_->context.now);
}

ControlStats Controller::stats() const {
  const Context& context = parts_->context;
  ControlStats stats = context.stats;
  parts_->scheduler.count(stats);
  stats.moves_in_flight = parts_->mover.in_flight();
  for (const auto& [key, failure] : parts_->janitor.marks())
    stats.nodes_cordoned += key.starts_with("Node ") ? 1 : 0;
  stats.usage_is_fresh = context.usage_is_fresh();
  stats.paused = context.paused();
  return stats;
}

UndoProgress Controller::undo_progress() const { return parts_->undoer.progress(); }

}  // namespace plimsoll
