// Resizes pods in place. A pod's original requests are written on it first, so that every resize can be
// undone.
#pragma once

#include "control/context.h"

namespace plimsoll {

class Resizer {
 public:
  explicit Resizer(Context& context) : context_(context) {}

  // The caller has checked that there is room. Growth counts from now, and shrinkage once the status shows
  // it. With a `baseline` the resize is a loan; without, it ends any loan that the pod has.
  void begin(const Object& pod, Requests requests, const std::optional<Requests>& baseline = {});
  // Gives a new pod the requests that the pod that it replaces, or a sibling, was resized to.
  // False when that is not allowed just now.
  bool prepare(const Object& pod);
  [[nodiscard]] bool is_busy_with(const std::string& key) const { return jobs_.contains(key); }
  // Why the pod's latest resize failed, for a cool-down after that; else null.
  [[nodiscard]] const std::string* failure(const std::string& key) const;

  void step();

 private:
  struct Job {
    std::string uid;
    Instant deadline;
  };
  struct Failure {
    std::string reason;
    Instant until;
  };

  void send_resize(const PodRef& pod, const std::string& key);
  [[nodiscard]] Job* job(const std::string& key, const std::string& uid);
  void end(const std::string& key, const std::string& failure);

  Context& context_;
  std::map<std::string, Job> jobs_;
  std::map<std::string, Failure> failures_;
};

// The part of `wanted` that differs from what the pod asks for now. A request cannot be removed, so zeros are
// left out.
[[nodiscard]] Requests changes_to(const PodSpec& spec, const Requests& wanted);

}  // namespace plimsoll
