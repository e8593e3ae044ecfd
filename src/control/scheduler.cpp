#include "control/scheduler.h"

#include <fmt/core.h>

#include <algorithm>

#include "control/survey_result.h"
#include "planner/batch.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

const Pod* live_pod(const Object* object) {
  const auto* pod = object == nullptr ? nullptr : std::get_if<PodObject>(&object->value);
  return pod == nullptr ? nullptr : &pod->pod;
}

bool same_size(const Pod& one, const Pod& other) {
  return one.spec == other.spec || effective_request(*one.spec, one.resize_infeasible) ==
                                       effective_request(*other.spec, other.resize_infeasible);
}

bool is_storage(const ObjectValue& value) {
  return std::holds_alternative<Claim>(value) || std::holds_alternative<Volume>(value) ||
         std::holds_alternative<StorageClass>(value) ||
         std::holds_alternative<std::vector<AttachLimit>>(value) ||
         std::holds_alternative<Attachment>(value) || std::holds_alternative<StorageCapacity>(value) ||
         std::holds_alternative<CapacityTrackingDriver>(value);
}

}  // namespace

void Scheduler::changed(const Object* before, const Object* after) {
  context_.timekeeper.changed(before, after);
  notices_.changed(before, after);
  const Object& either = after != nullptr ? *after : *before;
  if (std::holds_alternative<PodObject>(either.value)) {
    if (before != nullptr && after != nullptr && before->meta.uid != after->meta.uid) {
      pod_changed(either.key, before, nullptr);
      before = nullptr;
    }
    pod_changed(either.key, before, after);
  } else if (const auto* node = std::get_if<Node>(&either.value)) {
    if (before != nullptr && after != nullptr && std::get<Node>(before->value) == *node) return;
    binder_.doubt(node->name);
    vacancies_.touch(node->name);
    queues_.wake(Opening::room);
  } else if (is_storage(either.value)) {
    queues_.wake(Opening::storage);
  } else if (std::holds_alternative<NamespaceObject>(either.value)) {
    queues_.wake(Opening::room);
  }
}

void Scheduler::pod_changed(const std::string& key, const Object* before, const Object* after) {
  const Pod* was = live_pod(before);
  const Pod* is = live_pod(after);
  for (const Pod* pod : {was, is}) {
    if (pod != nullptr) vacancies_.touch(pod->node_name);
  }
  const auto assumed = context_.intentions.assumed.find(key);
  const std::string held = assumed != context_.intentions.assumed.end() ? assumed->second.node
                           : was != nullptr                             ? was->node_name
                                                                        : "";
  const std::string holds = is == nullptr ? "" : is->pending() ? held : is->node_name;
  const bool resized = was != nullptr && is != nullptr && !same_size(*was, *is);
  const bool relabelled =
      was != nullptr && is != nullptr && (was->labels != is->labels || was->terminating != is->terminating);
  const bool unnominated = was != nullptr && !was->nominated_node_name.empty() &&
                           (is == nullptr || is->nominated_node_name != was->nominated_node_name);

  if (!holds.empty() && (holds != held || resized)) binder_.doubt(holds);
  if (unnominated || (!held.empty() && (holds != held || resized || relabelled))) queues_.wake(Opening::room);
  if (is != nullptr && !is->pending() && (was == nullptr || was->pending()))
    queues_.wake(Opening::neighbours);
  if (is == nullptr || is->terminating) preemptor_.saw_leave(key);
  update_queues(key, is, relabelled || (was != nullptr && is != nullptr && was->spec != is->spec));
}

void Scheduler::update_queues(const std::string& key, const Pod* is, bool edited) {
  const bool waits =
      is != nullptr && is->pending() && !is->terminating && is->spec->gates.empty() && context_.is_ours(*is);
  if (!waits) {
    binder_.forget(key);
    queues_.remove(key);
    unprepared_.erase(key);
    preparing_.erase(key);
    context_.intentions.nominated.erase(key);
    if (long_waiters_.forget(key)) queues_.wake(Opening::room);
  } else if (!queues_.contains(key)) {
    queues_.activate(key);
    if (context_.options.plan.resize) unprepared_.insert(key);
  } else if (!context_.intentions.assumed.contains(key) && !preparing_.contains(key) && edited) {
    queues_.activate(key);
  }
}

