#include "formats/objects/aims.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "formats/cluster_testing.h"

namespace plimsoll {
namespace aims_test {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp kNoon = std::chrono::sys_days(std::chrono::year(2026) / 1 / 31) + 12h;

Aims aims_of(const std::string& name, const std::string& json_value) {
  JsonParser parser;
  const std::string json = fmt::format(R"({{"plimsoll.io/{}":{}}})", name, json_value);
  return *read_aims(parser.parse(json).value());
}

TEST(Aims, AreRead) {
  const struct {
    const char* annotation;
    const char* value;
    Aims aims;
  } rows[] = {
      {"deadline", "1h30m", {.due_after = 90min}},
      {"deadline", "366d", {.due_after = 366 * 24h}},
      {"deadline", "2026-01-31T12:00:00Z", {.due_at = kNoon}},
      {"deadline", "2026-01-31T13:00:00.5+01:00", {.due_at = kNoon}},
      {"expected-duration", " 20m\\n", {.duration = 20min}},
      {"expected-duration", "1ms", {.duration = 1s}},
      {"latency-target", "200ms", {.latency_target = 200ms}},
      {"latency-metric", "app:latency_p95", {.latency_metric = "app:latency_p95"}},
      {"cpu-bounds", "250m-2", {.least_cpu = Millicores{250}, .most_cpu = Millicores{2000}}},
      {"cpu-bounds", "1-1", {.least_cpu = Millicores{1000}, .most_cpu = Millicores{1000}}},
  };
  for (const auto& row : rows)
    EXPECT_TRUE(aims_of(row.annotation, fmt::format("\"{}\"", row.value)) == row.aims) << row.value;
}

void expect_only_a_fault(const std::string& annotation, const std::string& json_value) {
  SCOPED_TRACE(annotation + " " + json_value.substr(0, 40));
  Aims aims = aims_of(annotation, json_value);
  ASSERT_EQ(aims.faults.size(), 1U);
  EXPECT_TRUE(aims.faults[0].starts_with("plimsoll.io/" + annotation + " is ignored"));
  EXPECT_LT(aims.faults[0].size(), 400U);
  EXPECT_EQ(aims.faults[0].find('\x1b'), std::string::npos);
  aims.faults.clear();
  EXPECT_TRUE(aims == Aims{});
}

TEST(Aims, ThatAreMalformedLeaveOnlyAFault) {
  const std::map<std::string, std::vector<std::string>> rows{
      {"deadline",
       {"-5m", "0s", "367d", "5", "nand", "infinite-future", "2026-02-30T12:00:00Z", "1969-12-31T23:59:59Z"}},
      {"expected-duration", {"inf", "1d-5h", "99999999999999999999h", "1e300d", "2026-01-31T12:00:00Z"}},
      {"latency-target", {"0ms", "61m", "fast!"}},
      {"latency-metric", {"9lives", "up{job='x'}", "a b"}},
      {"cpu-bounds", {"2", "2-1", "0-1", "-1-2", "1-", "1-2-3", "1-1e30"}},
  };
  for (const auto& [annotation, values] : rows) {
    for (const std::string& value : values) expect_only_a_fault(annotation, '"' + value + '"');
    for (const char* value : {R"("")", R"("\u001b[2J")", "5", "true", "[]", "{}"})
      expect_only_a_fault(annotation, value);
    expect_only_a_fault(annotation, '"' + std::string(100'000, 'a') + '"');
  }
}

TEST(Aims, ANodesSpeedIsBounded) {
  const auto speed = [](const char* text) { return read_speed({{"plimsoll.io/speed", text}}); };
  EXPECT_EQ(read_speed({}), 1);
  EXPECT_EQ(speed("0.01"), 0.01);
  EXPECT_EQ(speed("100"), 100);
  for (const char* text : {"0", "101", "nan", "inf", "fast", ""}) EXPECT_FALSE(speed(text)) << text;
}

std::string job_yaml(int day, const std::string& status, const std::string& spec = "{}") {
  return fmt::format(R"(---
kind: Job
metadata:
  name: nightly-{0}
  creationTimestamp: 2026-01-{0}T12:00:00Z
  ownerReferences: [{{kind: CronJob, name: nightly, controller: true}}]
spec: {2}
status: {{startTime: "2026-01-{0}T12:00:00Z", {1}}}
)",
                     day, status, spec);
}

TEST(Aims, ADumpGivesItsClockDeadlinesAndLearntDurations) {
  const Snapshot snapshot = read_text(
      R"(
kind: Node
metadata: {name: a, labels: {plimsoll.io/speed: "2"}}
status: {conditions: [{type: Ready, status: "True", lastHeartbeatTime: "2026-01-31T12:07:00Z"}]}
---
kind: CronJob
metadata: {name: nightly, annotations: {plimsoll.io/deadline: 9h, plimsoll.io/cpu-bounds: lots}}
spec: {jobTemplate: {metadata: {annotations: {plimsoll.io/deadline: 1h}}}}
---
kind: Pod
metadata:
  name: retry
  creationTimestamp: 2026-01-31T12:05:00Z
  ownerReferences: [{kind: Job, name: nightly-31, controller: true}]
spec: {containers: [{}]}
---
kind: Pod
metadata: {name: unapplied, annotations: {plimsoll.io/deadline: 1m}}
spec: {containers: [{}]}
)" + job_yaml(26, R"(completionTime: "2026-01-26T12:01:00Z", failed: 1)") +
      job_yaml(27, R"(completionTime: "2026-01-27T12:10:00Z")") +
      job_yaml(28, R"(completionTime: "2026-01-28T23:00:00Z")") +
      job_yaml(29, R"(completionTime: "2026-01-29T12:36:00Z")", "{completions: 5, parallelism: 2}") +
      job_yaml(31, "active: 1"));
  EXPECT_EQ(snapshot.now, kNoon + 7min);
  EXPECT_EQ(snapshot.nodes.front().speed, 2);
  EXPECT_EQ(snapshot.pods.front().deadline, kNoon + 1h);
  EXPECT_EQ(snapshot.pods.front().duration, 12min);
  EXPECT_EQ(snapshot.pods.front().aims, nullptr);
  EXPECT_EQ(snapshot.pods.back().deadline, kNoon + 8min);
  const std::vector<std::string> warnings = ignored_aims(snapshot);
  ASSERT_EQ(warnings.size(), 1U);
  EXPECT_TRUE(
      warnings[0].starts_with("CronJob default/nightly: plimsoll.io/cpu-bounds is ignored: \"lots\""));
}

}  // namespace
}  // namespace aims_test
}  // namespace plimsoll
