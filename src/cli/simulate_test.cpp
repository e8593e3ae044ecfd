#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "cli/command_line.h"
#include "formats/sweep_reader.h"

namespace plimsoll {
namespace {

constexpr const char* kScenario = R"(version: 1
duration: 1h
nodes:
  - {name: pool, count: 4, allocatable: {cpu: 8, memory: 32Gi}, price: 2}
workloads:
  - name: web
    replicas: [2, 6]
    requests: {cpu: 1, memory: 1Gi}
    usage: {cpu: {level: 50%, noise: 10%}}
run: {rebalance: true, interval: 20m}
policies: [default, {name: "=a,\"b", policy: random, run: {rebalance: false}}]
)";

class Simulate : public testing::Test {
 protected:
  Simulate() {
    std::filesystem::create_directory(folder_);
    write("s.yaml", kScenario);
  }
  ~Simulate() override { std::filesystem::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) const {
    std::ofstream(folder_ + name) << text;
  }

  // The output, or with another status the error. An @ stands for the test's folder, and a # for examples/.
  std::string run(const std::string& words, ExitStatus expected = ExitStatus::result) const {
    std::vector<std::string> arguments = absl::StrSplit("simulate " + words, ' ', absl::SkipEmpty());
    for (std::string& word : arguments)
      absl::StrReplaceAll({{"@", folder_}, {"#", PLIMSOLL_EXAMPLES "/"}}, &word);
    std::ostringstream out;
    std::ostringstream err;
    Console console(out, err, false);
    EXPECT_EQ(run_command_line(arguments, console), expected) << words << '\n' << err.str();
    return expected == ExitStatus::result ? out.str() : err.str();
  }

  [[nodiscard]] Sweep sweep(const std::string& words) const {
    write("out.json", run(words + " -o json"));
    return read_sweep(folder_ + "out.json");
  }

  void expect_refusal(const std::string& words, const char* message) const {
    const std::string error = run(words, ExitStatus::bad_input);
    EXPECT_TRUE(absl::StrContains(error, message) && absl::StrContains(error, "\n  fix: "))
        << error << "lacks: " << message;
  }

 private:
  std::string folder_ = fmt::format("{}/plimsoll-simulate-{}/", testing::TempDir(), getpid());
};

std::vector<std::vector<double>> untimed_values(const Sweep& sweep) {
  std::vector<std::vector<double>> values;
  for (const Entrant& entrant : sweep.entrants) {
    for (const SweptMeasure& measure : entrant.measures) {
      if (!measure.about.timed) values.push_back(measure.values);
    }
  }
  return values;
}

TEST_F(Simulate, RunsTheExamples) {
  const Sweep shop = sweep("#shop.yaml --seeds 1 --duration 20m --policy least-allocated,rebalanced");
  EXPECT_LT(shop.entrants[1].find("nodeHours")->values[0], shop.entrants[0].find("nodeHours")->values[0]);
  const std::string table = run("#batch.yaml --seeds 2 --duration 30m");
  for (const char* text :
       {"batch (synthetic data): 2 seeds", "Jobs completed", "Against least-allocated", "Energy is modelled"})
    EXPECT_TRUE(absl::StrContains(table, text)) << table << "lacks: " << text;
}

TEST_F(Simulate, PlaysATraceAloneOrInAScenarioWithDeadlines) {
  EXPECT_TRUE(absl::StrContains(run("#deadlines.yaml --seeds 1 --duration 10m"), "Deadlines missed"));
  EXPECT_TRUE(absl::StrContains(run("#jobs.swf --duration 1h"), "4 nodes of 16 CPU"));

  // On four cores the second job waits for the first, and ends 80 s after it came.
  const std::string trace =
      "1 0 0 60 4 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1\n2 10 0 30 4 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1\n";
  const std::string scenario = R"(version: 1
delays: {startUp: 0s}
nodes: [{name: host, allocatable: {cpu: 4, memory: 1Gi}}]
jobs: [{name: old, trace: two.swf, deadline: 200%, grace: 19s}]
)";
  write("two.swf", trace);
  write("trace.yaml", scenario);
  const auto first = [&](const std::string& words, const char* key) {
    return sweep(words).entrants.at(0).find(key)->values.at(0);
  };
  EXPECT_EQ(first("@two.swf", "makespanSeconds"), 90);
  EXPECT_EQ(first("@two.swf", "maxWaitSeconds"), 50);
  EXPECT_EQ(first("@two.swf --nodes 2 --node-cores 4", "makespanSeconds"), 60);
  EXPECT_EQ(first("@trace.yaml", "deadlinesMissed"), 1);
  const std::string fingerprint = sweep("@trace.yaml").fingerprint;
  write("two.swf", absl::StrReplaceAll(trace, {{"30", "31"}}));
  EXPECT_NE(sweep("@trace.yaml").fingerprint, fingerprint);

