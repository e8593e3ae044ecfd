#include "prometheus/usage_source.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <httplib.h>

#include "prometheus/latency_source.h"
#include "prometheus/sample_store.h"
#include "testing/cluster_builder.h"

namespace plimsoll::prometheus {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr Timestamp kMonday{1'767'571'200s};
constexpr StepTime kMondayStep = std::chrono::floor<Steps>(kMonday);

// Pod web-0 uses one core and 1 GiB at every step up to `data_until`, and is in every histogram. A query
// fails if it holds the word "broken", and warns if it holds "partial".
class SteadyServer {
 public:
  SteadyServer() {
    server_.Post("/api/v1/query_range", [this](const httplib::Request& request, httplib::Response& response) {
      response.set_content(answer(request), "application/json");
      const std::string query = request.get_param_value("query");
      if (query.find("broken") != std::string::npos ||
          (istio_fails && query.find("istio") != std::string::npos))
        response.status = 400;
    });
    url = fmt::format("http://127.0.0.1:{}", server_.bind_to_any_port("127.0.0.1"));
    server_.set_keep_alive_max_count(1);
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    while (!server_.is_running()) std::this_thread::yield();
  }
  ~SteadyServer() { server_.stop(); }

  std::string url;
  std::atomic<Timestamp> data_until{Timestamp::max()};
  std::atomic<std::size_t> cpu_steps_asked = 0;
  std::atomic<bool> istio_fails = false;

 private:
  std::string answer(const httplib::Request& request) {
    const std::string query = request.get_param_value("query");
    const bool is_cpu = query.find("cpu") != std::string::npos;
    const bool is_usage =
        is_cpu || query.find("memory") != std::string::npos || query.starts_with("histogram");
    const std::int64_t end = std::stoll(request.get_param_value("end"));
    std::vector<std::string> points;
    for (std::int64_t time = std::stoll(request.get_param_value("start")); is_usage && time <= end;
         time += 300) {
      cpu_steps_asked += is_cpu ? 1 : 0;
      if (Timestamp(Seconds(time)) > data_until.load()) continue;
      points.push_back(fmt::format(R"([{},"{}"])", time, is_cpu ? 1 : kGibibyte));
    }
    return fmt::format(R"({{"status":"success","warnings":[{}],"data":{{"result":[{{"values":[{}],
        "metric":{{"namespace":"shop","pod":"web-0","container":"app"}}}}]}}}})",
                       query.find("partial") != std::string::npos ? R"("a store is down")" : "",
                       fmt::join(points, ","));
  }

  httplib::Server server_;
  std::jthread thread_;
};

class UsageSource : public ::testing::Test {
 protected:
  UsageSource() {
    ClusterBuilder cluster;
    cluster.node("a");
    cluster.pod("web", 100, 64, "a");
    snapshot_ = cluster.build();
  }

  SteadyServer server_;
  Snapshot snapshot_;
  PrometheusUsage source_{{.url = server_.url}};
};

TEST_F(UsageSource, AsksOnlyForWhatIsNewAndKeepsOneWeek) {
  EXPECT_EQ(source_.fetch(snapshot_, kMonday).history.steps, 2016);
  EXPECT_EQ(server_.cpu_steps_asked.exchange(0), 2016);

  const History later = source_.fetch(snapshot_, kMonday + 1h + 1s).history;
  EXPECT_EQ(server_.cpu_steps_asked, 12 + 4) << "the new hour, and the last quarter of an hour again";
  EXPECT_EQ(later.steps, 2016);
  EXPECT_EQ(later.start, kMonday + 1h - std::chrono::days(7) + 5min);
}

TEST_F(UsageSource, FailsWhileStaleAndFillsTheGapOnceSamplesArrive) {
  server_.data_until = kMonday;
  EXPECT_EQ(source_.fetch(snapshot_, kMonday + 1h).failure, "");
  const FetchedUsage stale = source_.fetch(snapshot_, kMonday + 1h + 1s);
  EXPECT_THAT(stale.failure, HasSubstr("stale"));
  EXPECT_TRUE(stale.history.empty());

  server_.data_until = Timestamp::max();
  EXPECT_EQ(source_.fetch(snapshot_, kMonday + 5h).history.workloads.at(0).usage.cpu,
            std::vector(2016, 1.0F));
}

