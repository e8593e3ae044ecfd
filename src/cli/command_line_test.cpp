#include "cli/command_line.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/flag_values.h"
#include "cli/new_folder.h"
#include "cli/planning.h"
#include "report/plan_table.h"

namespace plimsoll {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using nlohmann::json;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr int kReplicas = 6;

// Six nodes of four cores, each with one replica of shop/web that asks for one core.
std::string cluster_yaml() {
  std::string text;
  for (int number = 0; number < kReplicas; ++number) {
    text += absl::StrReplaceAll(R"(---
apiVersion: v1
kind: Node
metadata: {name: node-#, labels: {kubernetes.io/hostname: node-#}}
status:
  allocatable: {cpu: "4", memory: 16Gi, pods: "110"}
  conditions: [{type: Ready, status: "True"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: web-5d8f7c-#
  namespace: shop
  labels: {pod-template-hash: 5d8f7c}
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-5d8f7c, controller: true}]
spec:
  nodeName: node-#
  containers:
  - name: app
    env: [{name: PASSWORD, value: hunter2}]
    resources: {requests: {cpu: "1", memory: 2Gi}}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
)",
                                {{"#", std::to_string(number)}});
  }
  return text;
}

// A week of hourly samples, far below the requests.
std::string usage_csv(const std::string& space) {
  std::string text = "timestamp,namespace,pod,cpu,memory\n";
  for (int hour = 0; hour < 7 * 24; ++hour) {
    for (int number = 0; number < kReplicas; ++number) {
      text += fmt::format("{},{},web-5d8f7c-{},0.1,200Mi\n", 1767571200 + 3600 * hour, space, number);
    }
  }
  return text;
}

struct Outcome {
  ExitStatus status;
  std::string out;
  std::string err;
};

// Runs each test in a folder of its own, with these files in it.
class CommandLine : public testing::Test {
 protected:
  CommandLine() {
    fs::create_directory(folder_);
    fs::current_path(folder_);
    // No test may reach the cluster of whoever runs it.
    setenv("KUBECONFIG", "absent", 1);
    unsetenv("KUBERNETES_SERVICE_HOST");
    unsetenv("PLIMSOLL_CONFIG");
    const std::string cluster = cluster_yaml();
    const std::pair<const char*, std::string> files[] = {
        {"cluster.yaml", cluster},
        {"usage.csv", usage_csv("shop")},
        {"prices.csv", "instance_type,price\n*,0.5\n"},
        {"no-hpa.json",
         R"({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscalerList", "items": []})"},
        {"truncated.json", R"({"apiVersion": "v1", "kind": "List", "items": [{"kind": "Node", "metad)"},
        {"no-nodes.json", R"({"apiVersion": "v1", "kind": "List", "items": []})"},
        {"no-pods.yaml", cluster.substr(0, cluster.find("---", 1))},
        {"quantity.yaml", absl::StrReplaceAll(cluster, {{"16Gi", "16GB"}})},
        {"strangers.csv", usage_csv("elsewhere")}};
    for (const auto& [name, text] : files) std::ofstream(name) << text;
  }

  ~CommandLine() override {
    fs::current_path(previous_);
    fs::remove_all(folder_);
  }

  static Outcome run(const std::string& words, std::ios::iostate output_state = std::ios::goodbit) {
    std::ostringstream out;
    std::ostringstream err;
    out.setstate(output_state);
    Console console(out, err, false);
    const ExitStatus status = run_command_line(absl::StrSplit(words, ' ', absl::SkipEmpty()), console);
    return {status, out.str(), err.str()};
  }

  static std::string result_of(const std::string& words) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, ExitStatus::result) << words << '\n' << outcome.err;
    EXPECT_THAT(outcome.out + outcome.err, Not(HasSubstr("hunter2")));
    return outcome.out;
  }

  static json plan_with(const std::string& flags) {
    return json::parse(result_of("plan --cluster cluster.yaml -o json " + flags));
  }

 private:
  fs::path previous_ = fs::current_path();
  fs::path folder_ = fs::path(testing::TempDir()) / fmt::format("plimsoll-cli-{}", getpid());
};

