// The API client, the reflector and the one-off reader, against a scripted server.
#include "kube/reflector.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "formats/cluster_reader.h"
#include "kube/kinds.h"
#include "kube/live_cluster.h"
#include "testing/loopback_server.h"

namespace plimsoll {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Texts = std::vector<std::string>;

struct Answer {
  int status = 200;
  std::string body;
  bool stays_open = false;
};

std::string pod_json(const std::string& name, const std::string& resources = "{}") {
  return absl::StrReplaceAll(
      R"({"metadata":{"name":"$name","namespace":"shop","resourceVersion":"v-$name",)"
      R"("ownerReferences":[{"kind":"ReplicaSet","name":"web","controller":true}]},)"
      R"("spec":{"nodeName":"n","containers":[{"name":"app","resources":$resources}]}})",
      {{"$name", name}, {"$resources", resources}});
}

Answer page(std::string_view kind, const Texts& items, const std::string& next = "") {
  return {.body = R"({"kind":")" + std::string(kind) +
                  R"(List","metadata":{"resourceVersion":"10","continue":")" + next + R"("},"items":[)" +
                  absl::StrJoin(items, ",") + "]}"};
}

std::string event(const std::string& type, const std::string& object) {
  return R"({"type":")" + type + R"(","object":)" + object + "}\n";
}

// Requests are named "list pods", "watch pods", or by their last segment. Each takes the next of its scripted
// answers, and the last repeats. Without a script, lists are empty, watches quiet and add-ons absent.
class FakeCluster : public testing::Test {
 protected:
  void script(const std::string& name, std::deque<Answer> answers) {
    const std::scoped_lock lock(mutex_);
    answers_[name] = std::move(answers);
  }

  std::vector<httplib::Request> asked(const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return asked_[name];
  }

  void reflect() {
    reflector_.emplace(*api_,
                       ObjectSink{[&](Object object) { objects_[object.key] = std::move(object.value); },
                                  [&](const std::string& key) { objects_.erase(key); },
                                  [&](std::string_view kind, const std::set<std::string>& keys) {
                                    std::erase_if(objects_, [&](const auto& entry) {
                                      return entry.first.starts_with(std::string(kind) + " ") &&
                                             !keys.contains(entry.first);
                                    });
                                  },
                                  [&](const std::string& warning) { warnings_.push_back(warning); }});
  }

  void until(const std::function<bool()>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + 60s;
    while (!holds() && std::chrono::steady_clock::now() < deadline) api_->poll(5ms);
    ASSERT_TRUE(holds());
  }
  void until_synced() {
    until([&] { return reflector_->synced(); });
  }

  [[nodiscard]] Texts keys() const {
    Texts keys;
    for (const auto& [key, value] : objects_) keys.push_back(key);
    return keys;
  }

  Answer answer(const httplib::Request& request) {
    std::string name = request.path.substr(request.path.rfind('/') + 1);
    Answer usual{.status = 404};
    for (const ApiKind& kind : api_kinds()) {
      if (kind.resource != name) continue;
      const bool watches = request.has_param("watch");
      name.insert(0, watches ? "watch " : "list ");
      if (!kind.is_add_on) usual = watches ? Answer{.stays_open = true} : page(kind.name, {});
    }
    const std::scoped_lock lock(mutex_);
    const std::size_t turn = asked_[name].size();
    asked_[name].push_back(request);
    const std::deque<Answer>& answers = answers_[name];
    return answers.empty() ? usual : answers[std::min(turn, answers.size() - 1)];
  }

  void respond(const httplib::Request& request, httplib::Response& response) {
    const Answer given = answer(request);
    response.status = given.status;
    if (!given.stays_open) return response.set_content(given.body, "application/json");
    // In pieces that cut events apart, and then blank lines, by which it notices that the client has gone.
    response.set_chunked_content_provider(
        "application/json", [given](std::size_t sent, httplib::DataSink& sink) {
          const std::string piece = sent < given.body.size() ? given.body.substr(sent, 100) : "\n";
          std::this_thread::sleep_for(sent < given.body.size() ? 1ms : 20ms);
          return sink.write(piece.data(), piece.size());
        });
  }

