#include "control/timekeeper.h"

#include <algorithm>
#include <cmath>

namespace plimsoll {
namespace {

// A CronJob's runs go with it. This bounds those of CronJobs that are never seen.
constexpr std::size_t kMostCronJobs = 20'000;

const Owner* owner_in(const Object* object) {
  return object == nullptr ? nullptr : std::get_if<Owner>(&object->value);
}

const Owner* owner_named(const Store& store, const std::string& space, const ControllerRef& name) {
  return name.kind.empty() ? nullptr : store.get<Owner>(key_of(name.kind, space, name.name));
}

bool states_timing(const Owner* owner) {
  const Aims* aims = owner == nullptr ? nullptr : owner->aims.get();
  return aims != nullptr && (aims->due_after || aims->due_at || aims->duration);
}

bool is_a_run(const Owner* job) { return job != nullptr && job->controller.kind == "CronJob"; }

std::string cron_job_of(const Owner& job) { return key_of("CronJob", job.space, job.controller.name); }

Seconds at_speed_one(Seconds length, double speed) {
  return Seconds(std::llround(in_seconds(length) * speed));
}

}  // namespace

std::pair<const Owner*, const Owner*> owners_of(const Store& store, const Pod& pod) {
  const Owner* controller = owner_named(store, pod.space, pod.controller);
  return {controller,
          controller == nullptr ? nullptr : owner_named(store, pod.space, controller->controller)};
}

void Timekeeper::changed(const Object* before, const Object* after) {
  if (after != nullptr && std::holds_alternative<PodObject>(after->value)) return note_start(pod_of(*after));
  const Owner* was = owner_in(before);
  const Owner* is = owner_in(after);
  if (states_timing(is)) ++owners_with_aims_;
  if (states_timing(was)) --owners_with_aims_;
  if (is_a_run(is) && is->took && (was == nullptr || !was->took)) note_finish(after->key, *is);
  if (was == nullptr || is != nullptr) return;
  starts_.erase(before->key);
  finishes_.erase(before->key);
  runs_.erase(before->key);
}

void Timekeeper::note_start(const Pod& pod) {
  if (pod.controller.kind != "Job" || pod.started == Timestamp()) return;
  const std::string key = key_of("Job", pod.space, pod.controller.name);
  const auto* job = store_.get<Owner>(key);
  if (!is_a_run(job) || job->took) return;
  const Node* node = store_.get<Node>(key_of("Node", pod.node_name));
  Start& start = starts_[key];
  if (pod.started >= start.at) start = {pod.started, node == nullptr ? 1 : node->speed};
}

void Timekeeper::note_finish(const std::string& key, const Owner& job) {
  const auto start = starts_.extract(key);
  const Finish finish{job.created, job.took.value_or(Seconds{0}), start ? start.mapped() : Start{}};
  const std::string cron_job = cron_job_of(job);
  runs_[cron_job].add(finish.created, at_speed_one(finish.took, finish.start.speed));
  if (start) finishes_[cron_job] = finish;
  if (runs_.size() <= kMostCronJobs) return;
  const auto stalest =
      std::ranges::min_element(runs_, {}, [](const auto& one) { return one.second.latest(); });
  finishes_.erase(stalest->first);
  runs_.erase(stalest);
}

// A standby learns the time late, so the Job's own figure is the limit.
void Timekeeper::step(Timestamp now) {
  for (const auto& [cron_job, finish] : std::exchange(finishes_, {})) {
    const Seconds ran = now - finish.start.at;
    if (ran > Seconds{0} && ran < finish.took)
      runs_.at(cron_job).add(finish.created, at_speed_one(ran, finish.start.speed));
  }
}

Timing Timekeeper::timing_of(const Pod& pod) const {
  if (!pod.aims && owners_with_aims_ == 0 && (runs_.empty() || pod.controller.kind != "Job")) return {};
  const auto [controller, above] = owners_of(store_, pod);
  Timing timing = stated_timing(pod, controller, above);
  if (is_a_run(controller)) {
    const auto runs = runs_.find(cron_job_of(*controller));
    if (runs != runs_.end()) timing.duration = std::max(timing.duration, runs->second.usual());
  }
  return timing;
}

}  // namespace plimsoll
