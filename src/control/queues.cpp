#include "control/queues.h"

#include <algorithm>

namespace plimsoll {
namespace {

// As in kube-scheduler.
constexpr Duration kFirstBackoff = std::chrono::seconds(1);
constexpr Duration kLongestBackoff = std::chrono::seconds(10);
// Keeps a long line in a busy cluster from taking all of the scheduler's time.
constexpr Duration kPauseForEachInLine{1};

bool could_help(Opening opening, const Pod& pod) {
  const PodSpec& spec = *pod.spec;
  if (opening == Opening::neighbours)
    return !spec.affinity.empty() || std::ranges::any_of(spec.spread, &SpreadConstraint::required);
  return opening == Opening::room || !pod.claims.empty() || !spec.inline_disks.empty();
}

}  // namespace

void Queues::activate(const std::string& key) {
  timers_.erase({entries_[key].timer, key});
  unschedulable_.erase(key);
  active_.insert(key);
}

void Queues::remove(const std::string& key) {
  const auto entry = entries_.find(key);
  if (entry == entries_.end()) return;
  timers_.erase({entry->second.timer, key});
  active_.erase(key);
  unschedulable_.erase(key);
  entries_.erase(entry);
}

void Queues::wake(Opening opening) {
  if (!unschedulable_.empty()) openings_.insert(opening);
}

void Queues::set_timer(const std::string& key, Instant when) {
  Instant& timer = entries_.at(key).timer;
  timers_.erase({timer, key});
  timer = when;
  timers_.emplace(when, key);
}

std::set<std::string> Queues::take_active() {
  const Instant line_moves = line_moves_;
  for (const Opening opening : std::exchange(openings_, {})) {
    std::erase_if(unschedulable_, [&](const std::string& key) {
      if (!could_help(opening, pod_of(*context_.store.find(key)))) return false;
      const Entry& entry = entries_.at(key);
      set_timer(key, entry.in_line ? line_moves : entry.backs_off_until);
      if (entry.in_line) line_moves_ = std::max(line_moves_, context_.now) + kPauseForEachInLine;
      return true;
    });
  }
  while (!timers_.empty() && timers_.begin()->first <= context_.now)
    activate(std::string(timers_.begin()->second));
  return std::exchange(active_, {});
}

void Queues::back_off(const std::string& key) {
  Entry& entry = entries_.at(key);
  entry.backs_off_until = context_.now + std::min(kFirstBackoff * (1 << entry.attempts), kLongestBackoff);
  entry.attempts = std::min(entry.attempts + 1, 4);
  set_timer(key, entry.backs_off_until);
}

bool Queues::is_early(const std::string& key) const {
  const Entry& entry = entries_.at(key);
  return entry.in_line && context_.now < entry.backs_off_until;
}

void Queues::set_unschedulable(const std::string& key, bool in_line) {
  const bool early = is_early(key);
  if (!early) back_off(key);
  Entry& entry = entries_.at(key);
  entry.in_line = in_line;
  // An early try preempts nobody, so the pod is still owed the one that its back-off put off.
  set_timer(key, early ? entry.backs_off_until : context_.now + kLongestWaitForAnEvent);
  unschedulable_.insert(key);
}

void Queues::plan_next_step() {
  if (!active_.empty() || !openings_.empty()) context_.wake_at(context_.now);
  if (!timers_.empty()) context_.wake_at(timers_.begin()->first);
}

void Queues::count(ControlStats& stats) const {
  stats.pods_waiting = entries_.size();
  for (const auto& [key, entry] : entries_) {
    stats.oldest_wait =
        std::max<Duration>(stats.oldest_wait, context_.now - context_.store.find(key)->meta.created);
    stats.pods_unschedulable += context_.store.unschedulable().contains(key) ? 1 : 0;
  }
}

}  // namespace plimsoll