  std::mutex mutex_;
  std::map<std::string, std::deque<Answer>> answers_;
  std::map<std::string, std::vector<httplib::Request>> asked_;
  LoopbackServer<> server_{[this](const auto& request, auto& response) { respond(request, response); }};
  std::optional<ApiClient> api_{Connection{.server = server_.url(), .token = "hunter2"}};
  std::map<std::string, ObjectValue> objects_;
  Texts warnings_;
  std::optional<Reflector> reflector_;
  const std::string scratch_ =
      std::filesystem::temp_directory_path() / ("plimsoll-fake-" + std::to_string(getpid()));

  void TearDown() override { std::filesystem::remove(scratch_); }
};

TEST_F(FakeCluster, SendsARequestAgainOnlyWhenThatIsHarmless) {
  const struct {
    const char *name, *method;
    Answer first;
    bool again;
  } rows[] = {
      {"throttled-write", "POST", {429}, true},
      {"failed-read", "GET", {503}, true},
      {"failed-write", "POST", {503}, false},
      {"budget", "POST", {429, R"({"details":{"causes":[{"reason":"DisruptionBudget"}]}})"}, false},
      {"forbidden", "GET", {403}, false},
      {"same-credentials", "GET", {401}, false},
  };
  for (const auto& row : rows) {
    SCOPED_TRACE(row.name);
    script(row.name, {row.first, {200}});
    EXPECT_EQ(api_->fetch({.method = row.method, .path = std::string("/") + row.name}).ok(), row.again);
  }
  script("always", {{429}});
  EXPECT_EQ(api_->fetch({.path = "/always", .attempts = 2}).status, 429);
  EXPECT_EQ(asked("always").size(), 2);
}

TEST_F(FakeCluster, ReadsAStatusAndShowsNoTokenOrStrangeBody) {
  script("x",
         {{409, R"({"reason":"Conflict","message":"for\nhunter2"})"}, {400, "<p>hunter2"}, {400, "[1]"}});
  const ApiResponse conflict = api_->fetch({.path = "/x"});
  EXPECT_EQ(conflict.reason, "Conflict");
  EXPECT_EQ(conflict.message, "for [hidden]");
  EXPECT_EQ(api_->fetch({.path = "/x"}).message, "the server answered 400");
  EXPECT_EQ(api_->fetch({.path = "/x"}).message, "the server answered 400");
}

TEST_F(FakeCluster, TriesARotatedTokenAfterARefusal) {
  std::ofstream(scratch_) << "old";
  api_.emplace(Connection{.server = server_.url(), .token_file = scratch_});
  std::ofstream(scratch_) << "new";
  script("x", {{401}, {201}});
  EXPECT_EQ(api_->fetch({.method = "POST", .path = "/x", .attempts = 1}).status, 201);
  EXPECT_EQ(asked("x").at(1).get_header_value("Authorization"), "Bearer new");
}

TEST_F(FakeCluster, SendsNoWriteOnceThatIsForbiddenOrCancelled) {
  script("x", {{429}});
  api_->allow_writes_while([&] { return asked("x").empty(); });
  api_->cancel(api_->send({.method = "POST", .path = "/x"}, [](const ApiResponse&) { FAIL(); }));
  EXPECT_EQ(api_->fetch({.method = "POST", .path = "/x"}).status, 0);
  EXPECT_EQ(asked("x").size(), 1);
  EXPECT_EQ(api_->fetch({.path = "/y"}).status, 404);
  EXPECT_EQ(api_->fetch({.method = "POST", .path = "/y", .lane = Lane::lease}).status, 404);
}

