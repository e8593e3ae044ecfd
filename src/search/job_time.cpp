#include "search/job_time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace plimsoll {
namespace {

// For a Job that says nothing. It only has to be the same for all of them.
constexpr double kUsualJobSeconds = 600;
// People allow a Job a few times what it needs.
constexpr double kAllowanceOverWork = 4;
constexpr double kLeastWorkFloor = 60;
constexpr double kMostWorkFloor = 300;

// A long Job suffers less from the same wait, and takes more from the others when it goes first.
constexpr int kDurationsOfPatience = 6;
constexpr Seconds kLeastPatience = std::chrono::hours(1);
constexpr Seconds kMostPatience = std::chrono::hours(24);

double work_by_deadline(const Pod& pod) {
  return in_seconds(pod.deadline - pod.created) / kAllowanceOverWork;
}

}  // namespace

bool runs_to_an_end(const Pod& pod) {
  // These restart a pod that ends, whatever its annotations say.
  constexpr auto kKeepers =
      std::to_array<std::string_view>({"ReplicaSet", "StatefulSet", "DaemonSet", "ReplicationController"});
  if (std::ranges::count(kKeepers, pod.controller.kind) > 0) return false;
  return pod.duration > Seconds{0} || pod.controller.kind == "Job" ||
         (pod.controller.kind.empty() && pod.deadline != kNoDeadline);
}

double work_of(const Pod& pod) {
  if (pod.duration > Seconds{0}) return in_seconds(pod.duration);
  if (pod.deadline == kNoDeadline) return kUsualJobSeconds;
  return std::max(work_by_deadline(pod), 1.0);
}

double credible_work_of(const Pod& pod) {
  const double suggested = pod.deadline == kNoDeadline ? 0 : work_by_deadline(pod);
  return std::max(work_of(pod), std::clamp(suggested, kLeastWorkFloor, kMostWorkFloor));
}

double work_left(const Pod& pod, Timestamp now, double pace) {
  if (pod.pending() || pod.started == Timestamp()) return work_of(pod);
  return std::max(std::abs(work_of(pod) - std::max(in_seconds(now - pod.started), 0.0) * pace), 1.0);
}

double time_left(const Pod& pod, Timestamp now) {
  return pod.deadline == kNoDeadline ? std::numeric_limits<double>::infinity()
                                     : in_seconds(pod.deadline - now);
}

Timestamp overdue_at(Timestamp created, Seconds duration) {
  return created + std::clamp(kDurationsOfPatience * duration, kLeastPatience, kMostPatience);
}

std::string lateness_note(const Pod& pod, Timestamp now, double speed) {
  const double late = in_seconds(pod.duration) / speed - time_left(pod, now);
  if (late <= 0) return "";
  const bool is_long = late > 2 * 3600;
  return fmt::format(", and will miss its deadline by {} {:.0f}{}",
                     pod.duration > Seconds{0} ? "about" : "over",
                     is_long      ? late / 3600
                     : late > 120 ? late / 60
                                  : std::ceil(late),
                     is_long      ? 'h'
                     : late > 120 ? 'm'
                                  : 's');
}

}  // namespace plimsoll
