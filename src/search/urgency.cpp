#include "search/urgency.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "model/ordering.h"
#include "search/job_time.h"
#include "search/pending.h"

namespace plimsoll {
namespace {

enum class Urgency : std::uint8_t { overdue, service, savable, patient };

// The slack, in mean durations of the queue, that counts as much as e times the work.
constexpr double kLookAhead = 1;

class UrgencyJudge {
 public:
  UrgencyJudge(const Placement& placement, const std::vector<PodId>& pods)
      : placement_(placement), roster_(placement.cluster().pods()), now_(placement.cluster().snapshot().now) {
    double timed = 0;
    for (const PodId pod : pods) {
      ++siblings_[job_of(roster_[pod])];
      if (!is_timed(roster_[pod])) continue;
      mean_work_ += (work_of(roster_[pod]) - mean_work_) / ++timed;
    }
  }

  std::pair<Urgency, double> rank(PodId id) {
    const Pod& pod = roster_[id];
    if (const Timestamp overdue = overdue_at(pod.created, pod.duration); overdue <= now_)
      return {Urgency::overdue, static_cast<double>((overdue - now_).count())};
    if (!is_timed(pod)) {
      const bool serves = !runs_to_an_end(pod) && !pod.controller.kind.empty();
      return serves ? std::pair(Urgency::service, 0.0) : std::pair(Urgency::patient, HUGE_VAL);
    }
    // A Job is done only when all of its pods are.
    const double pods = pod.controller.kind == "Job" ? siblings_[job_of(pod)] : 1;
    const double work = std::log(work_of(pod) * size_of(id) * pods);
    if (pod.deadline == kNoDeadline) return {Urgency::patient, work};
    const double slack = time_left(pod, now_) - work_of(pod) / top_speed(id);
    if (slack < 0) return {Urgency::patient, work};
    return {Urgency::savable, work + slack / (kLookAhead * mean_work_)};
  }

 private:
  using JobName = std::pair<std::string_view, std::string_view>;

  static JobName job_of(const Pod& pod) { return {pod.space, pod.controller.name}; }

  [[nodiscard]] double size_of(PodId pod) const {
    float largest = 1e-6F;
    for (std::size_t column = 0; column < placement_.problem().sizes.columns(); ++column)
      largest = std::max(largest, placement_.need(pod, kNoNode, column));
    return largest;
  }

  double top_speed(PodId pod) {
    const NodeSet& allowed = placement_.cluster().allowed(pod);
    const auto [entry, added] = top_speeds_.try_emplace(&allowed, 0.01);
    if (!added) return entry->second;
    for (const NodeId node : allowed.members())
      entry->second = std::max(entry->second, placement_.cluster().snapshot().nodes[node].speed);
    return entry->second;
  }

  const Placement& placement_;
  const Roster& roster_;
  Timestamp now_;
  double mean_work_ = 0;
  absl::flat_hash_map<JobName, double> siblings_;
  absl::flat_hash_map<const NodeSet*, double> top_speeds_;
};

}  // namespace

std::vector<PodId> by_urgency(const Placement& placement, std::vector<PodId> pods) {
  const Roster& roster = placement.cluster().pods();
  if (std::ranges::none_of(pods, [&](PodId pod) { return is_timed(roster[pod]); })) return pods;
  UrgencyJudge judge(placement, pods);
  stable_sort_by(pods, std::less(), [&](PodId pod) { return judge.rank(pod); });
  return by_priority(roster, std::move(pods));
}

}  // namespace plimsoll