TEST_F(FakeCluster, ListsInPagesAndStartsOverWhenTheyExpire) {
  script("list pods", {page("Pod", {pod_json("gone")}, "a+b"),
                       {410, R"({"metadata":{"continue":"unsafe"}})"},
                       page("Pod", {pod_json("a")}, "c"),
                       page("Pod", {pod_json("b")})});
  reflect();
  EXPECT_FALSE(reflector_->synced());
  until_synced();
  EXPECT_THAT(keys(), ElementsAre("Pod shop/a", "Pod shop/b"));
  Texts pages;
  for (const auto& each : asked("list pods"))
    pages.push_back(each.get_param_value("limit") + each.get_param_value("continue"));
  EXPECT_THAT(pages, ElementsAre("100", "100a+b", "1000", "1000c"));
  EXPECT_THAT(reflector_->gaps(), IsEmpty());
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(FakeCluster, AsksForLongerPagesAsTheListGoesOn) {
  script("list pods", {page("Pod", Texts(800, pod_json("a")), "b"),
                       page("Pod", Texts(1600, pod_json("b")), "c"), page("Pod", {})});
  reflect();
  until_synced();
  Texts limits;
  for (const auto& each : asked("list pods")) limits.push_back(each.get_param_value("limit"));
  EXPECT_THAT(limits, ElementsAre("100", "200", "500"));
}

TEST_F(FakeCluster, ResumesABrokenWatchFromItsBookmarkAndIsNotSyncedMeanwhile) {
  script("list pods", {page("Pod", {pod_json("a")})});
  script("watch pods",
         {{200, event("ADDED", pod_json("b")) +
                    event("BOOKMARK", R"({"metadata":{"resourceVersion":"20"}})") + R"({"type":"ADD)"},
          {503},
          {200, event("DELETED", pod_json("a")) + event("MODIFIED", pod_json("c")), true}});
  reflect();
  until([&] { return asked("watch pods").size() == 2; });
  EXPECT_FALSE(reflector_->synced());
  until([&] { return reflector_->synced() && objects_.contains("Pod shop/c"); });
  EXPECT_THAT(keys(), ElementsAre("Pod shop/b", "Pod shop/c"));
  EXPECT_EQ(asked("watch pods").at(0).get_param_value("resourceVersion"), "10");
  EXPECT_EQ(asked("watch pods").at(2).get_param_value("resourceVersion"), "20");
  EXPECT_EQ(asked("list pods").size(), 1);
  EXPECT_THAT(warnings_, ElementsAre(HasSubstr("cannot read pods"), "pods can be read again"));
}

TEST_F(FakeCluster, ListsAgainWhenAWatchHasExpiredOrMakesNoSense) {
  const Answer quiet{.stays_open = true};
  script("list pods", {page("Pod", {pod_json("a")}), page("Pod", {pod_json("b")})});
  script("watch pods", {{200, event("ERROR", R"({"code":410})"), true}, quiet});
  script("watch nodes", {{410}, quiet});
  script("watch namespaces", {{200, "<html>\n", true}, quiet});
  reflect();
  until([&] { return warnings_.size() == 6; });
  EXPECT_TRUE(reflector_->synced());
  EXPECT_THAT(keys(), ElementsAre("Pod shop/b"));
  EXPECT_EQ(asked("list nodes").size(), 2);
  EXPECT_EQ(asked("list namespaces").size(), 2);
}

TEST_F(FakeCluster, SchedulesWithoutOptionalKindsButNotWithoutRequiredOnes) {
  script("list storageclasses", {{403}});
  for (const char* name : {"list poddisruptionbudgets", "list verticalpodautoscalers", "list scaledobjects"})
    script(name, {{403}});
  script("v1alpha1", {{200}});  // KEDA is installed, and the VPA is not
  script("list jobs", {{200, "{}"}});
  reflect();
  until([&] { return warnings_.size() == 4 && reflector_->gaps().size() == 4; });
  EXPECT_FALSE(reflector_->synced());
  script("list storageclasses", {});
  until_synced();
  Texts gaps;
  for (const KindGap& gap : reflector_->gaps())
    gaps.push_back(std::string(gap.kind) + (gap.forbidden ? " forbidden" : ""));
  EXPECT_THAT(gaps, ElementsAre("PodDisruptionBudget forbidden", "Job", "ScaledObject forbidden"));
}

TEST_F(FakeCluster, ErrsOnTheSafeSideForObjectsThatCannotBeRead) {
  script("list pods",
         {page("Pod", {pod_json("limit", R"({"requests":{"cpu":"2"},"limits":{"memory":"1e30"}})"),
                       pod_json("request", R"({"requests":{"cpu":[]}})"), "7", pod_json("sound")})});
  script("list poddisruptionbudgets",
         {page("PodDisruptionBudget", {R"({"metadata":{"name":"b","namespace":"shop"},"spec":1})"})});
  script("list nodes", {page("Node", {R"({"metadata":{"name":"n"},"spec":1})"})});
  reflect();
  until_synced();
  const auto pod = [&](const std::string& name) {
    return std::get<PodObject>(objects_.at("Pod shop/" + name)).pod;
  };
  EXPECT_EQ(pod("limit").spec->containers.at(0).requests.cpu, Millicores{2000});
  EXPECT_EQ(pod("request").spec->containers.at(0).requests.cpu, Millicores{10'000'000});
  for (const char* name : {"limit", "request"}) {
    EXPECT_EQ(pod(name).node_name, "n");
    EXPECT_EQ(pod(name).controller.kind, "");
  }
  EXPECT_EQ(pod("sound").controller.kind, "ReplicaSet");
  const Budget& budget = std::get<Budget>(objects_.at("PodDisruptionBudget shop/b"));
  EXPECT_TRUE(budget.stale && budget.selector == Selector{});
  EXPECT_TRUE(std::holds_alternative<Inert>(objects_.at("Node n")));
  EXPECT_THAT(warnings_, Contains(AllOf(HasSubstr("Pod shop/limit"), HasSubstr("limits.memory"))));
}

TEST_F(FakeCluster, SavesWhatAPlanReadsAndNothingElse) {
  const std::string pod = R"("metadata":{"name":"web","labels":{"app":"a\"b"},"annotations":{
      "kubectl.kubernetes.io/last-applied-configuration":"hunter2","karpenter.sh/do-not-disrupt":"true"}},
    "spec":{"resourceClaims":[{"name":"hunter2"}],
      "volumes":[{"name":"v","emptyDir":{}},{"name":"hunter2","csi":{"volumeAttributes":{"key":"hunter2"}}}],
      "containers":[{"name":"app","env":[{"name":"A","value":"hunter2"}],"command":["hunter2"],"args":["hunter2"],
        "resources":{"requests":{"cpu":"1"}},"ports":[{"hostPort":80}]}]})";
  script("list nodes", {page("Node", {R"({"metadata":{"name":"n"}})"})});
  script("list pods",
         {page("Pod", {"{" + pod + R"(,"status":{"message":"hunter2"}})", pod_json("odd", "1")})});
  script("list deployments",
         {page("Deployment", {R"({"metadata":{"name":"web"},"spec":{"template":{)" + pod + "}}}"})});
  script("list limitranges", {{403}});
  const LiveCluster live = read_live_cluster(*api_, KeepJson::yes);
  EXPECT_THAT(live.json, Not(HasSubstr("hunter2")));
  EXPECT_THAT(live.forbidden_kinds, ElementsAre("LimitRange"));

  std::ofstream(scratch_) << live.json;
  const Snapshot saved = read_cluster({scratch_});
  EXPECT_EQ(saved.kinds_read, live.snapshot.kinds_read);
  EXPECT_TRUE(saved.kinds_read.contains("PodDisruptionBudget"));
  ASSERT_EQ(saved.pods.size(), 2);
  for (const PodId id : saved.pods.ids()) {
    EXPECT_TRUE(*saved.pods[id].spec == *live.snapshot.pods[id].spec);
    EXPECT_EQ(*saved.pods[id].labels, *live.snapshot.pods[id].labels);
  }
  EXPECT_EQ(saved.pods.front().consent, EvictionConsent::refused);
  EXPECT_TRUE(*saved.owners.at(0).template_spec == *live.snapshot.owners.at(0).template_spec);

  script("list pods", {{403}});
  EXPECT_THAT([&] { (void)read_live_cluster(*api_, KeepJson::no); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("cannot list pods")));
}

}  // namespace
}  // namespace plimsoll
