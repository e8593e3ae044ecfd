#include "control/long_waiters.h"

#include <fmt/core.h>

#include "model/ordering.h"
#include "planner/setting.h"
#include "search/job_time.h"
#include "search/room_to_come.h"

namespace plimsoll {
namespace {
namespace holding {

using Span = std::chrono::duration<double>;

// Choosing looks at the whole cluster.
constexpr Duration kBetweenSteps = std::chrono::seconds(30);
constexpr Duration kBetweenLooks = std::chrono::minutes(5);
constexpr std::size_t kMostChoicesAtOnce = 64;
// Each is a placement of its own.
constexpr std::size_t kMostBackfills = 4;
// Estimates err, and a pod takes a while to start.
constexpr double kMargin = 1.25;
constexpr Span kStartUp{30};
// So a pod that never gets its room holds a node for at most a third of the time.
constexpr int kRestOverHold = 2;

// The longest that room may be expected to take. A pod that has waited long may wait for longer Jobs.
Span longest_wait_for(const Pod& pod, Instant now) {
  return std::clamp<Span>((now - pod.created) / 2, std::chrono::hours(1), std::chrono::hours(4));
}

Instant after(Instant now, Span span) { return now + std::chrono::ceil<Duration>(span); }

}  // namespace holding
}  // namespace

void show_holds(View& view, const HeldNodes& holds, const std::set<std::string>& batch) {
  for (const auto& [key, node] : holds) {
    Pod& pod = view.snapshot.pods[view.pod(key)];
    if (!pod.pending()) continue;
    if (pod.nominated_node_name.empty()) pod.nominated_node_name = node;
    if (!batch.contains(key)) pod.pinned_because = "has a pod that waits for a held node";
  }
}

bool LongWaiters::forget(const std::string& key) {
  waiters_.erase(key);
  const bool held = holds_.erase(key) > 0;
  looks_at_all_ |= held;
  return held;
}

// A learnt duration is nobody's wish, so it does not count.
bool LongWaiters::states_timing(const Pod& pod) const {
  if (!context_.timekeeper.timing_of(pod).is_known()) return false;
  const auto [controller, above] = owners_of(context_.store, pod);
  return stated_timing(pod, controller, above).is_known();
}

void LongWaiters::note_placed(const Pod& pod) {
  if (states_timing(pod)) newest_stated_ = std::max(newest_stated_, pod.created);
}

HeldNodes LongWaiters::holds() const {
  HeldNodes nodes;
  for (const auto& [key, hold] : holds_) nodes[key] = hold.node;
  return nodes;
}

bool LongWaiters::must_yield(const std::string& key) const {
  Pod pod = pod_named(key);
  const Timing timing = context_.timekeeper.timing_of(pod);
  pod.deadline = timing.deadline;
  pod.duration = timing.duration;
  const auto promised = context_.intentions.nominated.find(key);
  return runs_to_an_end(pod) && !context_.is_replacement(key) &&
         (promised != context_.intentions.nominated.end() ? promised->second : pod.nominated_node_name)
             .empty();
}

std::vector<LongWaiters::Backfill> LongWaiters::backfills(const std::set<std::string>& jobs) const {
  // The work that a Job may have, and still be gone in time.
  const auto window_of = [&](const Hold& hold) {
    return (hold.ready - context_.now - holding::kStartUp) * hold.speed / holding::kMargin;
  };
  std::vector<holding::Span> windows;
  for (const auto& [key, hold] : holds_) {
    if (window_of(hold).count() > 0) windows.push_back(window_of(hold));
  }
  std::ranges::sort(windows, std::greater());
  std::vector<Backfill> chances(std::min(windows.size(), holding::kMostBackfills));
  for (std::size_t turn = 0; turn < chances.size(); ++turn) {
    const holding::Span window = windows[turn * windows.size() / chances.size()];
    for (const std::string& job : jobs) {
      const Seconds work = context_.timekeeper.timing_of(pod_named(job)).duration;
      if (work > Seconds{0} && work <= window) chances[turn].jobs.insert(job);
    }
    for (const auto& [key, hold] : holds_) {
      if (window_of(hold) < window) chances[turn].holds[key] = hold.node;
    }
  }
  return chances;
}

void LongWaiters::end_hold(const std::string& key, Duration rest) {
  holds_.erase(key);
  waiters_.at(key).rests_until = context_.now + rest;
  released_ = looks_at_all_ = true;
}

bool LongWaiters::step() {
  if (context_.now < next_step_) return false;
  next_step_ = context_.now + holding::kBetweenSteps;
  std::erase_if(spared_, [&](const auto& entry) { return entry.second <= context_.now; });
  for (const auto& [key, hold] : std::map(holds_)) {
    const Node* node = context_.store.get<Node>(key_of("Node", hold.node));
    if (node == nullptr || !node->ready || node->cordoned) {
      end_hold(key, {});
    } else if (context_.now >= hold.lapses) {
      const Duration rest = holding::kRestOverHold * (context_.now - hold.since);
      spared_[hold.node] = context_.now + rest;
      end_hold(key, rest);
    }
  }
  if (std::exchange(looks_at_all_, false)) {
    for (auto& [key, waiter] : waiters_) waiter.next_look = {};
  }
  if (const std::vector<std::string> keys = due_for_a_look(); !keys.empty()) look_at(keys);
  return std::exchange(released_, false);
}

// Those with a hold, and then by priority and in the order in which they became overdue.
std::vector<std::string> LongWaiters::due_for_a_look() const {
  const auto overdue_since = [&](const Pod& pod) {
    return overdue_at(pod.created, context_.timekeeper.timing_of(pod).duration);
  };
  const bool may_hold_more = holds_.size() < most_held_of(context_.store.node_count());
  std::vector<std::string> keys;
  std::size_t checks = 0;
  for (const auto& [key, waiter] : waiters_) {
    if (context_.now < std::max(waiter.next_look, waiter.rests_until) ||
        context_.intentions.assumed.contains(key))
      continue;
    const Pod& pod = pod_named(key);
    checks += holds_.count(key);
    if (holds_.contains(key) || (may_hold_more && overdue_since(pod) <= context_.now &&
                                 (newest_stated_ > pod.created || states_timing(pod))))
      keys.push_back(key);
  }
  stable_sort_by(keys, std::less(), [&](const std::string& key) {
    const Pod& pod = pod_named(key);
    return std::tuple(!holds_.contains(key), -std::int64_t{pod.spec->priority}, overdue_since(pod));
  });
  keys.resize(std::min(keys.size(), checks + holding::kMostChoicesAtOnce));
  return keys;
}

void LongWaiters::look_at(const std::vector<std::string>& keys) {
  const std::set<std::string> wanted(keys.begin(), keys.end());
  const View view = make_view(context_, [&](const Object& pod) { return wanted.contains(pod.key); });
  PlanOptions options = context_.options.plan;
  options.resize = false;
  const Demand by_requests;
  const Setting setting(view.snapshot, options, by_requests);
  Placement placement(setting.problem);
  RoomToCome room(placement);
  for (const auto& [key, hold] : holds_) room.hold(view.node(hold.node));
  for (const auto& [name, until] : spared_) {
    if (const NodeId node = view.node(name); node != kNoNode) room.spare(node);
  }
  std::vector<const Pod*> stated_jobs;
  for (const Pod& pod : view.snapshot.pods) {
    if (pod.node != kNoNode && runs_to_an_end(pod) && states_timing(pod)) stated_jobs.push_back(&pod);
  }

  for (const std::string& key : keys) {
    waiters_.at(key).next_look = context_.now + holding::kBetweenLooks;
    const PodId id = view.pod(key);
    const Pod& pod = view.snapshot.pods[id];
    const auto has_overtaken = [&](const Pod* job) {
      return job->created > pod.created && job->spec->priority <= pod.spec->priority &&
             room.could_use(id, job->node);
    };
    if (holds_.contains(key)) {
      check(key, view, room);
    } else if (states_timing(pod) || std::ranges::any_of(stated_jobs, has_overtaken)) {
      choose(key, view, room);
    }
  }
}

void LongWaiters::check(const std::string& key, const View& view, RoomToCome& room) {
  Hold& hold = holds_.at(key);
  const holding::Span wait(room.wait_on(view.pod(key), view.node(hold.node)));
  if (wait > holding::longest_wait_for(pod_named(key), context_.now))
    return end_hold(key, holding::kRestOverHold * (context_.now - hold.since));
  // It never moves later, or Jobs that fill the gap could keep it open for ever.
  hold.ready = std::min(hold.ready, holding::after(context_.now, wait));
}

void LongWaiters::choose(const std::string& key, const View& view, RoomToCome& room) {
  const Pod& pod = pod_named(key);
  const std::size_t most = most_held_of(context_.store.node_count());
  const auto in_its_namespace = [&](const auto& entry) { return pod_named(entry.first).space == pod.space; };
  if (holds_.size() >= most ||
      std::cmp_greater_equal(std::ranges::count_if(holds_, in_its_namespace), (most + 1) / 2))
    return;
  const holding::Span longest = holding::longest_wait_for(pod, context_.now);
  const NodeId id = room.soonest(view.pod(key), longest.count());
  if (id == kNoNode) return;
  const Node& node = view.snapshot.nodes[id];
  holds_[key] = {.node = node.name,
                 .speed = node.speed,
                 .since = context_.now,
                 .ready = holding::after(context_.now, holding::Span(room.wait_on(view.pod(key), id))),
                 .lapses = holding::after(context_.now, longest * holding::kMargin)};
  room.hold(id);
  context_.log(fmt::format("holding node {} against Jobs for {}, which is overdue", node.name, pod.key()));
}

}  // namespace plimsoll
