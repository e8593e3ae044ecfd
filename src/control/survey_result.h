// What a survey found, named by key, since ids do not outlive the snapshot that it was given.
#pragma once

#include <set>

#include "control/notes.h"
#include "control/survey.h"

namespace plimsoll {

class Conversations;

// A move or a resize of a verified plan.
struct Step {
  std::int32_t wave = 1;
  std::string pod;  // its key
  std::string uid;
  std::string from;
  std::string to;  // empty for a resize
  Requests requests;
  std::string reason;

  [[nodiscard]] bool is_move() const { return !to.empty(); }
};

struct Survey {
  Instant asked_at;
  std::string failure;

  Demand demand;  // empty without fresh usage
  std::shared_ptr<const Lessons> lessons;
  std::map<std::string, WorkloadId> workloads;
  std::map<std::string, WorkloadId> controllers;
  std::map<std::string, PodId> skewed_pods;

  std::shared_ptr<const Conversations> traffic;  // null without flows
  std::set<std::string> traffic_warnings;
  PowerList measured_power;

  std::map<std::string, double> latencies;  // seconds, by pod uid
  LatencyPeriod latency_period;

  bool planned = false;
  std::vector<Step> steps;
  std::vector<std::string> blockers;    // the causes that hold the most nodes
  std::set<std::string> nodes_to_free;  // that the steps empty
};

// The ids that the survey gave a pod's workload, and a pod with a profile of its own; else kNone.
[[nodiscard]] WorkloadId workload_in(const Survey& survey, const Pod& pod);
[[nodiscard]] PodId skewed_id(const Survey& survey, const Pod& pod);

// The survey's demand, for the ids of another snapshot.
[[nodiscard]] Demand demand_for(const Survey& survey, const Snapshot& snapshot);

inline constexpr Duration kUsageLifetime = std::chrono::minutes(15);

}  // namespace plimsoll