TEST_F(CommandLine, ForecastsEachPodWithOrWithoutACluster) {
  const std::string rows = result_of("forecast --usage usage.csv --horizon 2h -o csv");
  EXPECT_THAT(rows, StartsWith("timestamp,namespace,pod,cpu,memory,cpu_high,memory_high\n"
                               "1768176000,shop,web-5d8f7c-0,0.1,209715200,0.1,209715200\n"
                               "1768179600,shop,web-5d8f7c-0,0.1,209715200,0.1,209715200\n"
                               "1768176000,shop,web-5d8f7c-1,"));
  EXPECT_EQ(std::ranges::count(rows, '\n'), 1 + 2 * kReplicas);
  EXPECT_EQ(result_of("forecast --usage usage.csv --cluster cluster.yaml --horizon 2h -o csv"), rows);
  EXPECT_THAT(result_of("forecast --usage usage.csv"), HasSubstr("200Mi  shop/web-5d8f7c-5"));
  const json scores = json::parse(result_of("forecast --usage usage.csv --backtest --model last -o json"));
  EXPECT_EQ(scores["cpu"][0]["samples"], 3 * 24 * kReplicas);
  EXPECT_EQ(scores["memory"][0]["mae"], 0);
}

// As `helm template` prints it. Each replica of db asks for three cores, by its limit.
constexpr const char* kChart = R"(---
# Source: chart/templates/secret.yaml
{apiVersion: v1, kind: Secret, metadata: {name: db}, stringData: {password: hunter2}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
provisioner: disk
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: LimitRange
metadata: {name: usual}
spec: {limits: [{type: Container, defaultRequest: {memory: 3Gi}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 7
  template:
    spec: {containers: [{name: db, resources: {limits: {cpu: 3}}}]}
  volumeClaimTemplates:
  - metadata: {name: data}
    spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: smoke, annotations: {helm.sh/hook: test}}
spec: {containers: [{name: test}]}
)";

TEST_F(CommandLine, AnswersWhatIfQuestions) {
  const auto write_workload = [](const char* file, const char* head, const char* spec) {
    std::ofstream(file)
        << head << "\nspec:\n  " << spec
        << "\n  template: {spec: {containers: [{name: app, resources: {requests: {cpu: 1}}}]}}\n";
  };
  std::ofstream("chart.yaml") << kChart;
  write_workload("web.yaml", "kind: Deployment\nmetadata: {name: web, namespace: shop}", "paused: false");
  write_workload("agent.yaml", "kind: DaemonSet\nmetadata: {name: agent}", "minReadySeconds: 0");
  write_workload("job.yaml", "kind: Job\nmetadata: {name: once}", "parallelism: 5\n  completions: 3");
  const struct {
    const char* name;
    const char* flags;
    std::size_t added_pods, unplaced;
  } rows[] = {
      {"two nodes hold six pods", "--lose-node node-0,node-1,node-2,node-3", 0, 0},
      {"one node holds four", "--lose-node node-0,node-1,node-2,node-3,node-4", 0, 2},
      {"six nodes have room for six large replicas", "--add chart.yaml", 7, 1},
      {"one more node takes the seventh", "--add chart.yaml --add-nodes 1,like=node-0", 7, 0},
      {"unless it is tainted", "--add chart.yaml --add-nodes 1,cpu=3,memory=3Gi,taint=gpu --max-moves 0", 7,
       1},
      {"or too small for the LimitRange's default",
       "--add chart.yaml --add-nodes 1,cpu=3,memory=2Gi --max-moves 0", 7, 1},
      {"a Deployment that gives no count keeps its own", "--add web.yaml", 6, 0},
      {"a new DaemonSet runs on added nodes too", "--add agent.yaml --add-nodes 2,like=node-0", 8, 0},
      {"a Job runs no more pods than it must complete", "--add job.yaml", 3, 0},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const json plan = plan_with(row.flags);
    EXPECT_EQ(plan["hypothetical"], true);
    EXPECT_EQ(plan["whatIf"]["addedPods"], row.added_pods);
    EXPECT_EQ(plan["whatIf"]["unplacedPods"].size(), row.unplaced);
  }
  EXPECT_THAT(result_of("plan --cluster cluster.yaml --add chart.yaml"),
              AllOf(HasSubstr("HYPOTHETICAL"), HasSubstr("1 pod of default/db: 0/6 nodes")));
  EXPECT_THAT(result_of("explain pod shop/db-0 --cluster cluster.yaml --add chart.yaml -n shop"),
              HasSubstr("HYPOTHETICAL"));
  EXPECT_EQ(plan_with("--add web.yaml --usage usage.csv")["usage"]["podsWithUsage"], kReplicas);
}

TEST_F(CommandLine, AddHeedsAutoscalersAndNotesWhatMayStopPods) {
  const auto web = [](const char* spec, const char* cpu) {
    return absl::StrReplaceAll(
        "kind: Deployment\nmetadata: {name: web, namespace: shop}\nspec: {SPEC, template: {spec: "
        "{containers: [{name: app, resources: {requests: {cpu: CPU}}}]}}}\n---\n",
        {{"SPEC", spec}, {"CPU", cpu}});
  };
  const std::string scaler =
      "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: web, namespace: shop}\n"
      "spec: {minReplicas: 10, maxReplicas: 20, scaleTargetRef: {kind: Deployment, name: web}}\n";
  const char* const surges = "strategy: {rollingUpdate: {maxUnavailable: 0}}";
  const struct {
    const char* name;
    std::string manifests;
    std::size_t pods;
    std::string note;
  } rows[] = {
      {"minReplicas raises the count", web("paused: false", "1") + scaler, 10, "maxReplicas is 20"},
      {"maxReplicas lowers it", web("replicas: 21", "1") + scaler, 20, ""},
      {"no replica turns the autoscaler off", web("replicas: 0", "1") + scaler, 0, ""},
      {"an autoscaler alone is not applied", scaler, 0, "may run 10 to 20 pods"},
      {"a quota is not checked",
       web("replicas: 6", "1") + "apiVersion: v1\nkind: ResourceQuota\nmetadata: {name: q}\n", 6,
       "ResourceQuota"},
      {"a surge that just fits", web(surges, "3"), 6, ""},
      {"a surge that does not", web(surges, "3001m"), 6, "no node has room to surge"},
      {"a quarter of six may stop first", web("replicas: 6", "3001m"), 6, ""},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    std::ofstream("web.yaml") << row.manifests;
    const json answer = plan_with("--add web.yaml")["whatIf"];
    EXPECT_EQ(answer["addedPods"], row.pods);
    EXPECT_EQ(answer["notes"].empty(), row.note.empty());
    EXPECT_THAT(answer["notes"].dump(), HasSubstr(row.note));
  }
  std::ofstream("scaler.yaml") << scaler;
  EXPECT_THAT(result_of("plan --cluster cluster.yaml --cluster scaler.yaml --add web.yaml"),
              HasSubstr("the cluster's autoscaler"));
}

TEST_F(CommandLine, PodsPartedFromTheirReadWriteOnceClaimDoNotFit) {
  for (const auto& [cpu, parted] : {std::pair("1500m", 0U), std::pair("1501m", 1U)}) {
    std::ofstream("pair.yaml") << absl::StrReplaceAll(R"(---
{kind: PersistentVolume, apiVersion: v1, metadata: {name: disk}, spec: {accessModes: [ReadWriteOnce]}}
---
{kind: PersistentVolumeClaim, apiVersion: v1, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], volumeName: disk}}
---
kind: Deployment
metadata: {name: pair}
spec:
  replicas: 2
  template:
    spec:
      containers: [{name: app, resources: {requests: {cpu: CPU}}}]
      volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
)",
                                                      {{"CPU", cpu}});
    const json answer = plan_with("--add pair.yaml --max-moves 0 --no-keep-spread")["whatIf"];
    EXPECT_EQ(answer["unplacedPods"].size(), parted) << cpu;
  }
}

