// A large pod can wait for ever while small Jobs take each bit of room as it comes free. So once it is
// overdue, a node is held for it until enough Jobs there have ended. A hold is not a nomination: it is
// neither written on the pod nor part of any view, and counts only where the scheduler shows it, to other
// Jobs. docs/deadlines.md gives the rules.
#pragma once

#include "control/view.h"

namespace plimsoll {

class RoomToCome;

// By the key of the pod that each is held for.
using HeldNodes = std::map<std::string, std::string>;

// The view must have been made to place the holds' pods as well. Those outside the batch then only keep room.
void show_holds(View& view, const HeldNodes& holds, const std::set<std::string>& batch);

class LongWaiters {
 public:
  // Jobs that will have ended before some of the held room is ready, and the holds that are left for them.
  struct Backfill {
    std::set<std::string> jobs;
    HeldNodes holds;
  };

  explicit LongWaiters(Context& context) : context_(context) {}

  // The pod has been turned away, and has no nomination.
  void add(const std::string& key) { waiters_.try_emplace(key); }
  // The pod has a node or a nomination, or is gone. True when a node was held for it.
  bool forget(const std::string& key);
  void note_placed(const Pod& pod);
  // Gives, checks and ends holds. True when a node is no longer held.
  [[nodiscard]] bool step();

  [[nodiscard]] HeldNodes holds() const;
  // Whether holds count against this pending pod at all.
  [[nodiscard]] bool must_yield(const std::string& key) const;
  // A few chances for these Jobs, to be tried in turn.
  [[nodiscard]] std::vector<Backfill> backfills(const std::set<std::string>& jobs) const;

 private:
  struct Waiter {
    Instant next_look;
    Instant rests_until;
  };
  struct Hold {
    std::string node;
    double speed = 1;
    Instant since;
    Instant ready;  // as expected
    Instant lapses;
  };

  [[nodiscard]] const Pod& pod_named(const std::string& key) const {
    return pod_of(*context_.store.find(key));
  }
  [[nodiscard]] bool states_timing(const Pod& pod) const;
  [[nodiscard]] std::vector<std::string> due_for_a_look() const;
  void look_at(const std::vector<std::string>& keys);
  void check(const std::string& key, const View& view, RoomToCome& room);
  void choose(const std::string& key, const View& view, RoomToCome& room);
  void end_hold(const std::string& key, Duration rest);

  Context& context_;
  std::map<std::string, Waiter> waiters_;  // by pod key
  std::map<std::string, Hold> holds_;      // likewise
  std::map<std::string, Instant> spared_;  // nodes whose hold lapsed, and until when
  Timestamp newest_stated_;                // the latest creation of a placed pod that states its timing
  Instant next_step_;
  bool released_ = false;
  bool looks_at_all_ = false;  // since a hold has ended, so that another can be given
};

}  // namespace plimsoll
