#include "search/waves.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/ordering.h"
#include "search/elasticity_floor.h"
#include "search/interchange.h"
#include "search/job_time.h"
#include "search/move_reasons.h"
#include "search/pending.h"
#include "search/refusals.h"

namespace plimsoll {
namespace {

class Sequencer {
 public:
  Sequencer(const Problem& problem, Target target, WaveStyle style)
      : problem_(problem),
        cluster_(problem.cluster),
        roster_(cluster_.pods()),
        target_(std::move(target)),
        state_(problem, Resizes::to_come),
        reasons_(state_, target_, style),
        strictness_(problem.draining() ? Strictness::promises : Strictness::spread_limits),
        kept_(cluster_.nodes().none()),
        last_wave_(roster_.size()),
        parked_(roster_.size()),
        parking_tries_(roster_.size()) {
    for (const PodId pod : roster_.ids()) {
      if (target_[pod] != kNoNode && !roster_.belongs_to_node(pod)) kept_.insert(target_[pod]);
      if (index(pod) >= cluster_.snapshot().pods.size()) continue;
      if (!problem.sizes.resize_of(roster_.kind_of(pod)).empty()) resizes_.push_back(pod);
      if (roster_.home(pod) != kNoNode && roster_.home(pod) != target_[pod]) moves_.push_back(pod);
    }
    places_ = waiting_pods(state_);
    if (style.most_moves != nullptr) most_in_wave_ = style.most_moves(cluster_.options(), moves_.size());

    // Pods that trade places between kept nodes go first, while those still have room to spare.
    moves_ = largest_first(state_, std::move(moves_));
    stable_sort_by(moves_, std::greater(), [&](PodId pod) { return kept_.contains(roster_.home(pod)); });
  }

  Schedule run() && {
    while (take_wave() || redirect_stuck_pods()) {
    }
    schedule_.complete &=
        moves_.empty() && std::ranges::all_of(places_, [&](PodId pod) { return target_[pod] == kNoNode; });
    place_the_rest();
    for (const PodId pod : resizes_) schedule_.unfinished_resizes.push_back(roster_[pod].workload);
    schedule_.reached = state_.target();
    for (const PodId pod : roster_.ids()) {
      if (roster_.is_reserve(pod)) schedule_.reached[pod] = target_[pod];
    }
    schedule_.unplaced = unplaced_pods(state_);
    return std::move(schedule_);
  }

 private:
  [[nodiscard]] const std::string& name(NodeId node) const { return cluster_.snapshot().nodes[node].name; }
  [[nodiscard]] bool may_refuse() const { return cluster_.options().may_refuse; }
  [[nodiscard]] bool busy(PodId pod) const { return last_wave_[pod] == wave_; }

  void record(Action action) {
    action.wave = last_wave_[action.pod] = wave_;
    schedule_.actions.push_back(std::move(action));
  }

  [[nodiscard]] bool wave_has_action() const {
    return !schedule_.actions.empty() && schedule_.actions.back().wave == wave_;
  }

  // Ends the wave, and says whether it had any action.
  bool end_wave() {
    if (!wave_has_action()) return false;
    state_.end_wave();
    ++wave_;
    moves_in_wave_ = 0;
    return true;
  }

  bool take_wave() {
    spent_.assign(cluster_.snapshot().budgets.size(), 0);
    leaving_.assign(cluster_.snapshot().workloads.size(), 0);
    hopeful_ = cluster_.nodes().none();
    std::erase_if(resizes_, [&](PodId pod) { return try_resize(pod); });
    while (place_targeted_pods()) schedule_.complete = false;
    std::erase_if(moves_, [&](PodId pod) {
      if (busy(pod) || !may_be_evicted(pod)) hopeful_.insert(state_.node_of(pod));
      return try_move(pod, target_[pod]);
    });
    break_deadlocks();
    return end_wave();
  }

  bool try_resize(PodId pod) {
    if (!state_.try_resize(pod)) return false;
    const auto requests = problem_.sizes.resize_of(roster_.kind_of(pod));
    record({.kind = ActionKind::resize, .pod = pod, .containers = {requests.begin(), requests.end()}});
    if (state_.node_of(pod) != kNoNode) hopeful_.insert(state_.node_of(pod));
    return true;
  }