TEST_F(CommandLine, TakesSurviveWithoutRebalancing) {
  EXPECT_THAT(run("run --survive node --kubeconfig absent.yaml").err, HasSubstr("absent.yaml"));
  EXPECT_EQ(
      run("simulate --experiment tournament --seeds 1 --duration 10m --policy random --survive node").status,
      ExitStatus::result);
}

TEST_F(CommandLine, RefusesWhatIfQuestionsThatCannotBeAsked) {
  const std::pair<const char*, const char*> rows[] = {
      {"plan --cluster cluster.yaml --lose-node nade-1", "did you mean node-1?"},
      {"plan --cluster cluster.yaml --lose-zone east", "no node has a zone"},
      {"plan --cluster cluster.yaml --add-nodes 5001,like=node-0", "5000"},
      {"plan --cluster cluster.yaml --add-nodes 1,cpu=4", "both cpu and memory"},
      {"plan --cluster cluster.yaml --add cluster.yaml", "--add-nodes"},
      {"plan --cluster cluster.yaml --add no-nodes.json", "it has no workload"},
      {"plan --cluster cluster.yaml --usage usage.csv --lose-node node-0 -o patch", "the real cluster"},
  };
  for (const auto& [words, message] : rows) {
    const Outcome outcome = run(words);
    EXPECT_NE(outcome.status, ExitStatus::result) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message)) << words;
  }
}

