// What the parts of the controller share: the objects, the time, what is promised but not yet seen, and the
// outbox.
#pragma once

#include <algorithm>
#include <functional>

#include "control/controller.h"
#include "control/namespace_scope.h"
#include "control/notes.h"
#include "control/store.h"
#include "control/timekeeper.h"
#include "model/demand.h"

namespace plimsoll {

class Conversations;

// A pod occupies its node from the moment that it is assumed.
struct Assumption {
  std::string node;
  std::vector<ClaimBinding> claims;
};

// Room held on a move's destination, first for a pod that does not exist yet and then for the replacement.
struct Reservation {
  Object model;             // the pod that is moving
  std::string node;         // empty when the move has no destination
  std::string replacement;  // its key, once it is known
};

// Each is by pod key.
struct Intentions {
  std::map<std::string, Assumption> assumed;
  std::map<std::string, std::string> nominated;
  std::map<std::string, Reservation> reserved;
  std::map<std::string, Requests> resizing;
};

class Context {
 public:
  using OnReply = std::function<void(const Reply&)>;

  explicit Context(ControlOptions given) : options(std::move(given)) {}

  void send(decltype(Command::what) what, OnReply on_reply = {});
  void log(std::string message) { send(Log{false, std::move(message)}); }
  void warn(std::string message) { send(Log{true, std::move(message)}); }
  // Runs the handler of a command that was sent.
  void handle(const Reply& reply);
  [[nodiscard]] std::vector<Command> take_commands() { return std::exchange(outbox_, {}); }

  // Asks for another step no later than this.
  void wake_at(Instant when) { next_step = std::min(next_step, when); }

  [[nodiscard]] bool is_ours(const Pod& pod) const {
    return pod.spec->scheduler_name == options.scheduler_name;
  }
  [[nodiscard]] bool in_scope(const std::string& space) const {
    return in_namespaces(options.namespaces, space);
  }
  [[nodiscard]] bool paused() const;
  [[nodiscard]] bool is_replacement(const std::string& key) const;
  [[nodiscard]] bool usage_is_fresh() const { return now < usage_fresh_until; }
  // Whether moves and resizes may begin.
  [[nodiscard]] bool may_disturb() const {
    return !options.undo && !paused() && (!options.expects_usage || usage_is_fresh());
  }

  const ControlOptions options;
  Store store;
  Timekeeper timekeeper{store};
  Intentions intentions;
  ControlStats stats;
  Instant now;
  Instant next_step;
  // When a pod of any scheduler last turned out to fit nowhere. A move's replacement may only be waiting
  // for the old pod to go, so it counts once its move is abandoned.
  Instant last_stranding;
  bool replica_sets_listed = false;
  bool every_kind_is_current = true;
  // The latest survey that had usage.
  std::shared_ptr<const Survey> usage;
  Instant usage_fresh_until;
  std::shared_ptr<const Conversations> traffic;  // of the latest survey; null when it had no flows

 private:
  std::vector<Command> outbox_;
  std::map<CommandId, OnReply> handlers_;
  std::uint64_t sent_ = 0;
};

}  // namespace plimsoll