  // No pod takes a node from one of higher priority that still waits and that the node would admit.
  // True when such a pod had no target and was given that node, so that the pods need another pass.
  bool place_targeted_pods() {
    bool retargeted = false;
    std::vector<PodId> waiting;
    for (const PodId pod : places_) {
      const NodeId node = target_[pod];
      const auto has_claim = [&](PodId other) {
        const bool refused = may_refuse() && target_[other] == kNoNode;
        return !refused && roster_[other].spec->priority > roster_[pod].spec->priority &&
               state_.node_of(other) == kNoNode && state_.passes_filters(other, node);
      };
      const auto outranking = node == kNoNode ? waiting.end() : std::ranges::find_if(waiting, has_claim);
      if (outranking != waiting.end() && target_[*outranking] == kNoNode) {
        target_[*outranking] = node;
        retargeted = true;
      }
      const bool placed = node != kNoNode && outranking == waiting.end() && try_place(pod, node);
      if (!placed && (waiting.empty() || roster_.kind_of(waiting.back()) != roster_.kind_of(pod)))
        waiting.push_back(pod);
    }
    std::erase_if(places_, [&](PodId pod) { return state_.node_of(pod) != kNoNode; });
    return retargeted;
  }

  [[nodiscard]] bool stays_under(PodId pod, NodeId node) const {
    return state_.lines().stays_under(state_.layout(), node, pod) && past_floor(state_, node, pod) == 0;
  }

  bool try_place(PodId pod, NodeId node) {
    if (busy(pod) || !state_.passes_filters(pod, node)) return false;
    // Rather than overload the node, wait for the pods that are to leave it.
    const auto leaves = [&](PodId other) { return target_[other] != node; };
    if (!last_call_ && problem_.heeds_lines && !stays_under(pod, node) &&
        std::ranges::any_of(state_.layout().movable_on(node), leaves)) {
      return false;
    }
    state_.put(pod, node);
    const Snapshot& snapshot = cluster_.snapshot();
    const std::string late = lateness_note(roster_[pod], snapshot.now, snapshot.nodes[node].speed);
    record(state_.layout().completed(
        {.kind = ActionKind::place, .pod = pod, .to = node, .reason = "it is pending" + late}));
    return true;
  }

  [[nodiscard]] bool may_be_evicted(PodId pod) const {
    if (moves_in_wave_ == most_in_wave_) return false;
    const Holds& holds = cluster_.holds();
    const BudgetId budget = holds.spends(pod);
    if (budget != kNoBudget &&
        spent_[budget] >= cluster_.snapshot().budgets[index(budget)].disruptions_allowed)
      return false;
    const WorkloadId workload = roster_[pod].workload;
    return !roster_[pod].ready || leaving_[workload] < std::max(holds.ready_pods(workload) - 1, 1);
  }

  // Whether the node admits a pod that is on another.
  bool admits(PodId pod, NodeId to) {
    const Exchange exchange{pod, state_.node_of(pod), to};
    if (!state_.layout().has_room(pod, to) || !stays_under(pod, to)) return false;
    return state_.admits_move(exchange, strictness_);
  }

  bool try_move(PodId pod, NodeId to) {
    if (busy(pod) || !may_be_evicted(pod) || moves_made_ == cluster_.options().max_moves || !admits(pod, to))
      return false;
    const NodeId from = state_.lift(pod);
    state_.put(pod, to);
    state_.finish_move(pod, from);
    if (const BudgetId budget = cluster_.holds().spends(pod); budget != kNoBudget) ++spent_[budget];
    if (roster_[pod].ready) ++leaving_[roster_[pod].workload];
    ++moves_made_;
    ++moves_in_wave_;
    hopeful_.insert(from);
    record({.kind = ActionKind::move,
            .pod = pod,
            .from = from,
            .to = to,
            .reason = why_move(pod, from, to),
            .starts_first = cluster_.holds().starts_first(pod)});
    return true;
  }

  [[nodiscard]] std::string why_move(PodId pod, NodeId from, NodeId to) const {
    if (to != target_[pod]) return fmt::format("waits here until {} has room", name(target_[pod]));
    if (parked_[pod]) return fmt::format("{} now has room", name(to));
    return reasons_.of(pod, from, to, !kept_.contains(from));
  }

