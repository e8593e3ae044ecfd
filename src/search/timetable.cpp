#include "search/timetable.h"

#include <absl/strings/numbers.h>

#include <numeric>

#include "model/ordering.h"
#include "search/job_time.h"

namespace plimsoll {
namespace {

// Estimates err, and a pod takes a while to start.
constexpr double kTimeMargin = 1.25;
// Later Jobs fill most of the room that a pod leaves beside it, so it is charged only this much of that.
constexpr double kChargeForIdleRoom = 0.25;
// What a second of a Job's time is worth, in seconds of its share of an average node. Sharers of a GPU use it
// up wherever they run, so for them there is little rent to save.
constexpr double kWorthOfTime = 0.25;
constexpr double kWorthOfGpuTime = 4;
// A sharer delays the others, and those still to come, as they delay it. This weight has it take an idle GPU,
// as the ant colony paper's pools do, unless that is far slower.
constexpr double kWeightOfSharing = 10;
// Among nodes that are this close, the tightest fit wins.
constexpr double kAsGood = 1.02;

double gpus_of(const Node& node) {
  const std::string* text = find_label(node.labels, "nvidia.com/gpu.count");
  std::uint32_t count = 0;
  return text != nullptr && absl::SimpleAtoi(*text, &count) && count > 0 ? count : 1;
}

// The others' work that a GPU does, in equal turns, before this much of a pod's is done.
double work_alongside(const std::vector<double>& others, double work) {
  return std::accumulate(others.begin(), others.end(), 0.0,
                         [&](double sum, double left) { return sum + std::min(left, work); });
}

bool seeks_low_rent(const Placement& placement) {
  const Goal goal = placement.cluster().options().goal;
  return goal == Goal::cost || goal == Goal::nodes;
}

struct Punctuality {
  std::size_t late = 0;
  double seconds = 0;
  Cost rent = 0;
};

Punctuality punctuality_of(const Timetable& timetable, const Placement& placement,
                           std::span<const PodId> pods) {
  const Snapshot& snapshot = placement.cluster().snapshot();
  Punctuality all{.rent = placement.rent()};
  for (const PodId pod : pods) {
    const double end = timetable.end_of(pod);
    all.late += end > time_left(snapshot.pods[pod], snapshot.now) ? 1 : 0;
    all.seconds += end;
  }
  return all;
}

}  // namespace

bool is_timed_job(const Pod& pod) { return is_timed(pod) && runs_to_an_end(pod) && !pod.belongs_to_node(); }

Timetable::Timetable(Search& search)
    : search_(search),
      placement_(search.placement),
      snapshot_(placement_.cluster().snapshot()),
      tracks_(snapshot_.nodes.size()),
      offers_(snapshot_.nodes.size()) {
  std::vector<PodId> jobs;
  IdVector<NodeId, double> sharers(snapshot_.nodes.size());
  for (const PodId pod : snapshot_.pods.ids()) {
    if (placement_.node_of(pod) == kNoNode || !is_timed_job(snapshot_.pods[pod])) continue;
    jobs.push_back(pod);
    if (!snapshot_.pods[pod].pending() && shares_a_gpu(snapshot_.pods[pod]))
      ++sharers[placement_.node_of(pod)];
  }
  for (const NodeId node : tracks_.ids()) tracks_[node].gpus = gpus_of(snapshot_.nodes[node]);
  for (const PodId pod : jobs) {
    const NodeId node = placement_.node_of(pod);
    const double crowding = shares_a_gpu(snapshot_.pods[pod]) ? sharers[node] / tracks_[node].gpus : 1;
    enter(pod, snapshot_.nodes[node].speed / std::max(crowding, 1.0));
  }
}

void Timetable::enter(PodId pod, double pace) {
  Track& track = tracks_[placement_.node_of(pod)];
  const double left = work_left(snapshot_.pods[pod], snapshot_.now, pace);
  ++track.jobs;
  track.longest_left = std::max(track.longest_left, left);
  if (shares_a_gpu(snapshot_.pods[pod])) track.sharers_left.push_back(left);
}

void Timetable::note(PodId pod) {
  if (is_timed_job(snapshot_.pods[pod])) enter(pod, 0);
}

double Timetable::end_of(PodId pod) const {
  const NodeId node = placement_.node_of(pod);
  const double work = work_of(snapshot_.pods[pod]);
  const Track& track = tracks_[node];
  const double shared = shares_a_gpu(snapshot_.pods[pod]) ? work_alongside(track.sharers_left, work) : 0;
  return std::max(work, shared / track.gpus) / snapshot_.nodes[node].speed;
}

// Whether it will be paid for whatever Jobs it runs.
bool Timetable::stays(NodeId node) const {
  return placement_.layout().tenants(node) > tracks_[node].jobs ||
         placement_.problem().prices.cost(node) == 0;
}

double Timetable::share_of(PodId pod, NodeId node) const {
  const Row size = placement_.layout().size_on(pod, node);
  const Row whole = placement_.problem().sizes.allocatable(node);
  double share = 0;
  for (std::size_t column = 0; column < size.size(); ++column) {
    if (whole[column] > 0)
      share = std::max(share, static_cast<double>(size[column]) / static_cast<double>(whole[column]));
  }
  return share;
}

Timetable::Offer Timetable::offer(const Need& need, NodeId node) const {
  const Track& track = tracks_[node];
  const double speed = snapshot_.nodes[node].speed;
  const double alongside = need.shares ? work_alongside(track.sharers_left, need.work) : 0;
  const double takes = std::max(need.work, (need.work + alongside) / track.gpus) / speed;
  const double time = takes + kWeightOfSharing * (takes - need.work / speed);
  const double share = need.shares ? 1 / track.gpus : share_of(need.pod, node);
  const double prolongs = std::max(need.work - track.longest_left, 0.0);
  const double held = (share * need.work + kChargeForIdleRoom * (1 - share) * prolongs) / speed;
  const double price = static_cast<double>(placement_.problem().prices.cost(node)) / kAverageNodeCost;
  return {.outlook = takes * kTimeMargin <= need.time_left ? Outlook::in_time
                     : takes <= need.time_left             ? Outlook::just_in_time
                                                           : Outlook::late,
          .burden = (stays(node) ? 0 : price * held) + need.worth * time};
}

NodeId Timetable::best_node(const Need& need) {
  const Layout& layout = placement_.layout();
  const NodeSet& allowed = placement_.cluster().allowed(need.pod);
  // A node that is paid for, and one that is not.
  std::array<NodeId, 2> best{kNoNode, kNoNode};
  for (const NodeId node : offers_.ids()) {
    offers_[node] = {};
    if (!allowed.contains(node) || !layout.has_room(need.pod, node) || !search_.takes_arrivals(node))
      continue;
    offers_[node] = offer(need, node);
    NodeId& rival = best[search_.is_paid_for(node) ? 0 : 1];
    if ((rival == kNoNode || offers_[node] < offers_[rival]) &&
        placement_.admits(need.pod, kNoNode, node, Strictness::spread_limits))
      rival = node;
  }
  const auto [paid, empty] = best;
  if (paid == kNoNode || empty == kNoNode) return paid == kNoNode ? empty : paid;
  if (offers_[paid].outlook != offers_[empty].outlook) return offers_[paid] < offers_[empty] ? paid : empty;
  // An empty node may take over from one that Jobs alone keep, but never from room that costs nothing.
  return !stays(paid) && !need.has_other_wishes && offers_[empty].burden * kAsGood < offers_[paid].burden
             ? empty
             : paid;
}

bool Timetable::settle(PodId pod) {
  const Cluster& cluster = placement_.cluster();
  const Pod& job = snapshot_.pods[pod];
  const bool shares = shares_a_gpu(job);
  const double size =
      std::max(placement_.need(pod, kNoNode, kCpuColumn), placement_.need(pod, kNoNode, kMemoryColumn));
  // Another goal, the pod's preferences and its peers choose among all the nodes that are as punctual.
  const bool has_other_wishes = !shares && (!seeks_low_rent(placement_) || placement_.traffic().active() ||
                                            placement_.preferences().concerns(cluster.pods().kind_of(pod)));
  const NodeId best = best_node({.pod = pod,
                                 .work = work_of(job),
                                 .time_left = time_left(job, snapshot_.now),
                                 .worth = shares ? kWorthOfGpuTime : kWorthOfTime * std::max(size, 1e-3),
                                 .shares = shares,
                                 .has_other_wishes = has_other_wishes});
  if (best == kNoNode) return false;

  const double most = has_other_wishes ? HUGE_VAL : offers_[best].burden * kAsGood;
  NodeSet good = cluster.nodes().none();
  for (const NodeId node : offers_.ids()) {
    if (offers_[node].outlook == offers_[best].outlook && offers_[node].burden <= most &&
        search_.is_paid_for(node) == search_.is_paid_for(best))
      good.insert(node);
  }
  WorkBudget unlimited(INT64_MAX);
  if (!search_.settle(pod, kNoNode, good, {}, Strictness::spread_limits, unlimited))
    placement_.put(pod, best);
  note(pod);
  return true;
}

bool retime(Search& search) {
  constexpr double kWorthMoreRent = 0.9;
  Placement& placement = search.placement;
  const Snapshot& snapshot = placement.cluster().snapshot();
  std::vector<PodId> pods;
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    if (!pod.pending() || placement.node_of(id) == kNoNode || placement.cluster().holds().is_held(id))
      continue;
    // It may owe its place to one of the Jobs.
    if (!pod.spec->affinity.empty()) return false;
    if (is_timed_job(pod) && pod.nominated_node_name.empty()) pods.push_back(id);
  }
  if (pods.empty()) return false;
  stable_sort_by(pods, std::greater(), [&](PodId pod) { return work_of(snapshot.pods[pod]); });

  const Punctuality before = punctuality_of(Timetable(search), placement, pods);
  placement.begin();
  for (const PodId pod : pods) placement.lift(pod);
  Timetable timetable(search);
  if (std::ranges::all_of(pods, [&](PodId pod) { return timetable.settle(pod); })) {
    const Punctuality after = punctuality_of(timetable, placement, pods);
    const bool no_worse = after.rent <= before.rent || after.seconds < kWorthMoreRent * before.seconds;
    if (after.late < before.late || (after.late == before.late && seeks_low_rent(placement) && no_worse))
      return true;
  }
  placement.rollback();
  return false;
}

}  // namespace plimsoll
