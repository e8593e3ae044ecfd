#include "formats/scenario/groups.h"

#include "formats/suggestion.h"

namespace plimsoll::scenario {
namespace {

// No single count is larger. Their totals are checked once the duration is settled.
constexpr std::uint32_t kLargestCount = 1'000'000;
constexpr double kMostWatts = 1e6;
constexpr double kMostGpus = 1000;
constexpr std::size_t kMostWattPoints = 101;
constexpr std::size_t kMostListedFailures = 10'000;

// Any resource but these is named like nvidia.com/gpu, so a plain word is a slip.
template <class Take>
void read_resource_list(Field list, std::map<std::string, std::int64_t>& others, Take take_metric) {
  for (const auto& [key, value] : entries(list)) {
    if (key == "cpu" || key == "memory") {
      take_metric(value, key == "cpu" ? Metric::cpu : Metric::memory);
    } else if (key == "pods" || key.find('/') != std::string_view::npos) {
      others[std::string(key)] = count(value, 1, kLargestCount);
    } else {
      value.fail("this resource is unknown",
                 suggest(key, {"cpu", "memory", "pods", "a name such as nvidia.com/gpu"}));
    }
  }
}

Resources read_allocatable(Field list) {
  Resources all;
  read_resource_list(list, all.others, [&](Field value, Metric metric) {
    if (metric == Metric::cpu) all.cpu = {std::llround(amount(value, metric) * kMillicoresPerCore)};
    if (metric == Metric::memory) all.memory = {std::llround(amount(value, metric))};
  });
  if (all.cpu.value == 0 || all.memory.value == 0)
    list.fail("a node needs cpu and memory", "write it like {cpu: 8, memory: 32Gi}");
  return all;
}

std::vector<double> read_watts(Field points) {
  std::vector<double> watts;
  for (const Field point : list(points, kMostWattPoints)) watts.push_back(number(point, 0, kMostWatts));
  if (watts.size() < 2) points.fail("a power curve needs two points", "write it as [idle, full]");
  return watts;
}

ScriptedFailure read_failure(Field entry, std::uint32_t nodes) {
  ScriptedFailure failure;
  read_keys(entry, {
                       {"node", [&](Field value) { failure.node = count(value, 0, nodes - 1); }},
                       {"at", [&](Field value) { failure.at = time(value); }, Need::required},
                       {"lasts", [&](Field value) { failure.lasts = time(value, "1s"); }},
                   });
  return failure;
}

LoadRecipe read_load(Field entry, Metric metric) {
  LoadRecipe load;
  if (!entry.is_object()) return {portion(entry, metric)};
  const auto set = [&shape = load.shape](double LoadShape::* member, Between<double> range) {
    shape.least.*member = range.least;
    shape.most.*member = range.most;
  };
  read_keys(
      entry,
      {
          {"level", [&](Field value) { load.level = portion(value, metric); }, Need::required},
          {"trend", [&](Field value) { set(&LoadShape::trend, between(value, share, -1.0, 1.0)); }},
          {"daily", [&](Field value) { set(&LoadShape::daily, between(value, share, 0.0, 1.0)); }},
          {"peakHour", [&](Field value) { set(&LoadShape::peak_hour, between(value, number, 0.0, 24.0)); }},
          {"noise", [&](Field value) { set(&LoadShape::noise, between(value, share, 0.0, 1.0)); }},
          {"noiseTime", [&](Field value) { load.shape.least.noise_time = time(value); }},
          {"burstsPerDay",
           [&](Field value) { set(&LoadShape::bursts_per_day, between(value, number, 0.0, 1000.0)); }},
          {"burstSize", [&](Field value) { set(&LoadShape::burst_size, between(value, share, 0.0, 10.0)); }},
          {"burstTime", [&](Field value) { load.shape.least.burst_time = time(value); }},
      });
  return load;
}

// A limit, level or target may be a share of the request, so that must be there.
void require_request(Field at, const Portion& part, const Between<double>& request) {
  if (part.of_request && request.least == 0)
    at.fail("there is no request to take a share of", "add the request, or give a quantity");
}

void read_limit(Field value, Metric metric, PodRecipe& pod) {
  const Portion& limit = pod.limits[metric] = portion(value, metric);
  require_request(value, limit, pod.requests[metric]);
  if (limit.amount.least < (limit.of_request ? 1 : pod.requests[metric].most))
    value.fail("the limit may fall below the request",
               "raise it, or give a share of the request such as 150%");
}

void read_usage_of(Field value, Metric metric, PodRecipe& pod) {
  if (!pod.usage) pod.usage.emplace();
  require_request(value, ((*pod.usage)[metric] = read_load(value, metric)).level, pod.requests[metric]);
}

void read_each_metric(Field entry, PodRecipe& pod, void (*read)(Field, Metric, PodRecipe&)) {
  read_keys(entry, {
                       {"cpu", [&](Field value) { read(value, Metric::cpu, pod); }},
                       {"memory", [&](Field value) { read(value, Metric::memory, pod); }},
                   });
}

void read_requests(Field list, PodRecipe& pod) {
  read_resource_list(list, pod.other_requests, [&](Field value, Metric metric) {
    pod.requests[metric] = between(value, amount, metric);
  });
  if (list["pods"]) list["pods"].fail("a pod cannot request pods", "remove it");
}

std::vector<Key> joined_keys(std::vector<Key> keys, const std::vector<Key>& more) {
  for (const Key& key : more) keys.push_back(key);
  return keys;
}

// The keys that workloads, streams of Jobs and traces share, and then `own`.
void read_placing_keys(Field entry, PodRecipe& pod, const std::vector<Key>& own) {
  read_keys(
      entry,
      joined_keys(
          {
              {"name", [&](Field value) { pod.name = name(value); }, Need::required},
              {"namespace", [&](Field value) { pod.space = name(value); }},
              {"labels", [&](Field value) { pod.labels = labels(value); }},
              {"nodeSelector", [&](Field value) { pod.node_selector = labels(value); }},
              {"priority",
               [&](Field value) { pod.priority = static_cast<std::int32_t>(number(value, -2e9, 1e9)); }},
              {"startUp", [&](Field value) { pod.start_up = time(value, "0s", "1d"); }},
          },
          own));
  if (const Field app = entry["labels"]["app"])
    app.fail("the label app is the workload's own name", "use another label");
}

// Those, the keys of a pod's size, and then `own`.
void read_pod_keys(Field entry, PodRecipe& pod, const std::vector<Key>& own) {
  read_placing_keys(entry, pod,
                    joined_keys(
                        {
                            {"requests", [&](Field value) { read_requests(value, pod); }, Need::required},
                            {"limits", [&](Field value) { read_each_metric(value, pod, read_limit); }},
                            {"usage", [&](Field value) { read_each_metric(value, pod, read_usage_of); }},
                        },
                        own));
}

void read_arrival_keys(Field entry, JobStream& stream, const std::vector<Key>& own) {
  read_pod_keys(
      entry, stream.pod,
      joined_keys(
          {
              {"perHour", [&](Field value) { stream.per_hour = number(value, 0.001, kLargestCount); },
               Need::required},
              {"work", [&](Field value) { stream.work = between(value, time, "1s", "90d"); }, Need::required},
              {"pods", [&](Field value) { stream.pods = between(value, count, 1U, kLargestCount); }},
              {"from", [&](Field value) { stream.from = time(value); }},
              {"until", [&](Field value) { stream.until = time(value); }},
              {"attempts", [&](Field value) { stream.attempts = count(value, 1, 100); }},
              {"recurring", [&](Field value) { stream.recurring = flag(value); }},
              {"gpus", [&](Field value) { stream.gpus = between(value, number, 0.0, kMostGpus); }},
          },
          own));
  if (stream.until && stream.until <= stream.from)
    entry["until"].fail("the stream ends before it starts", "make until later than from");
}

// The file itself is read later.
void read_trace_keys(Field entry, JobStream& stream, const std::vector<Key>& own) {
  const auto read_pod_cpu = [&](Field value) {
    stream.pod_cpu = Millicores{std::llround(amount(value, Metric::cpu) * kMillicoresPerCore)};
    if (stream.pod_cpu == Millicores{}) value.fail("a pod needs some CPU", "give an amount such as 8");
  };
  read_placing_keys(entry, stream.pod, joined_keys({{"trace", [](Field) {}}, {"podCpu", read_pod_cpu}}, own));
}

ScalingRecipe read_scaling(Field entry, const PodRecipe& pod) {
  if (!pod.usage) entry.fail("scaling follows CPU usage, and there is none", "add usage to the workload");
  ScalingRecipe scaling;
  read_keys(entry, {
                       {"minReplicas", [&](Field value) { scaling.least = count(value, 1, kLargestCount); }},
                       {"maxReplicas",
                        [&](Field value) { scaling.most = count(value, scaling.least, kLargestCount); },
                        Need::required},
                       {"cpuTarget", [&](Field value) { scaling.cpu_target = portion(value, Metric::cpu); },
                        Need::required},
                   });
  require_request(entry["cpuTarget"], scaling.cpu_target, pod.requests.cpu);
  if (scaling.cpu_target.amount.least == 0)
    entry["cpuTarget"].fail("the target is zero", "give one such as 60% or 500m");
  return scaling;
}

std::string read_kind(Field value) {
  const std::vector<std::string> kinds{"Deployment", "StatefulSet", "DaemonSet"};
  std::string kind = text(value);
  if (std::ranges::find(kinds, kind) == kinds.end()) value.fail("this kind is unknown", suggest(kind, kinds));
  return kind;
}

}  // namespace

NodeGroup read_node_group(Field entry) {
  NodeGroup group;
  const auto read_failures = [&](Field value) {
    for (const Field each : list(value, kMostListedFailures))
      group.failures.push_back(read_failure(each, std::max(group.count + group.spare, 1U)));
  };
  read_keys(
      entry,
      {
          {"name", [&](Field value) { group.name = name(value); }, Need::required},
          {"count", [&](Field value) { group.count = count(value, 0, kLargestCount); }},
          {"spare", [&](Field value) { group.spare = count(value, 0, kLargestCount); }},
          {"allocatable", [&](Field value) { group.allocatable = read_allocatable(value); }, Need::required},
          {"zones", [&](Field value) { group.zones = texts(value); }},
          {"nodesPerRack", [&](Field value) { group.nodes_per_rack = count(value, 1, kLargestCount); }},
          {"labels", [&](Field value) { group.labels = labels(value); }},
          {"price", [&](Field value) { group.price = number(value, 0, 1e6); }},
          {"watts", [&](Field value) { group.watts = read_watts(value); }},
          {"asleepWatts", [&](Field value) { group.asleep_watts = number(value, 0, kMostWatts); }},
          {"speed", [&](Field value) { group.speed = number(value, 0.01, 100); }},
          {"joins", [&](Field value) { group.joins = time(value); }},
          {"failsEvery", [&](Field value) { group.fails_every = time(value, "10m", "36500d"); }},
          {"repairTime", [&](Field value) { group.repair_time = time(value, "1s"); }},
          {"failures", read_failures},
      });
  if (group.count + group.spare == 0)
    entry["count"].fail("the group has no node", "raise count or spare, or remove the group");
  for (const char* own : {kHostnameLabel, kInstanceTypeLabel}) {
    if (const Field label = entry["labels"][own])
      label.fail("this label is made from the group's name", "remove it");
  }
  return group;
}

WorkloadGroup read_workload_group(Field entry) {
  WorkloadGroup group;
  read_pod_keys(
      entry, group.pod,
      {
          {"kind", [&](Field value) { group.kind = read_kind(value); }},
          {"copies", [&](Field value) { group.copies = count(value, 1, kLargestCount); }},
          {"replicas", [&](Field value) { group.replicas = between(value, count, 1U, kLargestCount); }},
          {"arrives", [&](Field value) { group.arrives = between(value, time, "0s", "90d"); }},
          {"lifetime", [&](Field value) { group.lifetime = between(value, time, "1s", "90d"); }},
          {"scaling", [&](Field value) { group.scaling = read_scaling(value, group.pod); }},
          {"minAvailable", [&](Field value) { group.min_available = count(value, 0, kLargestCount); }},
          {"latency", [&](Field value) { group.latency = between(value, latency); }},
          {"latencyTarget", [&](Field value) { group.latency_target = between(value, latency); }},
      });
  for (const char* key : {"replicas", "arrives", "lifetime", "scaling"}) {
    if (group.kind == "DaemonSet" && entry[key])
      entry[key].fail("a DaemonSet's pods come and go with their nodes", "remove this key");
  }
  return group;
}

JobStream read_job_stream(Field entry) {
  JobStream stream;
  const auto times_work = [](Field value) { return between(value, share, 0.1, 100.0); };
  const auto read_with = entry.is_object() && entry["trace"] ? read_trace_keys : read_arrival_keys;
  read_with(entry, stream,
            {
                {"deadline", [&](Field value) { stream.deadline = times_work(value); }},
                {"grace", [&](Field value) { stream.grace = time(value); }},
                {"estimate", [&](Field value) { stream.estimate = times_work(value); }},
            });
  if (entry["grace"] && !stream.deadline)
    entry["grace"].fail("there is no deadline to add it to", "add one, such as deadline: 100%");
  return stream;
}

}  // namespace plimsoll::scenario