TEST_F(CommandLine, KeepsNamesInAForecastAsText) {
  std::ofstream("odd.csv")
      << "timestamp,namespace,pod,cpu,memory\n"
         "1767571200,=1+1,\"a,\"\"b\",2,\n1767571215,=1+1,\"a,\"\"b\",2,\n1767571215,z,z,1,1Gi\n";
  EXPECT_THAT(result_of("forecast --usage odd.csv --horizon 15s -o csv"),
              HasSubstr("\n1767571230,'=1+1,\"a,\"\"b\",2,,2,\n"));
  const json pod = json::parse(result_of("forecast --usage odd.csv --horizon 15s -o json"))["pods"][0];
  EXPECT_EQ(pod["pod"], "a,\"b");
  EXPECT_EQ(pod["cpuHigh"], json::array({2}));
  EXPECT_TRUE(pod["memory"][0].is_null());
}

TEST_F(CommandLine, UsesASavedModelOnlyAtItsOwnStep) {
  std::ofstream("short.csv") << usage_csv("shop").substr(0, usage_csv("shop").find("1767733200"));
  const std::string forecast = "forecast --usage short.csv --horizon 2h -o csv ";
  const std::string trained = result_of(forecast + "--model dlinear --save-model model.json");
  EXPECT_EQ(result_of(forecast + "--model-file model.json"), trained);
  EXPECT_FALSE(plan_with("--usage usage.csv --model-file model.json")["actions"].empty());
  for (const std::string& words : {forecast + "--step 2h ", std::string("run ")}) {
    const Outcome outcome = run(words + "--model-file model.json");
    EXPECT_EQ(outcome.status, ExitStatus::bad_input);
    EXPECT_THAT(outcome.err, HasSubstr("model.json: step: the model was trained on samples 3600 s apart"));
  }
}

TEST_F(CommandLine, TrainsAModelThatOnlyItsPolicyTakes) {
  std::ofstream("jobs.yaml") << R"(version: 1
duration: 20m
nodes: [{name: pool, count: 3, allocatable: {cpu: 8, memory: 32Gi}}]
jobs: [{name: task, perHour: 100, work: 1m, requests: {cpu: 1, memory: 1Gi}}]
)";
  const std::string train = "train jobs.yaml --policy-option iterations=1 --save-model ";
  EXPECT_THAT(result_of(train + "q.json --episodes 2"), HasSubstr("in 2 episodes, and saved it to q.json"));
  result_of(train + "more.json --episodes 2 --policy-model q.json");
  const auto fingerprint = [](const std::string& model) {
    return json::parse(
        result_of("simulate jobs.yaml --duration 1m --policy default,aco-drl -o json "
                  "--policy-model " +
                  model))["fingerprint"];
  };
  EXPECT_NE(fingerprint("q.json"), fingerprint("more.json"));
  for (const std::string words : {"plan --cluster cluster.yaml", "simulate jobs.yaml --duration 1m"}) {
    EXPECT_THAT(run(words + " --policy aco-drl").err, StartsWith("aco-drl has no saved model"));
    EXPECT_EQ(run(words + " --policy aco-drl --policy-model q.json").err, "");
  }

  const std::pair<std::string, const char*> refusals[] = {
      {"plan --cluster cluster.yaml --policy-model q.json", "--policy-model: only policy aco-drl"},
      {"run --policy fores --policy-model q.json", "--policy-model: only policy aco-drl"},
      {"simulate jobs.yaml --policy-model q.json", "--policy-model: only policy aco-drl"},
      {"plan --policy aco-drl --policy-model truncated.json", "the file ends early"},
      {"train --save-model none.json", "exactly one thing to train on"},
      {train + "none.json --policy default", "aco-drl"},
      {train + "jobs.yaml", "it would overwrite the scenario"},
      {train + "none.json --episodes 1 --policy-option learner=0", "chose a node only 0 times"}};
  for (const auto& [words, message] : refusals) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.status, ExitStatus::bad_input) << words;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_FALSE(fs::exists("none.json"));
}

