#include "control/shifter.h"

#include <fmt/core.h>

#include "control/loans.h"
#include "control/scope.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

// A check may pass over the whole cluster.
constexpr Duration kBetweenShiftChecks = std::chrono::seconds(1);
constexpr Duration kLongestShiftStall = std::chrono::minutes(2);
constexpr std::size_t kMostShiftsAtOnce = 50;
// Any strain over 1 recalls a loan, and is remembered as a miss.
constexpr double kStrainOfRecall = 2;

IdVector<NodeId, Millicores> free_cpu_by_node(const View& view) {
  IdVector<NodeId, Millicores> rooms;
  for (const Node& node : view.snapshot.nodes) rooms.push_back(node.allocatable.cpu);
  for (const Pod& pod : view.snapshot.pods) {
    const NodeId node = pod.pending() ? view.node(pod.nominated_node_name) : pod.node;
    if (node != kNoNode) rooms[node] -= effective_request(*pod.spec, pod.resize_infeasible).cpu;
  }
  return rooms;
}

bool has_loans(const Context& context) {
  return std::ranges::any_of(context.store.of_kind("Pod"),
                             [&](const Object* pod) { return deals_in_loans(context, *pod); });
}

std::string reason_to_shift(const Follower& follower, Millicores to) {
  if (follower.recalls_loan()) return "it has lent CPU, and is not ready or has no target";
  if (follower.share.measured)
    return fmt::format("its latency is {:.0f}% of its target", 100 * follower.share.strain);
  return to > follower.share.cpu ? "it has no latency, and what it lent is free again"
                                 : "it has no latency, and a lender misses its target";
}

}  // namespace

void Shifter::take_up(const Survey& survey, bool rebalancer_is_idle) {
  if (!context_.options.follows_latency) return;
  note_plan(survey, rebalancer_is_idle);
  if (!shifts_.empty()) return;
  context_.stats.pods_missing_target = 0;
  if ((!survey.latencies.empty() || has_loans(context_)) &&
      context_.now <= survey.latency_period.until + kUsageLifetime && context_.may_disturb() &&
      context_.every_kind_is_current)
    decide(survey);
}

void Shifter::note_plan(const Survey& survey, bool rebalancer_is_idle) {
  // What the last plan did to its nodes must show in their latency too.
  for (const std::string& node : planned_nodes_) changed_at_[node] = context_.now;
  if (rebalancer_is_idle || survey.planned) planned_nodes_.clear();
  if (rebalancer_is_idle) return;
  for (const Step& step : survey.steps) {
    if (step.is_move()) planned_nodes_.insert(step.to);
    if (const Object* pod = context_.store.find(step.pod)) planned_nodes_.insert(pod_of(*pod).node_name);
  }
}

std::map<NodeId, std::vector<Shifter::Measured>> Shifter::measure(const View& view, const Survey& survey) {
  std::map<NodeId, std::vector<Measured>> by_node;
  std::map<std::string, ShareMemory> memories;
  std::set<std::string> complaints;
  for (const PodId id : view.snapshot.pods.ids()) {
    const Object* object = view.objects[id];
    if (object == nullptr) continue;
    const Pod& pod = view.snapshot.pods[id];
    const std::string& uid = object->meta.uid;
    const bool known = memories.insert(memories_.extract(uid)).inserted;
    const auto latency = survey.latencies.find(uid);
    const bool has_latency = latency != survey.latencies.end();
    if (!has_latency && !deals_in_loans(context_, *object)) continue;
    Follower follower = as_follower(context_, view, id);
    if (has_latency && !follower.left_alone.empty()) {
      complaints.insert(fmt::format("the CPU of {} does not follow its latency target: {}",
                                    view.snapshot.workloads[pod.workload].key(), follower.left_alone));
    }
    if (follower.container.empty() || resizer_.failure(object->key) != nullptr) continue;
    // An earlier leader may have resized it a moment ago.
    if (!known && object->meta.notes.contains(kOriginalRequestsNote))
      changed_at_[pod.node_name] = context_.now;
    follower.share.memory = &memories[uid];
    follower.share.measured = has_latency && follower.target > 0;
    if (follower.share.measured) follower.share.strain = latency->second / follower.target;
    context_.stats.pods_missing_target += follower.share.strain > 1 ? 1 : 0;
    if (follower.recalls_loan()) {
      follower.share.measured = true;
      follower.share.strain = kStrainOfRecall;
    }
    by_node[pod.node].push_back({object, std::move(follower)});
  }
  for (const std::string& complaint : complaints) {
    if (!complaints_.contains(complaint)) context_.warn(complaint);
  }
  complaints_ = std::move(complaints);
  memories_.swap(memories);
  return by_node;
}

void Shifter::decide(const Survey& survey) {
  View view = make_view(context_, std::optional<Neighbourhood>(), Loans::ignored);
  restrict_to_scope(context_, view, Cooldowns::ignore);
  const std::map<NodeId, std::vector<Measured>> by_node = measure(view, survey);
  std::erase_if(changed_at_, [&](const auto& entry) { return entry.second <= survey.latency_period.from; });
  const IdVector<NodeId, Millicores> rooms = free_cpu_by_node(view);
  for (const auto& [id, pods] : by_node) {
    const std::string& node = view.snapshot.nodes[id].name;
    if (!changed_at_.contains(node) && !planned_nodes_.contains(node)) decide_node(node, pods, rooms[id]);
  }
  gives_up_at_ = context_.now + kLongestShiftStall;
}