void Scheduler::step() {
  context_.timekeeper.step(std::chrono::floor<Seconds>(context_.now));
  notices_.step();
  binder_.step();
  std::erase_if(preparing_, [&](const std::string& key) {
    if (resizer_.is_busy_with(key)) return false;
    queues_.activate(key);
    return true;
  });
  if (long_waiters_.step()) queues_.wake(Opening::room);
  std::set<std::string> batch = queues_.take_active();
  std::erase_if(batch, [&](const std::string& key) {
    if (unprepared_.contains(key) && resizer_.prepare(*context_.store.find(key))) unprepared_.erase(key);
    return resizer_.is_busy_with(key) && preparing_.insert(key).second;
  });
  if (!batch.empty()) {
    const auto is_timed = [&](const Pod* pod) { return context_.timekeeper.is_timed(*pod); };
    if (std::ranges::any_of(pods_by_key(context_.store, batch), is_timed)) last_timed_ = context_.now;
    schedule(std::move(batch));
    binder_.step();
  }
  queues_.plan_next_step();
}

std::map<std::string, std::string> Scheduler::place(const std::set<std::string>& batch,
                                                    const std::optional<Neighbourhood>& part, Choice choice,
                                                    const HeldNodes& holds) {
  std::set<std::string> shown = batch;
  for (const auto& [key, node] : holds) shown.insert(key);
  View view = make_batch_view(context_, shown, part);
  show_holds(view, holds, batch);
  for (Pod& pod : view.snapshot.pods) {
    if (!pod.pending()) pod.pinned_because = "is running";
  }
  PlanOptions options = context_.options.plan;
  if (context_.usage) std::ranges::copy(context_.usage->measured_power, std::back_inserter(options.power));

  Plan plan = plan_batch(view.snapshot, view.demand, std::move(options), placed_freely_, choice);

  for (Action& action : plan.actions) {
    const Object& pod = *view.objects[action.pod];
    context_.intentions.nominated.erase(pod.key);
    if (view.snapshot.pods[action.pod].nominated_node_name.empty()) ++placed_freely_;
    long_waiters_.note_placed(pod_of(pod));
    binder_.assume(pod, {view.snapshot.nodes[action.to].name, std::move(action.claims)});
  }
  std::map<std::string, std::string> reasons;
  for (UnplacedPod& entry : plan.unplaced) {
    const std::string& key = view.objects[entry.pod]->key;
    if (batch.contains(key)) reasons[key] = std::move(entry.reason);
  }
  return reasons;
}

std::set<std::string> Scheduler::promised_nodes(const std::set<std::string>& batch) const {
  std::set<std::string> nodes;
  for (const auto& [key, reservation] : context_.intentions.reserved) {
    if (batch.contains(reservation.replacement)) nodes.insert(reservation.node);
  }
  for (const auto& [key, node] : context_.intentions.nominated) {
    if (batch.contains(key)) nodes.insert(node);
  }
  for (const Pod* pod : pods_by_key(context_.store, batch)) nodes.insert(pod->nominated_node_name);
  nodes.erase("");
  return nodes;
}

bool Scheduler::try_shortlist(std::set<std::string>& batch, std::map<std::string, std::string>& reasons) {
  // A shortlist knows nothing of time or of where a pod's preferred company is, and a pod that it passes over
  // could lose its node to one of lower priority.
  const std::vector<const Pod*> pods = pods_by_key(context_.store, batch);
  const auto needs_all = [&](const Pod* pod) {
    return !pod->spec->preferred_affinity.empty() || context_.timekeeper.is_timed(*pod) ||
           pod->spec->priority != pods.front()->spec->priority;
  };
  if (!packs_tightly(context_.options.plan) || std::ranges::any_of(pods, needs_all)) return false;
  std::optional<Shortlist> list = vacancies_.shortlist(batch);
  if (!list) return false;
  for (const auto& [key, reason] : list->roomless) batch.erase(key);
  reasons.merge(list->roomless);
  if (batch.empty()) return false;

  list->nodes.merge(promised_nodes(batch));
  const std::optional<Neighbourhood> part =
      neighbourhood_of(context_, pods_by_key(context_.store, batch), std::move(list->nodes));
  if (!part) return false;
  place(batch, part, list->exhaustive ? Choice::every_node : Choice::shortlist, {});
  return std::erase_if(batch,
                       [&](const std::string& key) { return context_.intentions.assumed.contains(key); }) > 0;
}