  write("wide.swf", "1 0 0 60 5000001 -1 -1 4 -1 -1 1 1 1 -1 1 -1 -1 -1");
  expect_refusal("@wide.swf --nodes 1 --node-cores 1", "more than the limit of 5,000,000");
  expect_refusal("@trace.yaml --nodes 2", "a scenario has its own nodes");
  expect_refusal("--experiment fores --node-cores 2", "only a job trace takes it");
  const struct {
    const char *good, *bad, *message;
  } rows[] = {{"two.swf", "none.swf", "none.swf: cannot be read"},
              {"200%", "2h", "jobs[0].deadline: \"2h\" is not a share"},
              {"deadline: 200%, ", "", "jobs[0].grace: there is no deadline"},
              {"grace: 19s", "perHour: 5", "jobs[0].perHour: this key is unknown"},
              {"grace: 19s", "podCpu: 0", "jobs[0].podCpu: a pod needs some CPU"}};
  for (const auto& row : rows) {
    write("bad.yaml", absl::StrReplaceAll(scenario, {{row.good, row.bad}}));
    expect_refusal("@bad.yaml", row.message);
  }
}

TEST_F(Simulate, ShardsMergeIntoTheUnsplitResultAtAnyThreadCount) {
  const Sweep whole = sweep("@s.yaml --seed 7 --seeds 4 --threads 1");
  for (int shard = 0; shard < 3; ++shard)
    write(fmt::format("{}.json", shard),
          run(fmt::format("@s.yaml --seed 7 --seeds 4 --shard {}/3 -o json", shard)));
  const Sweep merged = sweep("--merge @2.json @0.json @1.json");
  EXPECT_EQ(merged.seeds, whole.seeds);
  EXPECT_EQ(merged.fingerprint, whole.fingerprint);
  EXPECT_EQ(untimed_values(merged), untimed_values(whole));
  EXPECT_NE(whole.entrants[0].find("energyKwh")->values[0], whole.entrants[0].find("energyKwh")->values[1]);
  const auto differences = [](const std::string& table) { return table.substr(table.find("Against")); };
  EXPECT_EQ(differences(run("--merge @0.json @1.json @2.json")),
            differences(run("@s.yaml --seed 7 --seeds 4")));

  write("flag.json", run("@s.yaml --seed 7 --seeds 4 --shard 2/3 --interval 30m -o json"));
  write("t.yaml", absl::StrReplaceAll(kScenario, {{"price: 2", "price: 3"}}));
  write("file.json", run("@t.yaml --seed 7 --seeds 4 --shard 2/3 -o json"));
  write("cut.json", run("--merge @out.json -o json").substr(0, 500));
  expect_refusal("--merge @0.json @2.json", "shard 1/3 is missing");
  expect_refusal("--merge @0.json @1.json @1.json", "shard 1 is also in");
  expect_refusal("--merge @0.json @1.json @flag.json", "not a shard of the same sweep");
  expect_refusal("--merge @0.json @1.json @file.json", "not a shard of the same sweep");
  expect_refusal("--merge @cut.json", "cut.json");
}

TEST_F(Simulate, FlagsOverrideThePolicysOptionsWhichOverrideTheScenarios) {
  const auto rebalancing = [&](const std::string& flags) {
    std::string answers;
    for (const Entrant& entrant : sweep("@s.yaml --duration 1m " + flags).entrants)
      answers += entrant.rebalances ? 'y' : 'n';
    return answers;
  };
  EXPECT_EQ(rebalancing(""), "yn");
  EXPECT_EQ(rebalancing("--rebalance"), "yy");
  EXPECT_EQ(rebalancing("--no-rebalance"), "nn");
  EXPECT_EQ(rebalancing("--policy most-allocated"), "y");
}

TEST_F(Simulate, AnOptionReachesThePoliciesThatHaveIt) {
  const auto migrations = [&](const std::string& flags) {
    const Sweep found =
        sweep("--experiment dascheduler --seeds 1 --duration 1m --policy random,dascheduler" + flags);
    return found.entrants[1].find("migrations")->values.front();
  };
  EXPECT_GT(migrations(""), 0);
  EXPECT_EQ(migrations(" --policy-option payback=1 --policy-option even-out=0"), 0);
}

