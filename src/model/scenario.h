// A scenario file in plain values. docs/simulating.md describes each key. Times count from the run's start.
#pragma once

#include <memory>
#include <optional>

#include "model/demand.h"
#include "model/job_trace.h"
#include "model/labels.h"
#include "model/load_shape.h"
#include "model/power.h"
#include "model/resources.h"

namespace plimsoll {

inline constexpr int kScenarioVersion = 1;

// Drawn evenly, by seed, for each copy of a workload and each Job.
template <class T>
struct Between {
  T least{};
  T most = least;
};

// Cores or bytes, or else a share of the pod's request.
struct Portion {
  Between<double> amount;
  bool of_request = false;
};

struct LoadRecipe {
  Portion level{{1}, true};
  Between<LoadShape> shape;  // but for its level
};

struct PodRecipe {
  std::string name;
  std::string space = "default";
  Labels labels;
  Labels node_selector;
  std::int32_t priority = 0;
  PerMetric<Between<double>> requests{};               // cores and bytes
  std::map<std::string, std::int64_t> other_requests;  // such as GPUs
  PerMetric<Portion> limits{};                         // zero for none
  std::optional<PerMetric<LoadRecipe>> usage;
  std::optional<Seconds> start_up;
};

struct ScalingRecipe {
  std::uint32_t least = 1;
  std::uint32_t most = 1;
  Portion cpu_target;
};

struct WorkloadGroup {
  PodRecipe pod;
  std::string kind = "Deployment";
  std::uint32_t copies = 1;
  Between<std::uint32_t> replicas{1};
  Between<Seconds> arrives;
  std::optional<Between<Seconds>> lifetime;
  std::optional<ScalingRecipe> scaling;
  std::optional<std::uint32_t> min_available;  // by its disruption budget
  std::optional<Between<double>> latency;      // seconds, on an idle node
  std::optional<Between<double>> latency_target;
};

struct JobStream {
  PodRecipe pod;
  double per_hour = 0;
  Seconds from{0};
  std::optional<Seconds> until;
  Between<Seconds> work;
  Between<std::uint32_t> pods{1};
  std::optional<std::uint32_t> attempts;
  std::optional<Between<double>> deadline;  // after its arrival, in times its work
  std::optional<Between<double>> estimate;  // the duration that it states, likewise
  Seconds grace{0};                         // added to each deadline
  bool recurring = false;                   // its Jobs are runs of one CronJob
  std::optional<Between<double>> gpus;      // that each pod keeps busy, instead of those that it requests
  // With a trace, the Jobs' arrivals, work and size come from that.
  std::shared_ptr<const JobTrace> trace;
  std::optional<Millicores> pod_cpu;  // the most that one of a traced Job's pods has
};

struct ScriptedFailure {
  std::uint32_t node = 0;  // in its group
  Seconds at{0};
  std::optional<Seconds> lasts;
};

struct NodeGroup {
  std::string name;
  std::uint32_t count = 1;
  std::uint32_t spare = 0;
  Resources allocatable;
  std::vector<std::string> zones;
  std::optional<std::uint32_t> nodes_per_rack;
  Labels labels;
  std::optional<double> price;
  std::vector<double> watts;  // empty for a typical curve
  double asleep_watts = 0;
  double speed = 1;
  Seconds joins{0};
  std::optional<Seconds> fails_every;  // each node, on average
  Seconds repair_time = std::chrono::hours(1);
  std::vector<ScriptedFailure> failures;
};

// Between two groups of workloads, named namespace/name.
struct FlowRecipe {
  std::string from;
  std::string to;
  Between<double> bytes_per_second;
};

struct FatTreeRecipe {
  std::uint32_t ports = 4;
  double link_bytes_per_second = 0;
};

// One of `run`'s flags. Only the command line knows which there are, so it checks them.
struct RunSetting {
  std::string place;  // in the file
  std::string flag;   // without its dashes
  std::vector<std::string> texts;
};

struct ScenarioPolicy {
  std::string place;
  std::string name;  // in the results
  std::string policy;
  std::vector<RunSetting> run;
};

// What is absent keeps the simulator's default.
struct Surroundings {
  std::optional<Seconds> start_up, termination, resize, metrics, node_start, node_loss;
  std::optional<double> migration_bytes_per_second;
  std::optional<bool> autoscales;
  std::optional<Seconds> scan, idle_time;
  std::optional<double> lost_commands, late_events;
  std::optional<Seconds> between_restarts;
};

struct Scenario {
  std::string source;  // the file's name
  std::string text;    // its content, without comments or layout
  std::string name;
  Seconds step{300};
  Seconds history{0};
  Seconds duration = std::chrono::hours(24);
  bool ends_with_last_job = false;
  std::uint32_t seeds = 1;
  std::uint32_t first_seed = 1;
  std::vector<NodeGroup> nodes;
  std::vector<WorkloadGroup> workloads;
  std::vector<JobStream> jobs;
  std::vector<FlowRecipe> flows;
  std::optional<FatTreeRecipe> fat_tree;
  Surroundings surroundings;
  std::vector<ScenarioPolicy> policies;
  std::vector<RunSetting> run;
};

}  // namespace plimsoll
