// The live loop as a state machine: objects and replies in, commands out. It does no I/O and reads no
// clock. Everything that must outlive it is written on the cluster's objects, so a new controller
// finishes or undoes what an earlier one left in flight. Not thread-safe.
#pragma once

#include <set>

#include "control/command.h"
#include "control/survey.h"
#include "model/object.h"

namespace plimsoll {

struct ControlStats {
  // Now.
  std::size_t pods_waiting = 0;  // that name this scheduler and are not bound
  std::size_t pods_unschedulable = 0;
  Duration oldest_wait{0};
  std::size_t moves_in_flight = 0;
  std::size_t nodes_cordoned = 0;
  std::size_t nodes_to_free = 0;        // by the latest plan
  std::size_t pods_missing_target = 0;  // of those whose CPU follows their latency
  bool usage_is_fresh = false;
  bool paused = false;
  // Since the start.
  std::uint64_t binds = 0;
  std::uint64_t bind_failures = 0;
  std::uint64_t preemptions = 0;
  std::uint64_t moves_finished = 0;
  std::uint64_t moves_abandoned = 0;
  std::uint64_t resizes = 0;
  std::uint64_t internal_errors = 0;
};

struct UndoProgress {
  bool finished = false;            // nothing more can be done
  std::vector<std::string> stuck;   // changes that could not be taken back, each with the reason
  std::vector<std::string> naming;  // workloads and namespaces that still ask for this scheduler
};

class Controller {
 public:
  explicit Controller(ControlOptions options);
  ~Controller();

  // An object was added or changed; was deleted; or a fresh list of its kind holds only these keys.
  // A standby may call these for as long as it likes, and step() only once it leads.
  void observe(Object object);
  void forget(const std::string& key);
  void retain(std::string_view kind, const std::set<std::string>& keys);

  // While an optional kind, such as budgets or services, cannot be read, no move or resize begins.
  void set_every_kind_current(bool current);

  // Each command except Announce and Log must get exactly one.
  void reply(const Reply& reply);

  // Call once every kind has been listed, then after each burst of the calls above, and at next_step().
  // Do not call it while a watch is known to be broken. Commands may be sent in parallel. It is cheap
  // unless pods are ready to be scheduled, when it may pass over every object once.
  [[nodiscard]] std::vector<Command> step(Instant now);
  [[nodiscard]] Instant next_step() const;

  // Call after step(). When it returns a request, run_survey() it, and hand back the result.
  [[nodiscard]] std::optional<SurveyRequest> begin_survey(Instant now);
  void finish_survey(std::shared_ptr<const Survey> survey);

  [[nodiscard]] ControlStats stats() const;
  [[nodiscard]] UndoProgress undo_progress() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace plimsoll
