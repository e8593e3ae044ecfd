// Binds the pending pods that name this scheduler. Active pods are planned together, assumed, and handed to
// the binder. Those that fit nowhere are marked for autoscalers, and preempt where their priority allows.
#pragma once

#include "control/binder.h"
#include "control/fault_notices.h"
#include "control/long_waiters.h"
#include "control/preemptor.h"
#include "control/resizer.h"
#include "control/vacancies.h"
#include "control/view.h"
#include "planner/batch.h"

namespace plimsoll {

class Scheduler {
 public:
  Scheduler(Context& context, Resizer& resizer)
      : context_(context), resizer_(resizer), queues_(context), binder_(context, queues_) {}

  // After the store has changed. Either may be null.
  void changed(const Object* before, const Object* after);
  // Room came free in a way that no object shows.
  void room_freed() { queues_.wake(Opening::room); }
  void step();
  void count(ControlStats& stats) const { queues_.count(stats); }

 private:
  struct Refusals {
    std::map<std::string, std::string> reasons;  // by pod key
    std::set<std::string> yielding;              // Jobs that wait behind the holds, and so preempt nobody
  };

  void pod_changed(const std::string& key, const Object* before, const Object* after);
  void update_queues(const std::string& key, const Pod* is, bool edited);
  // Assumes the pods that find a node, and returns the reasons of the rest, by key.
  std::map<std::string, std::string> place(const std::set<std::string>& batch,
                                           const std::optional<Neighbourhood>& part, Choice choice,
                                           const HeldNodes& holds);
  // Takes out of the batch the pods that it places, and those for which it adds a reason. False when it did
  // not help.
  bool try_shortlist(std::set<std::string>& batch, std::map<std::string, std::string>& reasons);
  [[nodiscard]] std::set<std::string> promised_nodes(const std::set<std::string>& batch) const;
  void schedule(std::set<std::string> batch);
  void attempt(std::set<std::string> batch, const HeldNodes& holds, Refusals& refusals);
  void attempt_around(const HeldNodes& holds, std::set<std::string> jobs, Refusals& refusals);
  void fail(const std::string& key, const std::string& error);
  void turn_away(Refusals refusals);

  Context& context_;
  Resizer& resizer_;
  Queues queues_;
  Binder binder_;
  Preemptor preemptor_{context_, queues_};
  Vacancies vacancies_{context_};
  FaultNotices notices_{context_};
  LongWaiters long_waiters_{context_};
  // When a pod with a deadline or a duration was last tried. Pods that were waiting then compete by time.
  std::optional<Instant> last_timed_;
  std::set<std::string> unprepared_;  // new, so a resize may have to come before the bind
  std::set<std::string> preparing_;
  std::size_t placed_freely_ = 0;  // pods that had no node promised to them
};

}  // namespace plimsoll