void Shifter::decide_node(const std::string& node, const std::vector<Measured>& pods, Millicores room) {
  std::vector<ShareHolder> holders;
  holders.reserve(pods.size());
  for (const Measured& each : pods) holders.push_back(each.follower.share);
  const std::vector<Millicores> next = next_cpu_shares(holders, room, context_.now);
  for (std::size_t position = 0; position < pods.size(); ++position) {
    const auto& [pod, follower] = pods[position];
    if (next[position] == follower.share.cpu) continue;
    changed_at_[node] = context_.now;
    Shift shift{.pod = pod->key,
                .uid = pod->meta.uid,
                .node = node,
                .container = follower.container,
                .from = follower.share.cpu,
                .to = next[position]};
    shift.reason =
        fmt::format("shift the CPU of {} from {} to {}: {}", pod_of(*pod).key(), to_quantity(shift.from),
                    to_quantity(shift.to), reason_to_shift(follower, shift.to));
    if (context_.options.dry_run) {
      context_.log("dry run: would " + shift.reason);
      continue;
    }
    if (shift.grows()) context_.intentions.resizing[shift.pod] = shift.requests();
    shifts_.push_back(std::move(shift));
  }
}

void Shifter::release(const Shift& shift) {
  if (shift.begun || !shift.grows() || resizer_.is_busy_with(shift.pod)) return;
  context_.intentions.resizing.erase(shift.pod);
}

void Shifter::drop_all() {
  for (const Shift& shift : shifts_) {
    release(shift);
    changed_at_[shift.node] = context_.now;
  }
  shifts_.clear();
  released_room_ = true;
}

void Shifter::retire_finished() {
  std::erase_if(shifts_, [&](const Shift& shift) {
    if (!shift.begun || resizer_.is_busy_with(shift.pod)) return false;
    const Object* pod = context_.store.find(shift.pod, shift.uid);
    if (pod != nullptr && awaits_kubelet(pod_of(*pod)) && !pod_of(*pod).resize_infeasible) return false;
    changed_at_[shift.node] = context_.now;
    gives_up_at_ = context_.now + kLongestShiftStall;
    return true;
  });
}

std::vector<Shifter::Shift*> Shifter::due_shifts() {
  std::set<std::string_view> being_cut;
  std::size_t under_way = 0;
  for (const Shift& shift : shifts_) {
    if (!shift.grows()) being_cut.insert(shift.node);
    under_way += shift.begun ? 1 : 0;
  }
  std::vector<Shift*> due;
  for (Shift& shift : shifts_) {
    if (under_way + due.size() >= kMostShiftsAtOnce) break;
    if (!shift.begun && (!shift.grows() || !being_cut.contains(shift.node))) due.push_back(&shift);
  }
  return due;
}

// Each is checked again against the cluster as it is now. One that fails counts as begun, and so retires.
void Shifter::begin(const std::vector<Shift*>& due) {
  std::set<std::string> keys;
  std::set<std::string> nodes;
  for (const Shift* shift : due) {
    release(*shift);
    keys.insert(shift->pod);
    nodes.insert(shift->node);
  }
  View view = make_view(context_, neighbourhood_of(context_, pods_by_key(context_.store, keys), nodes),
                        Loans::ignored);
  restrict_to_scope(context_, view, Cooldowns::ignore);
  for (Shift* shift : due) {
    shift->begun = true;
    const PodId id = view.pod(shift->pod);
    const bool is_there = id != kNoPod && view.objects[id]->meta.uid == shift->uid;
    const Follower follower = is_there ? as_follower(context_, view, id) : Follower{};
    if (follower.container != shift->container || follower.share.cpu != shift->from ||
        shift->to < follower.share.least || shift->to > follower.share.most ||
        !has_room_to_resize(view, id, shift->requests())) {
      released_room_ |= shift->grows();
      continue;
    }
    context_.log("about to " + shift->reason);
    resizer_.begin(*view.objects[id], shift->requests(), follower.baseline);
    count_resize(view.snapshot.pods[id], shift->requests());
  }
}

bool Shifter::step() {
  if (shifts_.empty()) return false;
  if (!context_.may_disturb()) {
    drop_all();
  } else if (context_.now >= next_check_) {
    next_check_ = context_.now + kBetweenShiftChecks;
    retire_finished();
    if (context_.now >= gives_up_at_) {
      context_.warn("the remaining shifts of CPU are dropped: earlier ones were not applied in time");
      drop_all();
    }
    if (const std::vector<Shift*> due = due_shifts(); !due.empty() && context_.every_kind_is_current)
      begin(due);
  }
  if (!shifts_.empty()) context_.wake_at(next_check_);
  return std::exchange(released_room_, false);
}

}  // namespace plimsoll