TEST_F(CommandLine, RefusesBadInputWithItsPlaceAndARemedy) {
  const std::string plan = "plan --cluster cluster.yaml ";
  const struct {
    const char* name;
    std::string words;
    std::vector<const char*> mentions;
  } rows[] = {
      {"truncated JSON", "plan --cluster truncated.json", {"truncated.json"}},
      {"a wrong quantity", "plan --cluster quantity.yaml", {"quantity.yaml", "allocatable.memory", "16GB"}},
      {"no nodes", "plan --cluster no-nodes.json", {"no-nodes.json", "kubectl get nodes"}},
      {"no pods", "plan --cluster no-pods.yaml", {"no-pods.yaml", "no pods", "kubectl get nodes,pods,"}},
      {"usage that matches no pod", plan + "--usage strangers.csv", {"strangers.csv", "elsewhere/"}},
      {"a file that is not there", "plan --cluster absent.json", {"absent.json"}},
      {"no cluster", "plan", {"kubectl get nodes,pods,"}},
      {"resizing live without usage", "run --resize", {"--resize", "--prometheus"}},
      {"a flag of plan's on run", "run --drain a", {"--drain"}},
      {"a scheduler name with a slash", "run --scheduler-name a/b", {"--scheduler-name", "a/b"}},
      {"a namespace that ends in a dash", "undo --home-namespace a-", {"--home-namespace"}},
      {"a port alone", "run --listen 8080", {"--listen", "127.0.0.1:8080"}},
      {"a port out of range", "run --webhook-listen 127.0.0.1:65536", {"--webhook-listen"}},
      {"no moves at once", "run --max-moves-at-once 0", {"--max-moves-at-once"}},
      {"a kubeconfig that is not there", "plan --kubeconfig absent", {"absent"}},
      {"files and a context", plan + "--context prod", {"--cluster", "--context"}},
      {"a snapshot without a kubeconfig", "snapshot --output saved", {"--kubeconfig"}},
      {"a snapshot over other files", "snapshot --output .", {"--output", "not an empty folder"}},
      {"an option without a value", plan + "--policy-option batch", {"--policy-option", "batch=0.2"}},
      {"an option of another policy", plan + "--policy-option batch=1", {"default has no options"}},
      {"an unknown option", "run --policy-option a=1 --policy fores", {"printed (whole, 0 to 1, default 0)"}},
      {"an option out of range", plan + "--policy fores --policy-option printed=2", {"printed cannot be 2"}},
      {"half a switch", plan + "--policy fores --policy-option printed=0.5", {"printed cannot be 0.5"}},
      {"an option that is no number", plan + "--policy zhao --policy-option beta=nan", {"beta cannot be"}},
      {"no command", "", {"plimsoll demo"}},
      {"an unknown command", "paln", {"paln"}},
      {"an unknown flag", plan + "--fast", {"--fast", "plimsoll plan --help"}},
      {"an unknown flag with a value", plan + "--speed 9", {"\"--speed\" was not expected"}},
      {"a file without its flag", "plan cluster.yaml", {"\"cluster.yaml\"", "such as --cluster"}},
      {"a switch with an empty value", "run --rebalance=", {"--rebalance", "true or false"}},
      {"a flag given twice", plan + "--seed 1 --seed 2", {"--seed", "a single value"}},
      {"a namespace and all of them", plan + "-n shop -A", {"excludes --namespace"}},
      {"a flag without its value", plan + "--risk", {"--risk"}},
      {"standard input twice", "plan --cluster - --usage -", {"standard input"}},
      {"an unknown node", plan + "--drain node-9", {"--drain", "node-9"}},
      {"an unknown policy", plan + "--policy best", {"--policy", "default"}},
      {"an unknown goal", plan + "--goal speed", {"cost, nodes"}},
      {"an unknown format", plan + "-o xml", {"table, json, yaml, html, patch"}},
      {"no risk at all", plan + "--risk 0", {"--risk"}},
      {"a percentage without its sign", plan + "--risk 1", {"0.1%"}},
      {"a risk that is no number", plan + "--risk nan", {"--risk"}},
      {"a horizon under an hour", plan + "--horizon 59m", {"1h to 7d"}},
      {"a horizon over a week", plan + "--horizon 7d1s", {"1h to 7d"}},
      {"a time without its unit", plan + "--time-limit 10", {"--time-limit", "unit"}},
      {"a negative count", plan + "--max-moves=-1", {"--max-moves"}},
      {"no threads", plan + "--threads 0", {"--threads"}},
      {"patches without usage", plan + "-o patch", {"--usage"}},
      {"patches without autoscalers", plan + "--usage usage.csv -o patch", {"--assume-no-autoscalers"}},
      {"patches over other files", "demo --patch-dir .", {"not an empty folder"}},
      {"a patch folder with another format", "demo --patch-dir out -o json", {"--patch-dir"}},
      {"the demo with a cluster", "explain --demo node node-1 --cluster cluster.yaml", {"--demo"}},
      {"nothing to explain", "explain service web --demo", {"pod NAMESPACE/NAME"}},
      {"part of a pod's name", "explain pod shop/web --cluster cluster.yaml", {"such as shop/web-5d8f7c-0"}},
      {"an unknown model", plan + "--model best", {"--model", "auto, last"}},
      {"a model file that is no model", plan + "--model-file no-nodes.json", {"no-nodes.json"}},
      {"a forecast without usage", "forecast", {"--usage"}},
      {"saving a model that learns nothing",
       "forecast --usage usage.csv --save-model m.json",
       {"model auto"}},
      {"a backtest of over half the usage",
       "forecast --usage usage.csv --backtest --horizon 85h",
       {"168 steps"}},
      {"a control character", plan + "--drain \x1b[2J", {"\\x1b[2J"}},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    const Outcome outcome = run(row.words);
    EXPECT_EQ(outcome.status, ExitStatus::bad_input);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, AllOf(StartsWith("error: "), HasSubstr("\n  fix: ")));
    for (const char* mention : row.mentions) EXPECT_THAT(outcome.err, HasSubstr(mention));
  }
}