TEST_F(Simulate, CsvHasARowForEachStepAndKeepsNamesAsText) {
  const std::vector<std::string> rows = absl::StrSplit(run("@s.yaml -o csv"), '\n', absl::SkipEmpty());
  ASSERT_EQ(rows.size(), 1 + 2 * 12);
  EXPECT_TRUE(rows.back().starts_with(R"(synthetic,,"'=a,""b",1,3300,)")) << rows.back();
}

TEST_F(Simulate, ReplaysAClusterAgainstTodaysScheduler) {
  std::string cluster;
  std::string usage = "timestamp,namespace,pod,cpu,memory\n";
  for (int number = 0; number < 6; ++number) {
    cluster += absl::StrReplaceAll(R"(
      {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n#"}, "status": {"conditions": [{"type": "Ready",
       "status": "True"}], "allocatable": {"cpu": "4", "memory": "16Gi", "pods": "110"}}}
      {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web-abc-#", "namespace": "shop", "labels":
       {"pod-template-hash": "abc"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "web-abc", "controller": true}]},
       "spec": {"nodeName": "n#", "containers": [{"name": "app", "resources": {"requests": {"cpu": "1"}}}]},
       "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}})",
                                   {{"#", std::to_string(number)}});
    for (int step = 0; step < 48; ++step)
      usage += fmt::format("{},shop,web-abc-{},0.1,200Mi\n", 1767571200 + 300 * step, number);
  }
  write("c.json", cluster);
  write("u.csv", usage);
  write("p.csv", "instance_type,price\n*,0.5\n");
  const Sweep replay = sweep("--cluster @c.json --usage @u.csv --prices @p.csv");
  EXPECT_FALSE(replay.synthetic);
  EXPECT_TRUE(absl::StrContains(replay.notes.at(0), "the last 2 hours")) << replay.notes.at(0);
  EXPECT_EQ(replay.entrants.at(0).name, "least-allocated");
  EXPECT_DOUBLE_EQ(replay.entrants[0].find("cost")->values[0], 6 * 2 * 0.5);
  EXPECT_LT(replay.entrants.at(1).find("nodeHours")->values[0], 8);
  expect_refusal("--cluster @c.json --usage @u.csv --duration 241m", "the history covers only 4 hours");
  expect_refusal("--cluster @c.json --resize", "sized from usage");
  expect_refusal("@c.json", "c.json");
}

TEST_F(Simulate, MeasuresTrafficOnAFatTree) {
  // Each pod needs a node, so all bytes leave one. With two ports, each node is a zone.
  const std::string scenario = R"(version: 1
duration: 1h
delays: {startUp: 0s}
fatTree: {ports: 2, linkBytesPerSecond: 4M}
nodes: [{name: host, count: 2, allocatable: {cpu: 1, memory: 1Gi}}]
workloads: [{name: web, requests: {cpu: 1}}, {name: db, namespace: data, requests: {cpu: 1}}]
flows: [{from: web, to: data/db, bytesPerSecond: 1M}]
)";
  write("tree.yaml", scenario);
  const Sweep played = sweep("@tree.yaml");
  std::map<std::string, double> values;
  for (const SweptMeasure& measure : played.entrants.front().measures)
    values[measure.about.key] = measure.values.front();
  EXPECT_NEAR(values["crossZoneGB"], 3.6, 1e-9);
  EXPECT_NEAR(values["trafficCost"], 0.072, 1e-9);
  EXPECT_NEAR(values["busiestLinkPercent"], 25, 1e-9);

  const struct {
    const char *good, *bad, *message;
  } rows[] = {{"to: data/db", "to: db", "flows[0].to: no workload has this name"},
              {"bytesPerSecond: 1M", "bytesPerSecond: -1M", "flows[0].bytesPerSecond"},
              {"ports: 2", "ports: 3", "fatTree.ports: a fat-tree's switches have an even number"},
              {"count: 2", "count: 3", "has room for 2 nodes, and there are 3"},
              {"count: 2", "count: 2, zones: a", "the tree gives each node its zone and rack"}};
  for (const auto& row : rows) {
    write("bad.yaml", absl::StrReplaceAll(scenario, {{row.good, row.bad}}));
    expect_refusal("@bad.yaml", row.message);
  }
}

