// Deletes pods of lower priority for pods that fit nowhere. Victims are chosen without regard to held nodes.
#pragma once

#include "control/long_waiters.h"
#include "control/queues.h"

namespace plimsoll {

class Preemptor {
 public:
  Preemptor(Context& context, Queues& queues) : context_(context), queues_(queues) {}

  // Returns the nominated nodes, by pod key.
  [[nodiscard]] std::map<std::string, std::string> preempt(std::set<std::string> keys);
  // Those of the pods that would find victims if they kept out of the held room. It changes nothing.
  [[nodiscard]] std::set<std::string> could_preempt(std::set<std::string> keys, const HeldNodes& holds) const;
  // The pod is terminating, or gone.
  void saw_leave(const std::string& key) { doomed_.erase(key); }

 private:
  void keep_candidates(std::set<std::string>& keys) const;
  [[nodiscard]] View view_for(const std::set<std::string>& keys, const HeldNodes& holds) const;
  void remove(const Object& victim, const std::string& message);

  Context& context_;
  Queues& queues_;
  // Victims whose deletion has been asked for but not yet seen, by key.
  std::set<std::string> doomed_;
};

}  // namespace plimsoll