TEST_F(CommandLine, PassesEachFlagToThePlanner) {
  EXPECT_EQ(plan_with("")["summary"]["nodesAfter"], 3) << "a node may take a third of the replicas";
  EXPECT_EQ(plan_with("--no-keep-spread --goal nodes")["summary"]["nodesAfter"], 2);
  EXPECT_EQ(plan_with("--max-moves 1")["summary"]["nodesAfter"], 5);
  EXPECT_EQ(plan_with("--drain node-4,node-2 --drain node-2")["summary"]["freedNodes"].dump(),
            R"(["node-2","node-4"])");
  EXPECT_EQ(plan_with("--prices prices.csv")["footprint"]["before"]["hourlyPrice"], 3);
  EXPECT_EQ(plan_with("--usage usage.csv --risk 2% --horizon 7d")["usage"]["riskCeiling"], 0.02);
  EXPECT_EQ(plan_with("--usage usage.csv --no-keep-spread")["summary"]["nodesAfter"], 2);
  EXPECT_EQ(plan_with("--usage usage.csv --no-keep-spread --resize")["summary"]["nodesAfter"], 1);
}

TEST_F(CommandLine, TouchesOnlyTheNamespacesNamedWhileAllPodsCount) {
  const std::string pods =
      absl::StrReplaceAll(cluster_yaml(), {{"shop", "bank"}, {"kind: Node", "kind: Other"}});
  std::ofstream("bank.yaml") << pods;
  const std::string usage = usage_csv("bank");
  std::ofstream("usage.csv", std::ios::app) << usage.substr(usage.find('\n') + 1);
  const std::string both = "--cluster bank.yaml --usage usage.csv ";
  EXPECT_LT(plan_with(both + "-A --resize")["summary"]["nodesAfter"], kReplicas);
  const json narrow = plan_with(both + "-n shop --resize");
  EXPECT_EQ(narrow["summary"]["nodesAfter"], kReplicas);
  EXPECT_THAT(narrow["actions"].dump(), AllOf(HasSubstr("shop/"), Not(HasSubstr("bank/"))));
  EXPECT_THAT(narrow["blockers"].dump(), HasSubstr("outside --namespace"));

  const std::string files = " --cluster cluster.yaml " + both;
  EXPECT_THAT(result_of("plan -n shop -o patch --assume-no-autoscalers" + files),
              AllOf(HasSubstr("namespace: shop"), Not(HasSubstr("namespace: bank"))));
  EXPECT_THAT(result_of("forecast -n shop -o csv --usage usage.csv --horizon 1h"),
              AllOf(HasSubstr("shop"), Not(HasSubstr("bank"))));
  EXPECT_EQ(result_of("explain pod web-5d8f7c-0 -n bank" + files),
            result_of("explain pod bank/web-5d8f7c-0" + files));
  EXPECT_THAT(run("explain pod web-5d8f7c-0" + files).err, HasSubstr("2 namespaces have"));
  EXPECT_THAT(run("plan -n shpo" + files).err, HasSubstr("warning: --namespace: no live pod is in shpo"));
  EXPECT_THAT(run("forecast -n shpo --usage usage.csv").err, HasSubstr("no pod has usage in shpo"));
}