TEST_F(Simulate, RefusesBadFlags) {
  const std::pair<const char*, const char*> rows[] = {
      {"", "nothing to simulate"},
      {"@s.yaml --experiment datacentre", "more than one thing"},
      {"@absent.yaml", "absent.yaml"},
      {"--experiment datacenter", "did you mean datacentre?"},
      {"@s.yaml --policy defualt", "did you mean default?"},
      {"@s.yaml --policy default,default", "given twice"},
      {"@s.yaml --policy default,fores --policy-option batch=1", "policy fores takes printed"},
      {"@s.yaml --seeds 10001", "give 1 to 10000"},
      {"@s.yaml --seeds 2 --shard 2/2", "give 0 to 1"},
      {"@s.yaml --seeds 2 --shard 0/3", "more shards than"},
      {"@s.yaml --prices p.csv", "only a replayed cluster"},
      {"@s.yaml --resize --no-resize", "cannot go with --no-resize"},
      {"@s.yaml --seeds 10000 --duration 1d -o csv", "limit of 5000000 rows"},
      {"--merge @s.yaml --seeds 2", "cannot go with --seeds"},
      {"--merge @s.yaml", "s.yaml"},
  };
  for (const auto& [words, message] : rows) expect_refusal(words, message);
}

TEST_F(Simulate, RefusesABadScenarioByItsKey) {
  const struct {
    const char *from, *to, *message;
  } rows[] = {
      {"version: 1", "version: 2\nnew: key", "bad.yaml: version: this plimsoll does not read that version"},
      {"version: 1", "", "the key version is missing"},
      {"version: 1", "apiVersion: v1", "put --cluster before the file"},
      {"requests:", "reqests:", "workloads[0].reqests: this key is unknown\n  fix: did you mean requests?"},
      {"{cpu: 1, ", "{cpu:1, ", "requests.cpu:1: this resource is unknown"},
      {"replicas: [2, 6]", "replicas:", "workloads[0].replicas: it has no value"},
      {"count: 4", "count: 4, count: 5", "nodes[0].count: this key appears twice"},
      {"count: 4", "count: 4.5", "nodes[0].count: \"4.5\" is not a whole number"},
      {"[2, 6]", "[6, 2]", "replicas: the range runs backwards"},
      {"32Gi", "32GB", "nodes[0].allocatable.memory"},
      {"32Gi", "32", "memory: \"32\" is under a megabyte"},
      {"noise: 10%", "noise: 10", "usage.cpu.noise: \"10\" is not a share in range"},
      {"level: 50%", "level: [100m, 50%]", "only one end is a percentage"},
      {"{cpu: 1, ", "{", "usage.cpu: there is no request to take a share of"},
      {"usage:", "limits: {cpu: 999m}\n    usage:", "limits.cpu: the limit may fall below the request"},
      {"duration: 1h", "duration: 60", "duration: \"60\" is not a duration"},
      {"usage:", "latencyTarget: 200\n    usage:", "latencyTarget: \"200\" is not a duration"},
      {"    replicas", "\treplicas", "indent with plain spaces"},
      {"name: web", "name: Web", "workloads[0].name"},
      {"run: {rebalance: true", "  - {name: web, requests: {}}\nrun: {rebalance: true",
       "workloads[1]: an earlier entry has the same name"},
      {"workloads:", "workloads:\n  - {name: a, copies: 2, requests: {}}\n  - {name: a-1, requests: {}}",
       "two workloads would be named a-1"},
      {"interval: 20m", "interval: soon", "run.interval: \"soon\" is not a duration"},
      {"interval: 20m", "maxMoves: 3", "run.maxMoves: this key is unknown\n  fix: did you mean max-moves?"},
      {"interval: 20m", "policy-option: [batch=1]", "run.policy-option: \"batch\" is not an option"},
      {"rebalance: false", "policy-option: batch=1", "policies[1].run.policy-option: \"batch\" is not"},
      {"interval: 20m", "kubeconfig: x", "run.kubeconfig: this key is unknown"},
      {"rebalance: false", "rebalance: maybe",
       "policies[1].run.rebalance: it does not take this value\n  fix: write true or false"},
      {"[default", "[defaults", "policies[0]: \"defaults\" is not a policy"},
      {"run: {rebalance: true", "---\nrun: {rebalance: true", "a second document begins"},
      {"count: 4", "count: 100000, spare: 1", "100,001 nodes are more than the limit of 100,000"},
      {"replicas: [2, 6]", "replicas: 1001\n    copies: 1000", "pods are more than the limit"},
      {"duration: 1h", "duration: 100001s\nstep: 1s", "100,001 steps are more than the limit"},
      {"duration: 1h\nnodes:",
       "duration: 90d\nnodes:\n  - {name: big, count: 99000, allocatable: {cpu: 1, memory: 1Gi}}",
       "nodes and pods times steps"},
  };
  for (const auto& row : rows) {
    write("bad.yaml", absl::StrReplaceAll(kScenario, {{row.from, row.to}}));
    expect_refusal("@bad.yaml", row.message);
  }
}

}  // namespace
}  // namespace plimsoll
