#include "formats/csv/usage_reader.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "formats/csv/chunks.h"
#include "formats/csv/csv_testing.h"
#include "model/random.h"
#include "testing/cluster_builder.h"

namespace plimsoll::csv {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr std::int64_t kMonday = 1'767'571'200;
constexpr std::int64_t kDay = 86400;
const std::string kUsageHeader = "timestamp,namespace,pod,container,cpu,memory\n";
const std::string kGonePod = "web-76bd9c4f58-x7k2p";

// Four cores and 8Gi; workload "web" with two pods, and "api" with one.
Snapshot shop() {
  ClusterBuilder cluster;
  cluster.node("a");
  for (const char* app : {"web", "web", "api"}) {
    std::vector<Container>& containers = cluster.pod(app, 100, 64, "a").spec.containers;
    containers.insert(containers.begin(),
                      {{"setup", ContainerRole::init}, {"proxy", ContainerRole::sidecar}});
  }
  return cluster.build();
}

// `seconds` count from kMonday, and `amounts` are the cpu and memory cells.
std::string row(std::int64_t seconds, const std::string& amounts = "1,1Mi", const std::string& pod = "web-0",
                const std::string& container = "") {
  return fmt::format("{},shop,{},{},{}\n", kMonday + seconds, pod, container, amounts);
}

std::string every(std::int64_t step, std::int64_t from, std::int64_t until,
                  const std::string& amounts = "1,1Mi", const std::string& pod = "web-0") {
  std::string rows;
  for (std::int64_t time = from; time < until; time += step) rows += row(time, amounts, pod);
  return rows;
}

UsageFile read(const std::string& rows, Seconds finest_step = kDefaultFinestStep) {
  return read_usage(CsvFile(kUsageHeader + rows).path(), shop(), finest_step);
}

const WorkloadHistory& web(const UsageFile& usage) { return usage.history.workloads.front(); }

// "cpu/mebibytes" for each step. Each float prints in full, so equal texts mean equal bits.
std::string show(const Usage& usage) {
  std::vector<std::string> steps;
  steps.reserve(usage.cpu.size());
  for (std::size_t step = 0; step < usage.cpu.size(); ++step)
    steps.push_back(fmt::format("{}/{}", usage.cpu[step], usage.memory[step] / kMebibyte));
  return fmt::to_string(fmt::join(steps, " "));
}

std::string show_grid(const History& history) {
  return fmt::format("{} steps of {} from {}", history.steps, history.step.count(),
                     history.start.time_since_epoch().count() - kMonday);
}

struct UsageCase {
  const char* name;
  std::string rows;
  std::string outcome;
};

TEST(UsageReader, TakesOwnersAndOomKillsFromTheirColumns) {
  const auto with_flag = [](const char* flag) {
    const CsvFile file(
        fmt::format("timestamp,namespace,pod,cpu,memory,owner,oom_killed\n"
                    "{0},shop,odd,2,1Mi,Deployment/web,false\n{0},shop,api-0,,,,{1}\n",
                    kMonday, flag));
    Snapshot snapshot = shop();
    const UsageFile usage = read_usage(file.path(), snapshot);
    EXPECT_EQ(show(web(usage).usage), "2/1");
    mark_oom_killed(snapshot, usage.oom_killed);
    std::string killed;
    for (const Pod& pod : snapshot.pods) killed += pod.oom_killed ? pod.name : "";
    return killed;
  };
  EXPECT_EQ(with_flag("TRUE"), "api-0");
  EXPECT_EQ(with_flag(""), "");
  EXPECT_THROW(with_flag("often"), InputError);
}

TEST(UsageReader, FoldsSamplesIntoTheWorkloadsSteps) {
  const auto of = [](const char* container, std::int64_t seconds, const char* amounts) {
    return row(seconds, amounts, "web-0", container);
  };
  const UsageCase rows[] = {
      {"a gap is unknown", row(0) + row(300) + row(900), "1/1 1/1 nan/nan 1/1"},
      {"an empty or NaN cell is unknown, and zero is not", row(0, ",2Mi") + row(300, "0,NaN"), "nan/2 0/nan"},
      {"rows come in any order", row(300, "2,2Mi") + row(0), "1/1 2/2"},
      {"of duplicates the larger wins", row(0, "1,3Mi") + row(0, "2,1Mi") + row(0, ",2Mi"), "2/3"},
      {"finer samples give a mean and a maximum", row(0) + row(100, "2,5Mi") + row(200, "3,1Mi") + row(300),
       "2/5 1/1"},
      {"a duplicate does not weigh twice in a mean", row(0) + row(0) + row(60, "2,1Mi"), "1.5/1"},
      {"replicas give a mean and a maximum", row(0) + row(0, "2,4Mi", "web-1") + row(300), "1.5/4 1/1"},
      {"a pod that is gone counts", row(0, "3,3Mi", kGonePod) + row(300), "3/3 1/1"},
      {"jitter across an edge leaves no gap", row(2) + row(298, "2,2Mi") + row(601, "3,3Mi") + row(899),
       "1/1 2/2 3/3 1/1"},
      {"nor does jitter at another offset",
       row(148) + row(452, "2,2Mi") + row(749) + row(3, "3,1Mi", "web-1"), "2/1 2/2 1/1"},
      {"containers add up", of("app", 0, "1,1Mi") + of("proxy", 7, "0.5,2Mi"), "1.5/3"},
      {"the sandbox is ignored", of("app", 0, "1,1Mi") + of("POD", 0, "1,1Mi"), "1/1"},
      {"the total is not added to them", of("app", 0, "1,1Mi") + of("proxy", 0, "1,1Mi") + row(0, "2,3Mi"),
       "2/3"},
      {"a container's gap makes the sum unknown",
       of("app", 0, "1,1Mi") + of("proxy", 0, "1,1Mi") + of("proxy", 300, "1,1Mi"), "2/2 nan/nan"},
      {"unless the total fills it", of("app", 0, ",1Mi") + of("proxy", 0, "1,1Mi") + row(0, "3,"), "3/2"},
      {"init and debug containers count while they run",
       of("setup", 0, "2,2Mi") + of("app", 0, "1,1Mi") + of("app", 300, "1,1Mi") + of("app", 600, "1,1Mi") +
           of("debugger", 600, "1,1Mi"),
       "3/3 1/1 2/2"},
  };
  for (const UsageCase& one : rows) {
    const UsageFile usage = read(one.rows);
    EXPECT_EQ(show(web(usage).usage), one.outcome) << one.name;
    EXPECT_THAT(usage.warnings, ElementsAre()) << one.name;
  }
}

TEST(UsageReader, ChoosesTheGrid) {
  const std::string hour = every(300, 0, 3600);
  const UsageCase rows[] = {
      {"one sample", row(0), "1 steps of 300 from 0"},
      {"a finer step becomes five minutes", every(15, 0, 600), "2 steps of 300 from 0"},
      {"a coarser step stays", every(3600, 0, kDay), "24 steps of 3600 from 0"},
      {"so does an odd one", every(420, 300, 2400), "5 steps of 420"},
      {"drift is rounded away", every(3604, 0, kDay), "24 steps of 3600 from 0"},
      {"offsets between pods are no step", every(3600, 0, kDay) + every(3600, 600, kDay, "1,1Mi", "web-1"),
       "24 steps of 3600"},
      {"a long gap does not change it", hour + every(300, kDay, kDay + 600), "290 steps of 300 from 0"},
      {"nor do old days at another step", every(300, -60 * kDay, -59 * kDay) + every(3600, 0, 2 * kDay),
       "48 steps of 3600"},
      {"35 days are kept whole", every(3600, 0, 35 * kDay), "840 steps of 3600 from 0"},
      {"and no more", every(3600, 0, 35 * kDay + 1), "840 steps of 3600 from 3600"},
      {"a stray in 1970", hour + row(-kMonday), "12 steps of 300 from 0"},
      {"a stray a week before", hour + row(-7 * kDay), "12 steps of 300 from 0"},
      {"a stray a week after", hour + row(7 * kDay), "12 steps of 300 from 0"},
      {"a stray in the year 9999", hour + "9999-12-31,shop,web-0,,1,1Mi\n", "12 steps of 300 from 0"},
      {"a stray in the year 1", hour + "0001-01-01T00:00:00Z,shop,web-0,,1,1Mi\n", "12 steps of 300 from 0"},
      {"a clock that was wrong for hours", every(300, 0, kDay) + every(300, 999 * kDay, 999 * kDay + 7200),
       "288 steps of 300 from 0"},
      {"an hour after days of silence is no stray", every(300, -4 * kDay, -3 * kDay) + hour, "1164 steps"},
  };
  for (const UsageCase& one : rows)
    EXPECT_THAT(show_grid(read(one.rows).history), ::testing::StartsWith(one.outcome)) << one.name;
  EXPECT_EQ(show_grid(read(every(60, 0, 600), Seconds(1)).history), "10 steps of 60 from 0");
}

TEST(UsageReader, DescribesReplicasAndContainers) {
  const UsageFile usage = read(row(0, "1,1Mi", "web-0", "app") + row(0, "2,2Mi", "web-0", "proxy") +
                               row(0, "3,3Mi", "web-1", "app") + row(300, "1,1Mi", "web-1", "app") +
                               row(300, "1,1Mi", "web-1", "debugger"));
  EXPECT_THAT(web(usage).replicas, ElementsAre(2, 1));
  ASSERT_EQ(web(usage).containers.size(), 2);
  EXPECT_EQ(web(usage).containers[0].name + " " + show(web(usage).containers[0].usage), "app 2/3 1/1");
  EXPECT_EQ(web(usage).containers[1].name + " " + show(web(usage).containers[1].usage), "proxy 2/2 nan/nan");
  ASSERT_EQ(usage.history.workloads.size(), 2);
  EXPECT_TRUE(usage.history.workloads.back().empty());
}

TEST(UsageReader, CountsAReplicaThroughAGapOfUpToAnHour) {
  const auto fewest_replicas = [](std::int64_t gap) {
    const std::string second = row(0, "1,1Mi", "web-1") + every(300, 300 + gap, 9000, "1,1Mi", "web-1");
    return std::ranges::min(web(read(every(300, 0, 9000) + second)).replicas);
  };
  EXPECT_EQ(fewest_replicas(3600), 2);
  EXPECT_EQ(fewest_replicas(3900), 1);
}

TEST(UsageReader, NotesLiveReplicasThatDifferByOverATenth) {
  const auto skews = [](const char* other, std::int64_t seconds) {
    std::string text;
    const UsageFile usage = read(every(300, 0, seconds) + every(300, 0, seconds, other, "web-1"));
    for (const ReplicaSkew& skew : web(usage).skews)
      text += fmt::format("{}:{:.2f} ", index(skew.pod), skew.cpu_factor);
    return text;
  };
  EXPECT_EQ(skews("1.25,1Mi", 3600), "0:0.89 1:1.11 ");
  EXPECT_EQ(skews("1.2,1Mi", 3600), "");
  EXPECT_EQ(skews("1.25,1Mi", 3300), "");
}

TEST(UsageReader, TakesStartUpFromTheFirstTenMinutesOfNewPods) {
  const std::string old_pod = every(300, 0, 3600, "4,1Mi");
  EXPECT_EQ(web(read(old_pod)).startup_cpu, 0);
  EXPECT_EQ(web(read(old_pod + row(900, "1,1Mi", kGonePod) + row(1200, "2,1Mi", kGonePod) +
                     row(1500, "3,1Mi", kGonePod)))
                .startup_cpu,
            2);
}

TEST(UsageReader, WarnsOfWhatItLeftOutOrDoubts) {
  const std::string hour = every(300, 0, 3600);
  const UsageCase rows[] = {
      {"unknown pods, however large", hour + every(300, 0, 600, "99,1Mi", "zeta") + row(0, "1,1Mi", "alpha"),
       R"(left out 3 rows of 2 pods that matched no workload, such as "shop/alpha")"},
      {"old samples", hour + every(300, -40 * kDay, -40 * kDay + 900),
       "left out 3 samples from before 2026-01-05 00:00 UTC"},
      {"future samples", hour + row(400 * kDay),
       "left out 1 sample dated days or more after the rest, which ends at 2026-01-05 00:55 UTC"},
      {"containers without their column", every(300, 0, kDay) + every(300, 0, kDay, "1,2Mi"),
       "in 288 cases a pod has differing rows"},
      {"more CPU than the cluster has", row(0, "5,1Mi"), "use 10 cores on average, but the nodes have 4"},
      {"memory in kibibytes", row(0, "1,204800"), "check that memory is in bytes, not KiB"},
  };
  for (const UsageCase& one : rows)
    EXPECT_THAT(read(one.rows).warnings, ElementsAre(HasSubstr(one.outcome))) << one.name;
}

TEST(UsageReader, RefusesUsageThatCannotBeRight) {
  const UsageCase rows[] = {
      {"no pod matches", "0,store,api-0,,1,1Mi\n",
       R"(matches no pod: it has "store/api-0", while the cluster has "shop/api-0")"},
      {"no rows", "", "there is no CPU or memory value"},
      {"no values", row(0, ","), "there is no CPU or memory value"},
      {"an empty column", row(0, "1,"), R"(column "memory": no pod of the cluster has a value)"},
      {"twice the largest node passes", row(0, "8,16Gi"), "accepted"},
      {"millicores without a suffix", row(0) + row(300, "8.1,1Mi"),
       R"(line 3, column "cpu": "8.1" is far more cores than any node has (4): it may be millicores)"},
      {"more memory than two nodes", row(0, "1,16385Mi"), "is far more memory than any node has (8.0Gi)"},
      {"mebibytes without a suffix", row(0, "1,0") + row(300, "1,700"),
       R"(line 3, column "memory": 700 bytes is too little for a pod)"},
      {"a few small values pass", row(0, "1,700") + row(300), "accepted"},
      {"a name longer than Kubernetes allows", row(0, "1,1Mi", std::string(254, 'x')),
       "is too long for a name"},
      {"a name in a terminal's colours", row(0, "1,1Mi", "\x1b[32mweb-0"), "has a control character"},
  };
  for (const UsageCase& one : rows) {
    EXPECT_THAT(outcome_of([&] { return read(one.rows).history.empty() ? "empty" : "accepted"; }),
                HasSubstr(one.outcome))
        << one.name;
  }
}

TEST(UsageReader, RefusesThousandsPointsAndPercentages) {
  const struct {
    char separator;
    const char* titles;
    const char* amounts;
    const char* outcome;
  } rows[] = {
      {';', "cpu;memory", "1.250m;1Mi", R"("1.250m" could have a decimal point or a thousands point)"},
      {';', "cpu;memory", "1;1.024Mi", R"("1.024Mi" could have a decimal point or a thousands point)"},
      {';', "cpu;memory", "1.250;1.5Mi", "1.25/1.5"},
      {';', "cpu;memory", "1;1.2e6", "1/1.14"},
      {'\t', "cpu\tmemory", "0,5\t1.024Mi", "whether the point marks decimals or thousands"},
      {'\t', "cpu\tmemory", "0.5\t1.250Mi", "0.5/1.25"},
      {',', "cpu,memory", "0.5,1.250Mi", "0.5/1.25"},
      {',', "CPU %,Memory", "3.5,1Mi", "line 1: the cpu column is a percentage"},
      {',', "CPU,Memory (%)", "1,35", "line 1: the memory column is a percentage"},
      {',', "CPU %,CPU,Memory", "50,2,1Mi", "2/1"},
  };
  for (const auto& one : rows) {
    const CsvFile file(fmt::format("time{0}namespace{0}pod{0}{1}\n{2}{0}shop{0}web-0{0}{3}\n", one.separator,
                                   one.titles, kMonday, one.amounts));
    EXPECT_THAT(outcome_of([&] { return show(web(read_usage(file.path(), shop())).usage); }),
                HasSubstr(one.outcome));
  }
}

TEST(UsageReader, GivesTheSameBitsInAnyRowOrderAndAtAnyThreadCount) {
  Random random(Seed{7});
  std::vector<std::string> rows;
  for (std::size_t bytes = 0; bytes < 3 * kChunkBytes; bytes += rows.back().size()) {
    const std::string pods[] = {"web-0", "web-1", "api-0", kGonePod, "unknown"};
    const std::string containers[] = {"app", "proxy", "setup", "", "POD"};
    const std::string amounts = fmt::format("{:.7f},{}", random.unit(),
                                            random.chance(0.1) ? "" : std::to_string(random.below(1 << 30)));
    const auto time = static_cast<std::int64_t>(20 * random.below(4000));
    const std::string& pod = pods[random.below(5)];
    rows.push_back(row(time, amounts, pod, containers[random.below(5)]));
  }
  const auto everything = [&] {
    const UsageFile usage = read(fmt::to_string(fmt::join(rows, "")));
    std::string text = fmt::format("{} {}", show_grid(usage.history), fmt::join(usage.warnings, ""));
    for (const WorkloadHistory& past : usage.history.workloads) {
      text += fmt::format("{} {} {}", show(past.usage), fmt::join(past.replicas, " "), past.startup_cpu);
      for (const ContainerUsage& container : past.containers) text += container.name + show(container.usage);
    }
    return text;
  };
  const std::string expected = with_threads(1, everything);
  for (const int threads : {2, 8}) {
    random.shuffle(rows);
    EXPECT_TRUE(with_threads(threads, everything) == expected) << threads;
  }
}

}  // namespace
}  // namespace plimsoll::csv