TEST_F(CommandLine, WarnsOfAPowerFileThatMatchesNoNode) {
  for (const std::string node : {"node-1", "elsewhere"}) {
    std::ofstream("power.csv") << "node,instance_type,idle_watts,full_watts\n" + node + ",,100,200\n";
    const Outcome outcome = run("plan --cluster cluster.yaml --power power.csv");
    EXPECT_EQ(outcome.status, ExitStatus::result);
    EXPECT_EQ(outcome.err.find("no row matches") != std::string::npos, node == "elsewhere");
  }
}

TEST_F(CommandLine, CreditsNothingToPatchesWhenThereAreNone) {
  // Too few days to resize by, and so busy that each replica needs its own node.
  const std::string week = absl::StrReplaceAll(usage_csv("shop"), {{",0.1,", ",2.5,"}});
  std::ofstream("busy.csv") << week.substr(0, week.find('\n', week.size() / 2) + 1);
  const json footprint = plan_with("--usage busy.csv --resize")["footprint"];
  EXPECT_EQ(footprint["movesAlone"]["nodes"], kReplicas);
  EXPECT_EQ(footprint["patched"]["nodes"], kReplicas);
}

TEST_F(CommandLine, KeepsWarningsOutOfTheResult) {
  const Outcome outcome = run("plan --cluster cluster.yaml --resize --time-limit 1ms -o json");
  EXPECT_EQ(json::parse(outcome.out)["summary"]["nodesBefore"], kReplicas);
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("warning: --resize needs --usage"), HasSubstr("warning: --time-limit")));
}

TEST_F(CommandLine, SpendsNoTimeThatItLacksOnRehearsingALoss) {
  const std::string plan = "plan --cluster cluster.yaml -o json";
  EXPECT_TRUE(json::parse(run(plan).out).contains("survival"));
  EXPECT_FALSE(json::parse(run(plan + " --time-limit 1ms").out).contains("survival"));
}

TEST_F(CommandLine, PrintsEachFormat) {
  EXPECT_THAT(result_of("--version"), testing::MatchesRegex("plimsoll [0-9.]+\n"));
  EXPECT_THAT(result_of("plan --help"), HasSubstr("--time-limit TIME"));
  EXPECT_THAT(result_of("plan --cluster cluster.yaml"),
              AllOf(StartsWith("Not read: budgets"), HasSubstr("6 -> 3 nodes")));
  EXPECT_THAT(result_of("plan --cluster cluster.yaml -o yaml"), HasSubstr("\nsummary:\n  nodesBefore: 6\n"));
  for (const std::string autoscalers : {"--assume-no-autoscalers", "--cluster no-hpa.json"}) {
    EXPECT_THAT(result_of("plan --cluster cluster.yaml --usage usage.csv -o patch " + autoscalers),
                HasSubstr("kind: Deployment\nmetadata:\n  name: web\n"));
  }
}

TEST_F(CommandLine, WritesPatchesIntoANewOrEmptyFolder) {
  fs::create_directory("empty");
  for (const fs::path folder : {"new/patches/", "empty"}) {
    EXPECT_THAT(
        result_of("plan --cluster cluster.yaml --usage usage.csv --assume-no-autoscalers --patch-dir " +
                  folder.string()),
        HasSubstr("1 patch file"));
    EXPECT_GT(fs::file_size(folder / "deployment_shop_web.yaml"), 0);
    EXPECT_GT(fs::file_size(folder / "kustomization.yaml"), 0);
  }
}

TEST_F(CommandLine, LeavesNothingHalfWritten) {
  fs::create_directory("parent");
  EXPECT_THROW(write_new_folder("parent/patches", {{"first.yaml", "a"}, {std::string(300, 'x'), "b"}}),
               std::system_error);
  EXPECT_TRUE(fs::is_empty("parent"));
}

TEST_F(CommandLine, FailsWhenItCannotWrite) {
  const Outcome outcome = run("plan --cluster cluster.yaml", std::ios::badbit);
  EXPECT_EQ(outcome.status, ExitStatus::failure);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write to standard output"));
}

