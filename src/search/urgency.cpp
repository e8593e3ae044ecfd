#include "search/urgency.h"

#include <absl/container/flat_hash_map.h>

#include <cmath>

#include "model/ordering.h"
#include "search/job_time.h"
#include "search/pending.h"

namespace plimsoll {
namespace {

enum class Urgency : std::uint8_t { service, overdue, savable, last_to_end, patient };

class UrgencyJudge {
 public:
  UrgencyJudge(const Placement& placement, const std::vector<PodId>& pods)
      : placement_(placement),
        snapshot_(placement.cluster().snapshot()),
        fastest_first_(placement.cluster().schedulable().members()) {
    double timed = 0;
    for (const PodId id : pods) {
      const Pod& pod = snapshot_.pods[id];
      ++siblings_[job_of(pod)];
      if (!is_timed(pod) || !runs_to_an_end(pod)) continue;
      mean_work_ += (work_of(pod) - mean_work_) / ++timed;
      backlog_ += work_of(pod) * size_of(id);
    }
    if (fastest_first_.empty()) return;
    stable_sort_by(fastest_first_, std::greater(), [&](NodeId node) { return speed_of(node); });
    double speeds = 0;
    for (const NodeId node : fastest_first_) speeds += speed_of(node);
    backlog_ /= speeds;
    slowest_ = speed_of(fastest_first_.back());
  }

  [[nodiscard]] std::pair<Urgency, double> rank(PodId id) const {
    const Pod& pod = snapshot_.pods[id];
    const auto patience = in_seconds(overdue_at(pod.created, pod.duration) - snapshot_.now);
    if (!runs_to_an_end(pod) && !pod.controller.kind.empty())
      return {Urgency::service, std::min(patience, 0.0)};
    if (patience <= 0) return {Urgency::overdue, patience};
    if (!is_timed(pod)) return {Urgency::patient, HUGE_VAL};
    const double speed = speed_in_reach(id);
    // A Job is done only when all of its pods are.
    const double pods = pod.controller.kind == "Job" ? siblings_.at(job_of(pod)) : 1;
    const double work = std::log(credible_work_of(pod) * size_of(id) * pods);
    const double slack = time_left(pod, snapshot_.now) - work_of(pod) / speed;
    // A guess at its duration lowers its rank once that no longer fits, but never gives it up.
    const bool in_time = pod.duration > Seconds{0} ? slack >= 0 : pod.deadline > snapshot_.now;
    if (pod.deadline != kNoDeadline && in_time)
      return {Urgency::savable, work + std::abs(slack) / mean_work_};
    // A Job that outlasts the queue would end alone, on a cluster that is otherwise idle.
    if (work_of(pod) / slowest_ > backlog_) return {Urgency::last_to_end, -work_of(pod)};
    return {Urgency::patient, work};
  }

 private:
  using JobName = std::pair<std::string_view, std::string_view>;

  static JobName job_of(const Pod& pod) { return {pod.space, pod.controller.name}; }
  [[nodiscard]] double speed_of(NodeId node) const { return snapshot_.nodes[node].speed; }

  [[nodiscard]] double size_of(PodId pod) const {
    float largest = 1e-6F;
    for (std::size_t column = 0; column < placement_.problem().sizes.columns(); ++column)
      largest = std::max(largest, placement_.need(pod, kNoNode, column));
    return largest;
  }

  // Of the fastest node that has room. A Job that would be late even there leaves it to one that would not.
  [[nodiscard]] double speed_in_reach(PodId pod) const {
    for (const NodeId node : fastest_first_) {
      if (speed_of(node) == slowest_) break;
      if (placement_.cluster().allowed(pod).contains(node) && placement_.layout().has_room(pod, node))
        return speed_of(node);
    }
    return slowest_;
  }

  const Placement& placement_;
  const Snapshot& snapshot_;
  std::vector<NodeId> fastest_first_;
  double slowest_ = 1;
  double mean_work_ = 0;
  double backlog_ = 0;  // seconds in which all the nodes would do the queue's work
  absl::flat_hash_map<JobName, double> siblings_;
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
