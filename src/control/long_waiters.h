// A large pod can wait for ever while small ones take each bit of room as it comes free. So once it is
// overdue, a node is held for it, like a preemptor's, until enough Jobs there have ended. The hold is not
// written on the pod, because autoscalers add no node for a pod that is nominated.
#pragma once

#include "control/context.h"

namespace plimsoll {

class LongWaiters {
 public:
  explicit LongWaiters(Context& context) : context_(context) {}

  // Takes the keys of pods that have just been turned away and have no nomination, and nominates some.
  void hold_room(const std::vector<std::string>& keys);
  // The pod has a node, or is gone. True when one was held for it.
  bool forget(const std::string& key);

 private:
  struct Hold {
    std::string node;  // empty when none would help
    Instant until;     // when it is chosen afresh
  };

  [[nodiscard]] bool has_lapsed(const Hold& hold) const;
  void choose_nodes(const std::vector<std::string>& keys, std::size_t most);

  Context& context_;
  std::map<std::string, Hold> holds_;  // by pod key
  Instant next_choice_;
};

}  // namespace plimsoll