TEST_F(UsageSource, StopsWhenAsked) {
  const std::stop_source stop;
  stop.request_stop();
  EXPECT_THAT(source_.fetch(snapshot_, kMonday, stop.get_token()).failure, HasSubstr("stopping"));
}

class LatencySource : public ::testing::Test {
 protected:
  void add(const std::string& space, const std::string& app, const std::string& metric) {
    Pod& pod = cluster_.pod(app, 1, 1, "a").pod;
    pod.space = space;
    pod.aims = std::make_shared<const Aims>(Aims{.latency_target = 1s, .latency_metric = metric});
  }
  bool measures_web() { return source_.fetch(cluster_.build(), kMonday).latencies.size() == 1; }

  SteadyServer server_;
  ClusterBuilder cluster_;
  PrometheusLatency source_{{.url = server_.url}};
};

TEST_F(LatencySource, LetsNoOtherHistogramSpeakForOneThatFailed) {
  add("shop", "web", "");
  EXPECT_TRUE(measures_web());
  server_.istio_fails = true;
  EXPECT_FALSE(measures_web());
}

TEST_F(LatencySource, DropsAnAnswerThatWarns) {
  add("shop", "web", "partial");
  EXPECT_FALSE(measures_web());
}

TEST_F(LatencySource, ReadsOneNamespaceWhateverAnotherNames) {
  add("shop", "web", "z");
  for (int number = 0; number < 101; ++number)
    add("many", fmt::format("app{}", number), fmt::format("m{}", number));
  for (const char* name : {"broken1", "broken2", "broken3"}) add("failing", name, name);
  add("warning", "partial", "partial");
  EXPECT_TRUE(measures_web());
}

TEST_F(LatencySource, AsksLastForTheNamespacesThatFailed) {
  add("shop", "web", "z");
  for (const char* name : {"broken1", "broken2", "broken3"}) add(name, name, name);
  EXPECT_FALSE(measures_web()) << "three failures end a fetch";
  EXPECT_TRUE(measures_web());
  EXPECT_TRUE(measures_web());
}

TEST(SampleStore, HoldsNoMoreAsPodsComeAndGo) {
  SampleStore store;
  for (int step = 0; step < 100; ++step) {
    const StepTime now = kMondayStep + Steps(step);
    for (const std::string& pod : {std::string("lasting"), fmt::format("brief-{}", step)}) {
      const LabelledSeries series{{{"namespace", "shop"}, {"pod", pod}}, {{now, 1}}};
      store.add_usage(Metric::cpu, series);
      store.add_oom_kills(series);
    }
    store.drop_before(now - Steps(9));
  }
  EXPECT_EQ(store.pods().size(), 1 + 10);
  EXPECT_EQ(store.steps_held(), 10 + 10);
}

TEST(Reply, KeepsOnlyValuesThatCouldBeUsage) {
  std::vector<float> values;
  const Reply reply = read_reply(
      R"({"status": "success", "warnings": ["store down"], "data": {"result": [{"metric": {}, "values": [
          [1767570900, "9"], [1767571200, "0"], [1767571200, "NaN"], [1767571200, "+Inf"], [1767571200, "-Inf"],
          [1767571200, "-1"], [1767571200, "1e300"], [1767571500.000, "2.5e-1"], [1767571800, "9"]]}]}})",
      {kMondayStep, kMondayStep + Steps(1)}, [&](const LabelledSeries& series) {
        for (const Point& point : series.points) values.push_back(point.value);
      });
  EXPECT_TRUE(reply.succeeded);
  EXPECT_THAT(reply.warnings, ElementsAre("store down"));
  EXPECT_THAT(values, ElementsAre(0, 0.25));
}

TEST(Query, KeepsNamespacesAsText) {
  const Period hour{kMondayStep, kMondayStep + Steps(11)};
  const Queries queries(
      {.selector = R"(cluster="a")", .cpu_query = "m{$filter}[$range]", .oom_query = "{$filter}[$range]"});
  const std::vector<std::string> spaces{"kube-system", R"(a"}|.*\$range)"};
  EXPECT_EQ(queries.cpu.expanded(hour, spaces),
            R"(m{namespace=~"kube-system|a\\x22\\x7d\\x7c\\x2e\\x2a\\x5c\\x24range",cluster="a"}[300s])");
  EXPECT_EQ(queries.oom_kills.expanded(hour, {}), R"({namespace!="",cluster="a"}[3600s])");
}

}  // namespace
}  // namespace plimsoll::prometheus
