// Jobs in the simulator: their measures, and how scenarios, traces and replays make them.
#include <gtest/gtest.h>

#include "model/input_error.h"
#include "sim/cast.h"
#include "sim/replay.h"
#include "sim/scenario_check.h"
#include "sim/scenario_script.h"
#include "sim/simulate.h"
#include "testing/cluster_builder.h"

namespace plimsoll::job_tests {
namespace {

using namespace std::chrono_literals;

std::map<std::string, double> measures_of(const Script& script) {
  std::map<std::string, double> values;
  for (const Measure& measure : simulate(script, {}).measures) values[measure.key] = measure.value;
  return values;
}

// One machine of one core, for an hour, on which pods start at once.
Script one_core() {
  Script script{.duration = 1h, .delays = {.start_up = 0s}, .autoscaler = {.enabled = false}};
  script.machines.add(make_machine("only", cores_and_gibibytes(1, 8)));
  return script;
}

TEST(JobMeasures, AJobEndsWithItsLastPodAndUnfinishedWorkIsCharged) {
  const struct {
    const char* name;
    double cores;
    std::uint32_t pods;
    Seconds work, due_after;
    double seconds, completed, missed;
  } rows[] = {
      {"ending at the deadline meets it", 1, 1, 600s, 600s, 600, 1, 0},
      {"a second later misses it", 1, 1, 600s, 599s, 600, 1, 1},
      {"pods that take turns end with the last", 1, 2, 600s, 900s, 1200, 1, 1},
      {"one that still waits past its deadline has missed it", 2, 1, 600s, 3500s, 3500 + 600, 0, 1},
      {"one whose deadline is after the run has not", 2, 1, 600s, 3501s, 3500 + 600, 0, 0},
      {"one that still runs is charged what it had left at the last step", 1, 1, 4000s, 2h, 3500 + 800, 0, 0},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    Script script = one_core();
    App job = make_job("job", cores_and_gibibytes(row.cores, 1), row.work, row.pods);
    job.arrives = 100s;
    set_deadline(job, row.due_after);
    script.apps.add(job);
    const auto values = measures_of(script);
    for (const char* key : {"meanJobSeconds", "p95JobSeconds", "maxJobSeconds", "makespanSeconds"})
      EXPECT_EQ(values.at(key), row.seconds) << key;
    EXPECT_EQ(values.at("jobsCompleted"), row.completed);
    EXPECT_EQ(values.at("deadlinesMissed"), row.missed);
  }
}

TEST(JobMeasures, AJobThatGivesUpMissesItsDeadlineAndOnlyDeadlinesCountInTheShare) {
  Script script = one_core();
  script.ends_with_last_job = true;
  script.apps.add(make_deployment("web", cores_and_gibibytes(0.1, 1), 1));
  EXPECT_FALSE(measures_of(script).contains("makespanSeconds"));
  script.apps.add(make_job("plain", cores_and_gibibytes(0.1, 1), 60s));
  EXPECT_FALSE(measures_of(script).contains("deadlinesMissed"));

  App timely = make_job("timely", cores_and_gibibytes(0.1, 1), 60s);
  timely.owners.back().aims = std::make_shared<const Aims>(Aims{.due_at = script.start + 60s});
  App greedy = make_job("greedy", cores_and_gibibytes(0.1, 1), 60s, 1, cores_and_gibibytes(0, 1));
  greedy.usage = {{0.1F}, {0x1p31F}};
  set_deadline(greedy, 2h);
  script.apps.add(timely);
  script.apps.add(greedy);
  const auto values = measures_of(script);
  EXPECT_EQ(values.at("deadlinesMissedPercent"), 50);
  EXPECT_EQ(values.at("maxJobSeconds"), 3660);
  EXPECT_EQ(values.at("meanJobSeconds"), (60 + 60 + 3660) / 3);
}

Scenario two_sizes_of_node() {
  return {.nodes = {
              {.name = "small", .allocatable = cores_and_gibibytes(4, 8)},
              {.name = "large", .allocatable = cores_and_gibibytes(16, 64), .labels = {{"size", "large"}}}}};
}

TEST(JobStreams, TimingKeysLeaveEveryOtherDrawAsItWas) {
  Scenario scenario = two_sizes_of_node();
  scenario.nodes[1].allocatable.others["amd.com/gpu"] = 2;
  scenario.workloads = {{.pod = {.name = "web", .usage = PerMetric<LoadRecipe>{{{{1, 2}}}, {}}}}};
  scenario.jobs = {
      {.pod = {.name = "run", .other_requests = {{"amd.com/gpu", 1}}}, .per_hour = 1, .work = {1min, 1h}}};
  const Script before = scenario_script(scenario, Seed{1});
  scenario.workloads[0].latency = {0.02};
  scenario.workloads[0].latency_target = {0.05};
  JobStream& stream = scenario.jobs[0];
  std::tie(stream.deadline, stream.estimate) = std::pair(Between<double>{3}, Between<double>{2});
  stream.grace = 10s;
  stream.recurring = true;
  const Script after = scenario_script(scenario, Seed{1});

  EXPECT_EQ(after.apps.front().usage.cpu, before.apps.front().usage.cpu);
  EXPECT_EQ(after.apps.front().unloaded_latency, 0.02);
  EXPECT_EQ(after.apps.front().owners.back().aims->latency_target, 50ms);
  const App& job = after.apps.back();
  EXPECT_EQ(job.work, before.apps.back().work);
  EXPECT_EQ(job.owners.back().aims->due_after, 3 * job.work + 10s);
  EXPECT_EQ(job.owners.back().aims->duration, 2 * job.work);
  EXPECT_EQ(job.owners.back().controller, (ControllerRef{"CronJob", "run"}));
  EXPECT_EQ(std::pair(job.gpus, after.machines.back().gpus), std::pair(1.0, 2.0));
}

TEST(JobStreams, ATracedJobIsSplitToFitTheSmallestNodeThatItSelects) {
  const struct {
    const char* name;
    std::int64_t processors, gibibytes_each;
    bool only_large;
    std::optional<Millicores> pod_cpu;
    std::int32_t pods;
    Resources each;
  } rows[] = {
      {"one that just fits is whole", 4, 2, false, {}, 1, cores_and_gibibytes(4, 8)},
      {"a wider one is split evenly", 5, 0, false, {}, 2, cores_and_gibibytes(2.5, 0)},
      {"memory splits it too", 4, 4, false, {}, 2, cores_and_gibibytes(2, 8)},
      {"a processor's memory is cut to a node's", 2, 9, false, {}, 2, cores_and_gibibytes(1, 8)},
      {"nodes that it cannot use do not count", 16, 1, true, {}, 1, cores_and_gibibytes(16, 16)},
      {"podCpu sets the width", 4, 1, false, Millicores{1000}, 4, cores_and_gibibytes(1, 1)},
  };
  Scenario scenario = two_sizes_of_node();
  for (const auto& row : rows) {
    const JobTrace trace{
        .jobs = {{5s, 60s, 90s, {row.gibibytes_each * kGibibyte}, row.processors}, {24h, 1s, 0s, {}, 1}}};
    scenario.jobs = {
        {.pod = {.name = "job"}, .trace = std::make_shared<const JobTrace>(trace), .pod_cpu = row.pod_cpu}};
    if (row.only_large) scenario.jobs[0].pod.node_selector = {{"size", "large"}};
    const Script script = scenario_script(scenario, Seed{1});
    ASSERT_EQ(script.apps.size(), 1);
    const Owner& job = script.apps.front().owners.back();
    EXPECT_EQ(job.replicas, row.pods) << row.name;
    EXPECT_EQ(job.template_spec->containers[0].requests, row.each) << row.name;
    EXPECT_EQ(job.aims->duration, 90s);
  }
  scenario.jobs[0].pod.node_selector = {{"size", "huge"}};
  EXPECT_THROW(check_scenario(scenario), InputError);
}

TEST(ReplayedJobs, StartAsFarFromTheirEndAndDeadlineAsInTheSnapshot) {
  const Timestamp now{1'000'000s};
  for (const auto& [due_in, missed] : {std::pair(400s, 0), {399s, 1}}) {
    ClusterBuilder cluster;
    cluster.node("a");
    Pod& pod = cluster.pod("report", 100, 100, "a").pod;
    pod.controller = {"Job", "report"};
    pod.started = now - 200s;
    pod.aims = std::make_shared<const Aims>(Aims{.due_at = now + due_in, .duration = 600s});
    Snapshot snapshot = cluster.build();
    snapshot.now = now;
    const auto values = measures_of(replay_script(snapshot, {}, {}, 1h));
    EXPECT_EQ(values.at("meanJobSeconds"), 400);
    EXPECT_EQ(values.at("deadlinesMissed"), missed);
  }
}

}  // namespace
}  // namespace plimsoll::job_tests
