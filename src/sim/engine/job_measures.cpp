#include "sim/engine/job_measures.h"

#include "model/timing.h"
#include "sim/engine/figures.h"

namespace plimsoll {
namespace {

struct JobFate {
  double ends = 0;  // seconds from the start of the run
  bool completed = false;
  bool abandoned = false;
};

// From the start of the run.
std::optional<Seconds> due_time(const App& job, Timestamp start) {
  Pod pod = job.pods.empty() ? Pod{} : job.pods.front();
  Owner controller = job.owners.empty() ? Owner{} : job.owners.back();
  pod.created = controller.created = start + job.arrives;
  const Timestamp due =
      stated_timing(pod, &controller, job.owners.size() > 1 ? &job.owners.front() : nullptr).deadline;
  return due == kNoDeadline ? std::nullopt : std::optional(due - start);
}

JobFate fate_of(const Stage& stage, AppId id, Duration last_completion) {
  const App& job = stage.script.apps[id];
  const AppState& state = stage.apps[id];
  const std::size_t pods =
      job.owners.empty() ? job.pods.size() : static_cast<std::size_t>(job.owners.back().replicas);
  if (state.completed >= pods) return {.ends = in_seconds(last_completion), .completed = true};
  double least_done = state.completed + state.live.size() < pods ? 0 : in_seconds(job.work);
  for (const ReplicaId pod : state.live) least_done = std::min(least_done, stage.replicas[pod].work_done);
  return {.ends = in_seconds(stage.script.duration + job.work) - least_done,
          .abandoned = state.kills >= job.attempts || job.departs <= stage.script.duration};
}

}  // namespace

std::vector<Measure> job_measures(const Stage& stage, double longest_wait) {
  const Script& script = stage.script;
  IdVector<AppId, Duration> last_completion(script.apps.size());
  for (const Replica& replica : stage.replicas) {
    if (replica.phase != Phase::completed) continue;
    last_completion[replica.app] = std::max(last_completion[replica.app], replica.ended.value_or(stage.now));
  }
  std::vector<double> times;
  Seconds first_arrival = kNever;
  double last_end = 0;
  double completed = 0;
  double deadlines = 0;
  double missed = 0;
  for (const AppId id : script.apps.ids()) {
    const App& job = script.apps[id];
    if (!stage.is_job(id) || job.arrives >= script.duration) continue;
    const JobFate fate = fate_of(stage, id, std::max<Duration>(last_completion[id], job.arrives));
    times.push_back(fate.ends - in_seconds(job.arrives));
    first_arrival = std::min(first_arrival, job.arrives);
    last_end = std::max(last_end, fate.ends);
    completed += fate.completed ? 1 : 0;
    const std::optional<Seconds> due = due_time(job, script.start);
    if (!due) continue;
    ++deadlines;
    const bool late = fate.completed ? fate.ends > in_seconds(*due) : *due <= script.duration;
    missed += late || fate.abandoned ? 1 : 0;
  }
  std::vector<Measure> measures{{"jobsCompleted", "Jobs completed", completed, Better::higher},
                                {"meanJobSeconds", "Mean job time (s)", figures::mean(times)}};
  if (times.empty()) return measures;
  measures.push_back({"p95JobSeconds", "p95 job time (s)", figures::percentile(times, 0.95)});
  measures.push_back({"maxJobSeconds", "Longest job time (s)", std::ranges::max(times)});
  measures.push_back({"makespanSeconds", "Makespan (s)", last_end - in_seconds(first_arrival)});
  measures.push_back({"maxWaitSeconds", "Longest wait (s)", longest_wait});
  if (deadlines == 0) return measures;
  measures.push_back({"deadlinesMissed", "Deadlines missed", missed});
  measures.push_back({"deadlinesMissedPercent", "Deadlines missed (%)", 100 * missed / deadlines});
  return measures;
}

}  // namespace plimsoll
