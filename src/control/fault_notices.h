// Gives each of this scheduler's pods one warning event for the malformed annotations on it and its owners.
// Pods that an earlier scheduler has dealt with are taken to have had theirs, so a restart sends none.
#pragma once

#include "control/context.h"

namespace plimsoll {

class FaultNotices {
 public:
  explicit FaultNotices(Context& context) : context_(context) {}

  // After the store has changed. Either may be null.
  void changed(const Object* before, const Object* after);
  void step();

 private:
  void suspect_pods_under(const Object& owner);
  [[nodiscard]] std::set<std::string> faults_of(const Pod& pod) const;

  Context& context_;
  bool has_stepped_ = false;
  std::set<std::string> faulty_owners_;  // each of these is by key
  std::set<std::string> edited_owners_;
  std::set<std::string> suspects_;
  std::map<std::string, std::set<std::string>> told_;
};

}  // namespace plimsoll