  // A node is hopeful when room on it may come free by itself. Among the others, pods that wait for
  // each other's nodes form cycles, and parking one pod of a cycle sets it moving.
  void break_deadlocks() {
    IdVector<NodeId, std::vector<PodId>> arriving(cluster_.node_count());
    IdVector<NodeId, std::vector<PodId>> departing(cluster_.node_count());
    for (const PodId pod : moves_) {
      arriving[target_[pod]].push_back(pod);
      departing[state_.node_of(pod)].push_back(pod);
    }
    const auto spread_hope = [&](std::vector<NodeId> nodes) {
      while (!nodes.empty()) {
        const NodeId node = nodes.back();
        nodes.pop_back();
        for (const PodId pod : arriving[node]) {
          if (hopeful_.contains(state_.node_of(pod))) continue;
          hopeful_.insert(state_.node_of(pod));
          nodes.push_back(state_.node_of(pod));
        }
      }
    };
    spread_hope(hopeful_.members());

    IdVector<NodeId, NodeId> walked_from(cluster_.node_count(), kNoNode);
    for (const NodeId start : cluster_.node_ids()) {
      NodeId node = start;
      for (; walked_from[node] == kNoNode && !hopeful_.contains(node) && !departing[node].empty();
           node = target_[departing[node].front()]) {
        walked_from[node] = start;
      }
      if (walked_from[node] != start) continue;
      const NodeId entry = node;
      while (!park(departing[node], arriving) && target_[departing[node].front()] != entry)
        node = target_[departing[node].front()];
      if (hopeful_.contains(node)) spread_hope({node});
    }
  }

  bool park(const std::vector<PodId>& pods, const IdVector<NodeId, std::vector<PodId>>& arriving) {
    for (const PodId pod : pods) {
      if (parked_[pod] || busy(pod) || !may_be_evicted(pod) || moves_made_ == cluster_.options().max_moves)
        continue;
      // Each try looks at every node, so after a few it waits until nothing else is happening.
      constexpr std::uint8_t kEagerTries = 3;
      if (parking_tries_[pod] == kEagerTries && wave_has_action()) continue;
      if (parking_tries_[pod] < kEagerTries) ++parking_tries_[pod];
      for (const NodeId node : cluster_.allowed(pod).members()) {
        // No pod may leave a node that asks to stay.
        if (node == state_.node_of(pod) || node == target_[pod] ||
            cluster_.snapshot().nodes[node].asks_to_stay)
          continue;
        if (!arriving[node].empty() || !try_move(pod, node)) continue;
        parked_[pod] = true;
        return true;
      }
    }
    return false;
  }

  // Sends pods that cannot reach their target, but must leave their node, to any kept node that admits them.
  bool redirect_stuck_pods() {
    if (moves_.empty() || moves_made_ == cluster_.options().max_moves) return false;
    NodeSet candidates = kept_;
    for (const PodId pod : roster_.ids()) {
      if (roster_.is_reserve(pod) && target_[pod] != kNoNode) candidates.erase(target_[pod]);
    }
    schedule_.complete = false;
    std::erase_if(moves_, [&](PodId pod) {
      if (kept_.contains(state_.node_of(pod))) return false;
      const NodeId planned = target_[pod];
      for (const NodeId node : (candidates & cluster_.allowed(pod)).members()) {
        target_[pod] = node;
        if (try_move(pod, node)) return true;
      }
      target_[pod] = planned;
      return false;
    });
    return end_wave();
  }

  // Whatever the target said, a pending pod that the hard rules admit somewhere is placed, unless its
  // policy may refuse it.
  void place_the_rest() {
    last_call_ = true;
    do {
      std::erase_if(resizes_, [&](PodId pod) { return try_resize(pod); });
      end_wave();
      std::set<KindId> refused;
      for (const PodId pod : waiting_pods(state_)) {
        if (refused.contains(roster_.kind_of(pod))) continue;
        const bool left_to_wait = may_refuse() && (target_[pod] == kNoNode || !problem_.heeds_lines);
        const NodeId node = left_to_wait ? kNoNode : last_resort(state_, pod);
        if (node == kNoNode || !try_place(pod, node)) refused.insert(roster_.kind_of(pod));
      }
    } while (end_wave());
  }

  const Problem& problem_;
  const Cluster& cluster_;
  const Roster& roster_;
  Target target_;
  Placement state_;
  MoveReasons reasons_;
  Strictness strictness_;
  NodeSet kept_;
  NodeSet hopeful_;
  std::vector<PodId> resizes_;
  std::vector<PodId> places_;
  std::vector<PodId> moves_;
  IdVector<PodId, std::int32_t> last_wave_;
  IdVector<PodId, bool> parked_;
  IdVector<PodId, std::uint8_t> parking_tries_;
  IdVector<BudgetId, std::int32_t> spent_;
  IdVector<WorkloadId, std::int32_t> leaving_;
  std::int32_t wave_ = 1;
  std::size_t moves_made_ = 0;
  std::size_t moves_in_wave_ = 0;
  std::size_t most_in_wave_ = SIZE_MAX;
  bool last_call_ = false;
  Schedule schedule_;
};

}  // namespace

Schedule order_into_waves(const Problem& problem, const Target& target, WaveStyle style) {
  return Sequencer(problem, match_replicas(problem, target), style).run();
}

}  // namespace plimsoll
