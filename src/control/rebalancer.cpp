#include "control/rebalancer.h"

#include <fmt/core.h>

#include <algorithm>

#include "control/scope.h"
#include "planner/batch.h"

namespace plimsoll {
namespace {

// A check may compile the whole cluster.
constexpr Duration kBetweenChecks = std::chrono::milliseconds(250);
constexpr Duration kWaitForBudget = std::chrono::seconds(2);
constexpr std::size_t kMostResizesAtOnce = 50;

bool lowers_memory(const PodSpec& spec, const Requests& requests) {
  return std::ranges::any_of(requests, [&](const ContainerRequests& change) {
    const auto container = std::ranges::find(spec.containers, change.container, &Container::name);
    return change.memory && container != spec.containers.end() && *change.memory < container->requests.memory;
  });
}

std::string name_in(const std::string& key) { return key.substr(key.find(' ') + 1); }

}  // namespace

void Rebalancer::adopt(const Survey& survey) {
  context_.stats.nodes_to_free = survey.nodes_to_free.size();
  for (const std::string& cause : survey.blockers) {
    if (context_.options.rebalance && std::ranges::count(blockers_, cause) == 0)
      context_.log("nodes are kept because " + cause);
  }
  blockers_ = survey.blockers;
  if (survey.steps.empty() || !idle()) return;
  const auto moves = static_cast<std::size_t>(std::ranges::count_if(survey.steps, &Step::is_move));
  context_.log(fmt::format("new plan: moves {}, resizes {}, nodes to free {}", moves,
                           survey.steps.size() - moves, survey.nodes_to_free.size()));
  if (context_.options.dry_run) {
    for (const Step& step : survey.steps) {
      const std::string what =
          step.is_move() ? fmt::format("move {} from {} to {}", name_in(step.pod), step.from, step.to)
                         : "resize " + name_in(step.pod);
      context_.log(fmt::format("dry run: would {} in wave {}: {}", what, step.wave, step.reason));
    }
    return;
  }
  steps_ = survey.steps;
  dropped_ = false;
  adopted_at_ = context_.now;
  to_free_ = survey.nodes_to_free;
  last_progress_ = context_.now;
  checked_revision_ = 0;
}

void Rebalancer::drop_plan(const std::string& why) {
  if (!steps_.empty()) context_.warn("the rest of the plan is dropped: " + why);
  steps_.clear();
  dropped_ = true;
}

std::set<std::string> Rebalancer::emptying() const {
  std::set<std::string> nodes;
  for (const auto& [node, seen] : cordons_) nodes.insert(node);
  return nodes;
}

void Rebalancer::spare_recent_failures(View& view) {
  std::erase_if(spared_until_, [&](const auto& entry) { return context_.now >= entry.second; });
  for (const PodId id : view.snapshot.pods.ids()) {
    const Object* object = view.objects[id];
    if (object == nullptr || view.snapshot.pods[id].pending()) continue;
    if (spared_until_.contains(object->meta.controller_uid))
      view.snapshot.pods[id].pinned_because = "had a move fail";
    if (resizer_.failure(object->key) != nullptr)
      view.snapshot.pods[id].unresizable_because = "had a resize fail";
  }
}

void Rebalancer::account_for(const EndedMove& move) {
  const auto step = std::ranges::find(under_way_, move.pod, &Step::pod);
  if (step == under_way_.end()) return;
  const Step ended = std::move(*step);
  under_way_.erase(step);
  checked_revision_ = 0;
  if (move.result == MoveResult::not_begun) {
    if (!dropped_) steps_.insert(steps_.begin(), ended);
    next_check_ = context_.now + kWaitForBudget;
  } else if (move.result == MoveResult::abandoned) {
    // Trying again at once would only fail again, however short the cool-down is.
    spared_until_[move.controller_uid] =
        context_.now + std::max(context_.options.cooldown, context_.options.move_timeout);
    drop_plan("a move was abandoned");
  } else {
    last_progress_ = context_.now;
    const Object* replacement = context_.store.find(move.replacement);
    for (Step& later : steps_) {
      if (later.pod == ended.pod && replacement != nullptr)
        std::tie(later.pod, later.uid) = std::tie(replacement->key, replacement->meta.uid);
    }
  }
}

bool Rebalancer::has_steps(const std::string& node, std::string Step::* end) const {
  return std::ranges::count(steps_, node, end) + std::ranges::count(under_way_, node, end) > 0;
}

void Rebalancer::watch_cordons() {
  for (auto& [name, seen] : cordons_) {
    const Object* node = context_.store.find(key_of("Node", name));
    const bool held = node != nullptr && std::get<Node>(node->value).cordoned &&
                      cordoned_since(*node, context_.options.scheduler_name);
    if (seen && !held) drop_plan(name + " is no longer cordoned");
    seen |= held;
  }
  std::erase_if(cordons_, [&](const auto& entry) { return !has_steps(entry.first, &Step::from); });
}

std::vector<const Step*> Rebalancer::current_wave() const {
  std::int32_t wave = INT32_MAX;
  for (const std::vector<Step>* list : {&steps_, &under_way_}) {
    for (const Step& step : *list) wave = std::min(wave, step.wave);
  }
  std::vector<const Step*> steps;
  for (const Step& step : steps_) {
    if (step.wave == wave) steps.push_back(&step);
  }
  return steps;
}

void Rebalancer::begin_resizes(View& view) {
  std::set<const Step*> begun;
  for (const Step* step : current_wave()) {
    if (step->is_move() || under_way_.size() >= kMostResizesAtOnce) continue;
    const PodId pod = view.pod(step->pod);
    // A pod that is gone, or that may no longer be resized, is left out; whatever needed its room then waits
    // in vain.
    if (pod != kNoPod && view.objects[pod]->meta.uid == step->uid &&
        view.snapshot.pods[pod].unresizable_because == nullptr) {
      if (!has_room_to_resize(view, pod, step->requests) ||
          (view.snapshot.pods[pod].oom_killed &&
           lowers_memory(*view.snapshot.pods[pod].spec, step->requests)))
        continue;
      resizer_.begin(*view.objects[pod], step->requests);
      count_resize(view.snapshot.pods[pod], step->requests);
      under_way_.push_back(*step);
    }
    begun.insert(step);
  }
  take_out(begun);
}

bool Rebalancer::prepare_source(const View& view, const Step& step, bool is_guest) {
  const Object& node = *context_.store.find(key_of("Node", step.from));
  const bool cordoned = std::get<Node>(node.value).cordoned;
  // A node that pods are still to be parked on stays open.
  if (!to_free_.contains(step.from) || has_steps(step.from, &Step::to)) return cordoned || !is_guest;
  if (!cordoned) {
    const auto since = std::chrono::floor<Seconds>(context_.now);
    if (cordons_.try_emplace(step.from, false).second) {
      context_.log("cordoning " + step.from + " to empty it");
      context_.send(EditNode{step.from,
                             node.meta.version,
                             true,
                             {{kCordonedNote, cordon_note(context_.options.scheduler_name, since)}}},
                    [this, name = step.from](const Reply& reply) {
                      if (reply.result == Result::done) return;
                      cordons_.erase(name);
                      checked_revision_ = 0;
                      if (reply.result != Result::conflict)
                        drop_plan(fmt::format("{} could not be cordoned: {}", name, reply.message));
                    });
    }
    return false;
  }

  // Only now is it certain that nothing more arrives.
  const NodeId id = view.node(step.from);
  for (const PodId other : view.snapshot.pods.ids()) {
    const Pod& pod = view.snapshot.pods[other];
    if (pod.node != id || pod.belongs_to_node() || pod.terminating || view.objects[other] == nullptr)
      continue;
    const std::string& key = view.objects[other]->key;
    const auto moves_it = [&](const Step& planned) { return planned.is_move() && planned.pod == key; };
    if (pod.consent == EvictionConsent::refused ||
        (!mover_.is_moving(key) && std::ranges::none_of(steps_, moves_it))) {
      problem_ = fmt::format("{} cannot leave {}", pod.key(), step.from);
      return false;
    }
  }
  return true;
}

std::vector<Action> Rebalancer::next_moves(const View& view, const std::set<PodId>& guests) {
  std::vector<Action> moves;
  std::set<WorkloadId> workloads;
  std::set<std::string> sources;
  for (const Step* step : current_wave()) {
    if (!step->is_move()) continue;
    const PodId id = view.pod(step->pod);
    const NodeId to = view.node(step->to);
    if (id == kNoPod || to == kNoNode || view.objects[id]->meta.uid != step->uid ||
        view.snapshot.pods[id].node == kNoNode || view.snapshot.pods[id].node_name != step->from) {
      problem_ = fmt::format("{} or {} has changed since it was made", name_in(step->pod), step->to);
      continue;
    }
    const Pod& pod = view.snapshot.pods[id];
    if (pod.pinned_because != nullptr || mover_.is_moving_one_of(view.objects[id]->meta.controller_uid) ||
        workloads.contains(pod.workload))
      continue;
    // Nodes are cordoned only as their turn comes.
    if (!sources.contains(step->from) && sources.size() >= context_.options.most_moves_at_once) continue;
    sources.insert(step->from);
    if (!prepare_source(view, *step, guests.contains(id))) continue;
    workloads.insert(pod.workload);
    moves.push_back({.pod = id, .to = to});
  }
  return moves;
}

void Rebalancer::take_out(const std::set<const Step*>& steps) {
  std::vector<Step> rest;
  for (Step& step : steps_) {
    if (!steps.contains(&step)) rest.push_back(std::move(step));
  }
  steps_ = std::move(rest);
}

std::optional<Neighbourhood> Rebalancer::neighbourhood_of_wave() const {
  std::set<std::string> keys;
  std::set<std::string> nodes;
  for (const Step* step : current_wave()) {
    keys.insert(step->pod);
    nodes.insert(step->to);
  }
  const std::vector<const Pod*> pods = pods_by_key(context_.store, keys);
  for (const Pod* pod : pods) nodes.insert(pod->node_name);
  nodes.erase("");
  return neighbourhood_of(context_, pods, std::move(nodes));
}

void Rebalancer::begin_steps() {
  // A view may copy the whole cluster, and most changes to it come while every slot is taken.
  const auto has_slot = [&](const Step* step) {
    return step->is_move() ? mover_.in_flight() < context_.options.most_moves_at_once
                           : under_way_.size() < kMostResizesAtOnce;
  };
  if (std::ranges::none_of(current_wave(), has_slot)) return;
  View view = make_view(context_, neighbourhood_of_wave());
  const std::set<PodId> guests = restrict_to_scope(context_, view, Cooldowns::ignore);
  const std::size_t steps_before = steps_.size();
  begin_resizes(view);
  if (steps_.size() < steps_before) {
    last_progress_ = context_.now;
    checked_revision_ = 0;
  }
  if (mover_.in_flight() >= context_.options.most_moves_at_once) return;
  const std::vector<Action> wanted = next_moves(view, guests);
  if (!problem_.empty()) return drop_plan(std::exchange(problem_, ""));
  if (wanted.empty()) return;

  for (const Action& action : startable_moves(view.snapshot, view.demand, context_.options.plan, wanted)) {
    if (mover_.in_flight() >= context_.options.most_moves_at_once) break;
    const Object& pod = *view.objects[action.pod];
    const auto step =
        std::ranges::find_if(steps_, [&](const Step& each) { return each.is_move() && each.pod == pod.key; });
    mover_.begin(pod, guests.contains(action.pod) ? "" : step->to, action.starts_first, step->reason);
    under_way_.push_back(std::move(*step));
    steps_.erase(step);
  }
}

void Rebalancer::step(const std::vector<EndedMove>& ended) {
  for (const EndedMove& move : ended) account_for(move);
  if (std::erase_if(under_way_, [&](const Step& step) {
        return !step.is_move() && !resizer_.is_busy_with(step.pod);
      }) > 0)
    checked_revision_ = 0;
  const Instant stalls_at = last_progress_ + context_.options.move_timeout;
  if (!context_.may_disturb())
    drop_plan(context_.paused() ? "plimsoll is paused" : "usage is no longer fresh");
  if (context_.now >= stalls_at && mover_.in_flight() == 0)
    drop_plan("its next steps did not become possible in time");
  if (context_.last_stranding > adopted_at_) drop_plan("a pod found no node");
  watch_cordons();
  if (steps_.empty()) return;

  if (context_.now < stalls_at) context_.wake_at(stalls_at);
  if (!context_.every_kind_is_current) return;
  if (checked_revision_ != context_.store.revision() && context_.now >= next_check_) {
    checked_revision_ = context_.store.revision();
    next_check_ = context_.now + kBetweenChecks;
    try {
      begin_steps();
    } catch (const std::exception& error) {
      ++context_.stats.internal_errors;
      drop_plan(std::string("internal error: ") + error.what());
    }
    watch_cordons();
  }
  if (checked_revision_ != context_.store.revision()) context_.wake_at(next_check_);
}

}  // namespace plimsoll
