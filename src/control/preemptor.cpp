#include "control/preemptor.h"

#include <fmt/core.h>

#include "model/ordering.h"
#include "planner/preemption.h"

namespace plimsoll {
namespace {

// Nobody is preempted for the sake of plimsoll's own moves, or while lifting its own cordon might do instead.
// A pod that is turned away has those cordons lifted, and is then tried again.
bool may_preempt(const Context& context, const std::string& key) {
  const auto is_our_cordon = [&](const std::string& marked) {
    const Object& object = *context.store.find(marked);
    const auto* node = std::get_if<Node>(&object.value);
    const std::optional<Timestamp> since = cordoned_since(object, context.options.scheduler_name);
    return node != nullptr && node->cordoned && since &&
           (!context.store.unschedulable().contains(key) || context.last_stranding >= *since);
  };
  return !context.options.undo && !context.is_replacement(key) &&
         std::ranges::none_of(context.store.marked(), is_our_cordon);
}

// Whether pods that it preempted are still leaving its nominated node.
bool awaits_victims(const View& view, const Pod& pod) {
  const NodeId node = view.node(pod.nominated_node_name);
  if (node == kNoNode || !view.snapshot.nodes[node].ready || view.snapshot.nodes[node].cordoned) return false;
  return std::ranges::any_of(view.snapshot.pods, [&](const Pod& other) {
    return other.terminating && other.spec->priority < pod.spec->priority &&
           other.node_name == pod.nominated_node_name;
  });
}

std::vector<Preemption> preemptions_in(const View& view, const PlanOptions& options,
                                       const std::set<std::string>& keys) {
  std::vector<PodId> pods;
  pods.reserve(keys.size());
  for (const std::string& key : keys) pods.push_back(view.pod(key));
  stable_sort_by(pods, std::greater(), [&](PodId pod) { return view.snapshot.pods[pod].spec->priority; });
  // Pods that are only assumed or reserved are not there to delete.
  return plan_preemptions(view.snapshot, options, pods, [&](PodId pod) {
    return view.objects[pod] != nullptr && !pod_of(*view.objects[pod]).pending();
  });
}

}  // namespace

void Preemptor::keep_candidates(std::set<std::string>& keys) const {
  const std::int32_t lowest = context_.store.lowest_priority();
  std::erase_if(keys, [&](const std::string& key) {
    const auto& pod = std::get<PodObject>(context_.store.find(key)->value);
    return pod.pod.spec->priority <= lowest || pod.never_preempts || !may_preempt(context_, key);
  });
}

View Preemptor::view_for(const std::set<std::string>& keys, const HeldNodes& holds) const {
  // Room that is only owed to a lender is not worth a pod.
  View view = make_view(
      context_, [&](const Object& pod) { return keys.contains(pod.key) || holds.contains(pod.key); },
      Loans::ignored);
  show_holds(view, holds, keys);
  for (const std::string& key : doomed_) view.snapshot.pods[view.pod(key)].terminating = true;
  return view;
}

std::set<std::string> Preemptor::could_preempt(std::set<std::string> keys, const HeldNodes& holds) const {
  keep_candidates(keys);
  if (keys.empty()) return {};
  const View view = view_for(keys, holds);
  std::set<std::string> able;
  for (const Preemption& preemption : preemptions_in(view, context_.options.plan, keys))
    able.insert(view.objects[preemption.pod]->key);
  return able;
}

std::map<std::string, std::string> Preemptor::preempt(std::set<std::string> keys) {
  keep_candidates(keys);
  if (keys.empty()) return {};
  const View view = view_for(keys, {});
  const Snapshot& snapshot = view.snapshot;
  std::map<std::string, std::string> nominations;
  std::erase_if(keys, [&](const std::string& key) {
    const Pod& pod = snapshot.pods[view.pod(key)];
    return awaits_victims(view, pod) && nominations.emplace(key, pod.nominated_node_name).second;
  });
  for (const Preemption& preemption : preemptions_in(view, context_.options.plan, keys)) {
    const std::string& node = nominations[view.objects[preemption.pod]->key] =
        snapshot.nodes[preemption.node].name;
    for (const PodId victim : preemption.victims) {
      remove(*view.objects[victim],
             fmt::format("Preempted by pod {} on node {}", snapshot.pods[preemption.pod].key(), node));
    }
  }
  return nominations;
}

void Preemptor::remove(const Object& victim, const std::string& message) {
  context_.log(fmt::format("{}: {}", pod_of(victim).key(), message));
  context_.send(Announce{ref_to(victim), false, "Preempted", message});
  doomed_.insert(victim.key);
  context_.send(Preempt{ref_to(victim)}, [this, key = victim.key](const Reply& reply) {
    if (reply.result == Result::done) {
      ++context_.stats.preemptions;
      return;
    }
    doomed_.erase(key);
    queues_.wake(Opening::room);
  });
}

}  // namespace plimsoll
