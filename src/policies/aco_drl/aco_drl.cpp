#include "policies/aco_drl/aco_drl.h"

#include "policies/aco_drl/advice.h"
#include "policies/aco_drl/colony.h"
#include "policies/aco_drl/dispatch.h"
#include "policies/aco_drl/migration.h"
#include "policies/aco_drl/queues.h"

namespace plimsoll::aco {
namespace {

// A service would keep an empty node awake for good, so for a service every empty node is as good as asleep.
Hosts::Manner manner_of(const PlanOptions& options) {
  const bool sleeps = kSleep.in(options) > 0;
  return {.of_jobs = Preference::idle_first,
          .of_services = sleeps ? Preference::busy_first : Preference::idle_first,
          .predicts = kPredictor.in(options) > 0,
          .sleeps = sleeps};
}

bool watches_alarms(const Problem& problem) { return !problem.demand.empty() && !problem.draining(); }

}  // namespace

Target by_colony(const Problem& problem, const SearchLimits& limits) {
  const Cluster& cluster = problem.cluster;
  const PlanOptions& options = cluster.options();
  Hosts hosts(problem, manner_of(options));
  OneByOne frame(problem, hosts, limits.seed);
  PolicyModel* model = kLearner.in(options) > 0 ? options.policy_model.get() : nullptr;
  Colony colony(options, model, limits);

  Dispatcher dispatcher{
      .search = [&](const Round& round, Random& random) { return colony.search(round, random); }};
  if (model != nullptr && model->trains()) {
    dispatcher.review = [&](const Task& task, NodeId proposal, std::span<const NodeId> candidates) {
      return Advice(frame.placement().layout(), hosts).teach(*model, task, proposal, candidates);
    };
  }
  const auto order = kQueues.in(options) > 0 ? by_queues : by_arrival;
  dispatch(frame, hosts, order(cluster, frame.queue()), limits.seed, dispatcher);

  if (watches_alarms(problem) && options.max_moves != 0) {
    frame.settle();
    while (answer_alarms(frame, hosts)) frame.settle();
  }
  return frame.finish();
}

MoveReason name_alarms(const Problem& problem) {
  if (!watches_alarms(problem)) return {};
  // Most plans move nothing, so the forecasts are added up at the first move.
  return [&problem, hosts = std::shared_ptr<Hosts>()](PodId, NodeId from, NodeId) mutable -> std::string {
    if (!hosts) {
      hosts = std::make_shared<Hosts>(problem, manner_of(problem.cluster.options()));
      const OneByOne adds_running_pods(problem, *hosts, Seed{});
    }
    if (!hosts->alarmed(from)) return {};
    return problem.cluster.snapshot().nodes[from].name + " is forecast to run out of " +
           (hosts->spare(from, Metric::memory) < 0 ? "memory" : "CPU");
  };
}

}  // namespace plimsoll::aco