void Scheduler::schedule(std::set<std::string> batch) {
  Refusals refusals;
  const HeldNodes holds = long_waiters_.holds();
  if (holds.empty()) {
    attempt(std::move(batch), {}, refusals);
    return turn_away(std::move(refusals));
  }
  struct SamePriority {
    std::set<std::string> others;
    std::set<std::string> jobs;
  };
  std::map<std::int32_t, SamePriority, std::greater<>> tiers;  // by priority
  for (const std::string& key : batch) {
    SamePriority& tier = tiers[pod_of(*context_.store.find(key)).spec->priority];
    (long_waiters_.must_yield(key) ? tier.jobs : tier.others).insert(key);
  }
  for (auto& [priority, tier] : tiers) {
    attempt(std::move(tier.others), {}, refusals);
    attempt_around(holds, std::move(tier.jobs), refusals);
  }
  turn_away(std::move(refusals));
}

void Scheduler::attempt_around(const HeldNodes& holds, std::set<std::string> jobs, Refusals& refusals) {
  const auto refused = [&](std::set<std::string> keys) {
    std::erase_if(keys, [&](const std::string& key) { return !refusals.reasons.contains(key); });
    return keys;
  };
  attempt(jobs, holds, refusals);
  for (LongWaiters::Backfill& chance : long_waiters_.backfills(refused(jobs)))
    attempt(refused(std::move(chance.jobs)), chance.holds, refusals);
  // A hold is not worth an eviction: a Job that could preempt first tries the held room.
  jobs = refused(std::move(jobs));
  std::erase_if(jobs, [&](const std::string& key) { return queues_.is_early(key); });
  const std::set<std::string> able = preemptor_.could_preempt(jobs, holds);
  attempt(able, {}, refusals);
  std::ranges::set_difference(jobs, able, std::inserter(refusals.yielding, refusals.yielding.end()));
}

void Scheduler::attempt(std::set<std::string> batch, const HeldNodes& holds, Refusals& refusals) {
  for (const std::string& key : batch) refusals.reasons.erase(key);
  try {
    while (!batch.empty() && holds.empty() && try_shortlist(batch, refusals.reasons)) {
    }
    if (!batch.empty()) refusals.reasons.merge(place(batch, std::nullopt, Choice::every_node, holds));
  } catch (const std::exception& error) {
    if (batch.size() == 1) return fail(*batch.begin(), error.what());
    // One pod that trips the planner must not hold up the others, so the batch is halved until it is alone.
    const auto middle = std::next(batch.begin(), std::ssize(batch) / 2);
    attempt({batch.begin(), middle}, holds, refusals);
    attempt({middle, batch.end()}, holds, refusals);
  }
}

void Scheduler::fail(const std::string& key, const std::string& error) {
  const Object& pod = *context_.store.find(key);
  ++context_.stats.internal_errors;
  context_.warn(fmt::format("internal error while scheduling {}: {}", pod_of(pod).key(), error));
  mark_unscheduled(context_, pod, "SchedulerError", "internal error: " + error, "");
  queues_.back_off(pod.key);
}

void Scheduler::turn_away(Refusals refusals) {
  // Writes and preemptions keep the pace of the back-off, however often the line moves.
  std::erase_if(refusals.reasons, [&](const auto& entry) {
    if (!queues_.is_early(entry.first)) return false;
    queues_.set_unschedulable(entry.first, true);
    return true;
  });
  std::set<std::string> preemptors;
  for (const auto& [key, reason] : refusals.reasons) {
    if (!refusals.yielding.contains(key)) preemptors.insert(key);
  }
  std::map<std::string, std::string> nominations = preemptor_.preempt(std::move(preemptors));
  for (const auto& [key, reason] : refusals.reasons) {
    const bool is_news = context_.intentions.nominated[key] != nominations[key];
    // An empty entry overrides a nomination that the pod's status still shows.
    const std::string& node = context_.intentions.nominated[key] = nominations[key];
    const Object& pod = *context_.store.find(key);
    mark_unscheduled(context_, pod, "Unschedulable", reason, node);
    // A timed pod that still waits was tried that recently, and must not pass this one while it backs off.
    queues_.set_unschedulable(key, last_timed_ >= pod_of(pod).created - kLongestWaitForAnEvent);
    // A nomination may have no victims to wait for, when the room was only owed to lenders of CPU.
    if (is_news && !node.empty() && context_.options.follows_latency) queues_.wake(Opening::room);
    if (node.empty() && !context_.is_replacement(key) && orders_by_time(context_.options.plan)) {
      long_waiters_.add(key);
    } else if (long_waiters_.forget(key)) {
      queues_.wake(Opening::room);
    }
  }
}

}  // namespace plimsoll