TEST_F(CommandLine, ExplainsUnderEachSpellingOfTheSubject) {
  const std::string flags = " --cluster cluster.yaml --drain node-1";
  for (const std::string subject : {"pod shop/web-5d8f7c-1", "pod/shop/web-5d8f7c-1", "pod web-5d8f7c-1"}) {
    const json pod = json::parse(result_of(fmt::format("explain{} {} -o json", flags, subject)));
    EXPECT_EQ(pod["admittedBy"].size(), kReplicas - 1);
    EXPECT_EQ(pod["actions"][0]["from"], "node-1");
  }
  EXPECT_THAT(result_of("explain node node-1" + flags), HasSubstr("safe to remove after wave 1"));
  EXPECT_THAT(result_of("explain node/node-2" + flags), HasSubstr("Because"));
}

TEST_F(CommandLine, DemoShowsEveryKindOfFindingOnOneScreen) {
  const std::string table = result_of("demo");
  EXPECT_THAT(table, AllOf(StartsWith("Synthetic"), HasSubstr("backtest"), HasSubstr("room is kept"),
                           HasSubstr("Unplaced  ml/trainer"), HasSubstr("fix: "), Not(HasSubstr("..."))));
  EXPECT_LE(std::ranges::count(table, '\n'), kScreenLines);
}

TEST_F(CommandLine, DemoSavesByMovesAndMoreByResizingAtAnyThreadCount) {
  const std::string text = result_of("demo -o json");
  const json footprint = json::parse(text)["footprint"];
  EXPECT_LT(footprint["movesAlone"]["hourlyPrice"], footprint["before"]["hourlyPrice"]);
  EXPECT_LT(footprint["after"]["hourlyPrice"], footprint["movesAlone"]["hourlyPrice"]);
  EXPECT_LE(footprint["fewestNodes"], footprint["after"]["nodes"]);
  EXPECT_TRUE(text == result_of("demo -o json --threads 1"));
}

TEST_F(CommandLine, DemoLosesABlockerWhenItsRemedyIsFollowed) {
  EXPECT_THAT(result_of("demo"), HasSubstr("local volume workspace"));
  EXPECT_THAT(result_of("demo --movable-volumes cache,workspace"), Not(HasSubstr("local volume")));
}

TEST_F(CommandLine, ExplainsTheDemo) {
  EXPECT_THAT(result_of("explain --demo pod data/postgres-0"),
              AllOf(HasSubstr("synthetic"), HasSubstr("budget data/postgres")));
}

TEST(FlagValues, ReadEachSpellingUpToTheBounds) {
  const std::pair<const char*, std::chrono::nanoseconds> rows[] = {
      {"1h", 1h}, {"90m", 90min}, {"1h30m", 90min}, {"1.5d", 36h}, {"1d12h", 36h}, {"7d", 168h}};
  for (const auto& [text, duration] : rows)
    EXPECT_EQ(parse_duration("--horizon", text, "1h", "7d"), duration) << text;
  EXPECT_DOUBLE_EQ(parse_risk("--risk", "0.1%"), 0.001);
  EXPECT_DOUBLE_EQ(parse_risk("--risk", "0.001"), 0.001);
  EXPECT_DOUBLE_EQ(parse_risk("--risk", "50%"), 0.5);
}

TEST(SearchDeadline, LeavesMoreTimeToFinishForMorePods) {
  EXPECT_GT(search_deadline(1s, 100), 900ms);
  EXPECT_LT(search_deadline(1s, 100), 950ms);
  EXPECT_LT(search_deadline(10s, 150'000), 8500ms);
}

// Lets a test wait for the console's first write.
class WatchedBuffer : public std::stringbuf {
 public:
  std::atomic<bool> flushed = false;

 private:
  int sync() override {
    flushed = true;
    flushed.notify_all();
    return 0;
  }
};

TEST(Console, ShowsLongWorkOnATerminalAndErasesIt) {
  WatchedBuffer terminal;
  std::ostream stream(&terminal);
  Console console(stream, stream, true, 0ms);
  console.progress("searching");
  terminal.flushed.wait(false);
  console.print("result\n");
  EXPECT_THAT(terminal.str(), EndsWith("searching\r\x1b[Kresult\n"));
}

TEST(Console, IsSilentAboutShortWork) {
  std::ostringstream stream;
  Console console(stream, stream, true, 1h);
  console.progress("searching");
  console.print("result\n");
  EXPECT_EQ(stream.str(), "result\n");
}

}  // namespace
}  // namespace plimsoll
