#include "search/traffic/localise.h"

#include <algorithm>

#include "search/polish.h"
#include "search/traffic/annealing.h"
#include "search/traffic/landing.h"
#include "search/traffic/partition.h"
#include "search/waves.h"

namespace plimsoll {
namespace {

// Past this, steps that look at every pod many times are left out.
constexpr std::size_t kPodsOfALargeCluster = 20'000;
// Of the work that is left.
constexpr double kShareOfAWiderTier = 0.6;

// Yielding only estimates moves and fit, so it needs many pods, spare room, and moves to spend.
bool silent_pods_may_yield(const Placement& placement) {
  constexpr std::size_t kFewestPods = 500;
  constexpr double kLeastSpare = 0.05;
  const Cluster& cluster = placement.cluster();
  const std::size_t pods = cluster.pods().size();
  if (pods < kFewestPods || cluster.options().max_moves.value_or(pods) < pods) return false;
  for (std::size_t dimension = 0; dimension < placement.dimensions(); ++dimension) {
    if (dimension > kPodsColumn && dimension < placement.problem().sizes.columns()) continue;
    double spare = 0;
    for (const NodeId node : cluster.node_ids())
      spare +=
          placement.layout().tenants(node) > 0 ? placement.rooms(dimension)[index(node)] - kLeastSpare : 0;
    if (spare < 0) return false;
  }
  return true;
}

void run_stage(Search& search, const Stage& stage, bool from_partition, const Pace& pace) {
  Placement& placement = search.placement;
  const Target start = placement.target();
  const Cost outlay = placement.outlay();
  Sketch sketch(search, stage);
  if (from_partition) start_from_partition(sketch, placement, stage.focus, search.random);
  anneal(sketch, stage, search.random, pace);
  const Target sketched = sketch.result();
  if (sketched == start) return;

  WorkBudget landing(1'000'000 + 20'000 * std::ssize(start));
  land(search, stage, sketched, landing);
  if (start.size() < kPodsOfALargeCluster) send_home(search);
  take_back_moves(placement, placement.cluster().options().max_moves.value_or(SIZE_MAX));
  if (!placement.within_move_limit() || placement.outlay() >= outlay) placement.adopt(start);
}

}  // namespace

Work work_to_localise(const Placement& placement, Steered steered) {
  const Roster& roster = placement.cluster().pods();
  Work pods = 0;
  for (const Talker& talker : placement.problem().traffic->talkers()) {
    pods += std::ranges::count_if(talker.pods, [&](PodId pod) {
      return steered == Steered::all || placement.node_of(pod) != roster.home(pod);
    });
  }
  // A pod that is alone has been put in its best place already.
  if (steered == Steered::those_under_way) return pods < 2 ? 0 : std::min<Work>(20'000 * pods, 500'000'000);
  return std::min<Work>(pods * std::clamp<Work>(2'000 * pods, 100'000, 2'000'000), 2'500'000'000);
}

void localise(Search& search, const LocalityTaste& taste, const Pace& pace) {
  const TrafficGraph* graph = search.placement.problem().traffic;
  if (graph == nullptr || pace.work == 0) return;
  const std::vector<Tier>& tiers = graph->tiers();
  const bool yield = taste.steered == Steered::all && taste.chains == Chains::allowed &&
                     silent_pods_may_yield(search.placement);
  double done = 0;
  for (const Tier tier : tiers) {
    const double until = tier == tiers.back() ? 1 : done + (1 - done) * kShareOfAWiderTier;
    const Pace part = pace.part(std::exchange(done, until), until);
    if (part.time_spent && part.time_spent() >= 1) continue;
    const Stage stage{.focus = tier,
                      .grain = taste.coarse ? tier : Tier::node,
                      .steered = taste.steered,
                      .chains = taste.chains,
                      .silent_pods_yield = yield,
                      .thrift = taste.thrift};
    run_stage(search, stage,
              taste.from_partition && tier == tiers.front() && worth_partitioning(*graph, tier), part);
  }
}

void keep_within_reach(Search& search) {
  constexpr int kMostTries = 3;
  Placement& placement = search.placement;
  const std::optional<std::size_t> limit = placement.cluster().options().max_moves;
  if (placement.moves() == 0 || (!limit && placement.cluster().pods().size() >= kPodsOfALargeCluster)) return;
  for (int tries = 1;; ++tries) {
    const Target target = placement.target();
    const Schedule schedule = order_into_waves(placement.problem(), target);
    if (schedule.complete) return;
    const auto made = count_of(schedule.actions, ActionKind::move);
    const std::size_t planned = placement.moves();
    if (made == limit && tries < kMostTries) {
      placement.adopt(schedule.reached);
      const std::size_t parkings = made - placement.moves();
      placement.adopt(target);
      take_back_moves(placement, std::min(planned - 1, made - parkings));
      if (placement.moves() < planned) continue;
    }
    placement.adopt(schedule.reached);
    return send_home(search);
  }
}

}  // namespace plimsoll
