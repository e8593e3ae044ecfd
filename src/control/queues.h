// Pods that wait for this scheduler, in kube-scheduler's three queues: active ones are tried in the next
// batch, unschedulable ones wait for an event that could help them, and then back off until they are due.
// Pods that compete by time wait in line instead: all are tried together as soon as room comes free, or
// whichever had backed off least would take it.
#pragma once

#include "control/context.h"

namespace plimsoll {

// As in kube-scheduler.
inline constexpr Duration kLongestWaitForAnEvent = std::chrono::minutes(5);

// What changed, and so whom it could help.
enum class Opening : std::uint8_t { room, neighbours, storage };

class Queues {
 public:
  explicit Queues(Context& context) : context_(context) {}

  [[nodiscard]] bool contains(const std::string& key) const { return entries_.contains(key); }
  // Makes the pod active, and new to the queues if it was not in them.
  void activate(const std::string& key);
  void remove(const std::string& key);
  void wake(Opening opening);

  // The active pods, after adding those that are due. Each then waits for one of the calls here.
  [[nodiscard]] std::set<std::string> take_active();
  void back_off(const std::string& key);
  void set_unschedulable(const std::string& key, bool in_line);
  // Whether the pod was tried only for being in line, and would otherwise still be backing off.
  [[nodiscard]] bool is_early(const std::string& key) const;
  // Asks for a step when the next pod is due.
  void plan_next_step();
  void count(ControlStats& stats) const;

 private:
  struct Entry {
    int attempts = 0;
    Instant backs_off_until;
    Instant timer;
    bool in_line = false;
  };

  void set_timer(const std::string& key, Instant when);

  Context& context_;
  std::map<std::string, Entry> entries_;
  std::set<std::string> active_;
  std::set<std::string> unschedulable_;
  std::set<std::pair<Instant, std::string>> timers_;
  std::set<Opening> openings_;
  Instant line_moves_;  // no sooner than this
};

}  // namespace plimsoll
