// The slow part of the loop: forecasting, and planning moves and resizes. It is a pure function of a copy
// of the cluster, so the caller runs it on another thread and no bind waits for it.
#pragma once

#include <memory>
#include <set>

#include "control/options.h"
#include "model/history.h"
#include "model/snapshot.h"

namespace plimsoll {

struct Lessons;

struct SurveyRequest {
  std::shared_ptr<const Snapshot> snapshot;
  std::vector<std::string> pod_uids;  // by PodId
  std::set<PodId> guests;             // other schedulers' pods, which may only leave a node that is emptied
  PlanOptions options;
  bool wants_plan = false;
  bool needs_usage = false;  // to plan at all
  Instant asked_at;
  std::shared_ptr<const Lessons> lessons;  // of the last survey that had usage
};

struct Survey;

// Over which a history's latencies were measured.
struct LatencyPeriod {
  Instant from;
  Instant until;
};

// `history` is for the request's snapshot; empty when there is no usage, or it could not be fetched. Its
// traffic counts either way, and must be fresh. Usage whose last sample is over 15 minutes old is stale, and
// is ignored. It never throws: a failure is part of the survey, and the controller logs it.
[[nodiscard]] std::shared_ptr<const Survey> run_survey(const SurveyRequest& request, const History& history,
                                                       LatencyPeriod latency_period = {});

}  // namespace plimsoll
