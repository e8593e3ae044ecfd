// The default policy bets that the set of nodes matters most, so it chooses that first, and only then
// spends moves on evening out risk. Two searches of different taste run side by side, always the same
// two, so the number of threads never changes the answer.
#include <tbb/parallel_for.h>

#include <array>

#include "policies/policy.h"
#include "search/elasticity_floor.h"
#include "search/emptying.h"
#include "search/pending.h"
#include "search/polish.h"
#include "search/steering.h"
#include "search/timetable.h"
#include "search/traffic/localise.h"

namespace plimsoll {
namespace {

class Budgets {
 public:
  Budgets(const Problem& problem, const SearchLimits& limits)
      : limits_(limits),
        pods_(static_cast<Work>(problem.cluster.pods().size())),
        with_usage_(!problem.demand.empty()),
        with_traffic_(problem.traffic != nullptr),
        steers_(problem.cluster.options().goal == Goal::energy) {}

  [[nodiscard]] bool recurs() const { return limits_.recurs; }
  // In a live cluster, new pods take freed room before a later wave can.
  [[nodiscard]] Chains chains() const { return limits_.recurs ? Chains::avoided : Chains::allowed; }
  [[nodiscard]] WorkBudget to_settle() const { return until(0.5, 20'000'000 + 1'000 * pods_); }
  [[nodiscard]] WorkBudget to_drain() const { return until(0.9, 2'000'000'000); }
  [[nodiscard]] WorkBudget to_pack() const {
    const Work work = std::min<Work>(80'000 * pods_, 150'000'000) +
                      (with_usage_ ? std::min<Work>(100'000 * pods_, 2'000'000'000) : 2'000 * pods_);
    return until(with_usage_ || with_traffic_ || steers_ ? 0.7 : 0.97, work);
  }
  [[nodiscard]] WorkBudget to_steer(Steered steered) const {
    const Work most = steered == Steered::all ? 100'000'000 : 10'000'000;
    return until(1, std::min<Work>(1'000'000 * pods_, most + most / 15'000 * pods_));
  }
  [[nodiscard]] WorkBudget to_polish() const {
    if (limits_.scope != Scope::full) return WorkBudget(0);
    return until(1, std::min<Work>((with_usage_ ? 200'000 : 2'000) * pods_, 2'000'000'000));
  }
  [[nodiscard]] Pace to_localise(const Placement& placement, Steered steered) const {
    constexpr Work kMostWhenRecurring = 100'000'000;
    const Work work = work_to_localise(placement, steered);
    if (limits_.time_spent) return {work * kMoreWhenTimed, limits_.time_spent};
    return {limits_.recurs ? std::min(work, kMostWhenRecurring) : work};
  }

 private:
  // A time limit allows far more work, but a search that has stalled that long still ends early.
  static constexpr Work kMoreWhenTimed = 200;

  [[nodiscard]] WorkBudget until(double share, Work work) const {
    constexpr Work kMostWhenRecurring = 30'000'000;
    if (!limits_.time_spent) return WorkBudget(limits_.recurs ? std::min(work, kMostWhenRecurring) : work);
    return WorkBudget(work * kMoreWhenTimed, [this, share] { return limits_.time_spent() >= share; });
  }

  const SearchLimits& limits_;
  Work pods_;
  bool with_usage_;
  bool with_traffic_;
  bool steers_;
};

void steer_load(Search& search, Steered steered, const Budgets& budgets) {
  WorkBudget steering = budgets.to_steer(steered);
  steer(search, steered, budgets.chains(), steering);
}

// It takes the stretch of its pace between two shares.
void lower_traffic(Search& search, const LocalityTaste& taste, const Budgets& budgets, double from,
                   double until) {
  if (!search.placement.traffic().active()) return;
  const Pace pace = budgets.to_localise(search.placement, taste.steered);
  localise(search, taste, pace.part(from, until));
}

// `upkeep_now` is that of the live pods alone. Room for reserves is never a reason to move one.
void consolidate(Search& search, const RankingTaste& taste, Cost upkeep_now, const Budgets& budgets) {
  Placement& placement = search.placement;
  const Target start = placement.target();
  const Cost outlay = placement.outlay();
  const Cost rent = placement.rent();
  const std::size_t moves = placement.moves();
  WorkBudget gathering = budgets.to_pack();
  gather(search, taste, gathering);
  if (placement.outlay() >= outlay) placement.adopt(start);
  WorkBudget tightening = budgets.to_pack();
  tighten(search, taste, tightening);
  send_home(search);
  const bool saves = placement.upkeep() < upkeep_now;
  if (!saves && placement.moves() > moves) placement.adopt(start);
  // In a live cluster other moves would delay the freeing of nodes, so they wait for the next plan.
  const Steered steered =
      budgets.recurs() && placement.rent() < rent ? Steered::those_under_way : Steered::all;
  lower_traffic(search, {.steered = steered, .chains = budgets.chains()}, budgets, 0.6, 0.9);
  if (placement.load_cost().active()) return steer_load(search, steered, budgets);
  WorkBudget polishing = budgets.to_polish();
  // A plan that recurs would even out the whole cluster again for each node that it frees.
  even_out(search, saves && !budgets.recurs() ? NewMoves::to_lower_risk : NewMoves::none, polishing);
}

// For --goal traffic. One search counts room node by node from the start; the other is quick and coarse.
Target keep_traffic_local(Search& first, Seed seed, const Budgets& budgets) {
  if (!first.placement.traffic().active()) return first.placement.target();
  const Target start = first.placement.target();
  const Cost outlay = first.placement.outlay();
  Search second(first.placement, seed);
  const std::array searches{&first, &second};
  // Plans that recur would otherwise go on reshuffling for the least of gains.
  const double thrift = budgets.recurs() ? 30 : 1;
  const std::array tastes{
      LocalityTaste{.coarse = true, .from_partition = !budgets.recurs(), .thrift = thrift},
      LocalityTaste{.chains = budgets.chains(), .thrift = thrift}};
  tbb::parallel_for(std::size_t{0}, searches.size(), [&](std::size_t which) {
    Search& search = *searches[which];
    lower_traffic(search, tastes[which], budgets, 0, 0.96);
    WorkBudget polishing = budgets.to_polish();
    even_out(search, NewMoves::none, polishing);
    keep_within_reach(search);
    if (search.placement.outlay() >= outlay) search.placement.adopt(start);
  });
  // Moves that wait on each other are worth less in a live cluster.
  const double discount = budgets.chains() == Chains::avoided ? 0.9 : 1;
  const auto gain = [&](const Search& search) {
    return static_cast<double>(outlay - search.placement.outlay());
  };
  return (discount * gain(first) > gain(second) ? first : second).placement.target();
}

Target search_layout(const Problem& problem, const SearchLimits& limits) {
  const Budgets budgets(problem, limits);
  Random seeds(limits.seed);
  Search first(Placement(problem), Seed{seeds.next()});
  WorkBudget settling = budgets.to_settle();
  place_pending(first);
  if (problem.draining()) {
    WorkBudget draining = budgets.to_drain();
    drain_nodes(first, draining);
    send_home(first);
    WorkBudget polishing = budgets.to_polish();
    even_out(first, NewMoves::none, polishing);
    steer_load(first, Steered::those_under_way, budgets);
    place_reserves(first);
    return first.placement.target();
  }
  relieve_nodes(first, settling, budgets.chains());
  if (limits.scope == Scope::urgent) {
    lower_traffic(first, {.steered = Steered::those_under_way, .chains = budgets.chains()}, budgets, 0, 1);
    steer_load(first, Steered::those_under_way, budgets);
    retime(first);
    place_reserves(first);
    return first.placement.target();
  }
  make_room(first, settling);
  first.placement.forget_unplaced();
  const Cost upkeep_now = first.placement.upkeep();
  place_reserves(first);
  if (problem.cluster.options().goal == Goal::traffic)
    return keep_traffic_local(first, Seed{seeds.next()}, budgets);
  if (problem.cluster.options().goal == Goal::balance) {
    steer_load(first, Steered::all, budgets);
    return first.placement.target();
  }

  // Under a move limit, the second taste empties the nodes with the fewest pods, whatever they cost.
  const Cost per_resident = problem.cluster.options().max_moves ? kAverageNodeCost : kMoveCost;
  const std::array tastes{RankingTaste{},
                          RankingTaste{.use_empty_nodes = false, .per_resident = per_resident}};
  Search second(first.placement, Seed{seeds.next()});
  const std::array searches{&first, &second};
  tbb::parallel_for(std::size_t{0}, searches.size(), [&](std::size_t which) {
    Search& search = *searches[which];
    const Cost upkeep = search.placement.upkeep();
    // One of the two brings peers together while there is still room to spare.
    if (which == 0 && !budgets.recurs())
      lower_traffic(search, {.chains = budgets.chains(), .coarse = true}, budgets, 0, 0.3);
    consolidate(search, tastes[which], upkeep_now + search.placement.upkeep() - upkeep, budgets);
  });
  const bool same_upkeep = first.placement.upkeep() == second.placement.upkeep();
  const auto standing = [&](const Placement& placement) {
    return same_upkeep ? placement.total() : placement.outlay();
  };
  return (standing(second.placement) < standing(first.placement) ? second : first).placement.target();
}

// The search moves pending pods about like any others, so Jobs get their say afterwards.
Target search_in_time(const Problem& problem, const SearchLimits& limits) {
  Target target = search_layout(problem, limits);
  const auto waits_by_time = [](const Pod& pod) { return pod.pending() && is_timed_job(pod); };
  if (limits.scope == Scope::urgent || std::ranges::none_of(problem.cluster.snapshot().pods, waits_by_time))
    return target;
  Search search(Placement(problem), limits.seed);
  search.placement.adopt(target);
  if (!retime(search)) return target;
  send_home(search);
  return search.placement.target();
}

}  // namespace

Target default_policy(const Problem& problem, const SearchLimits& limits) {
  const double share = usable_share(problem.cluster.options());
  if (share == 1) return search_in_time(problem, limits);
  const Sizes smaller = problem.sizes.on_smaller_nodes(share);
  Problem within_floor = problem.with(smaller);
  within_floor.whole = &problem;
  return search_in_time(within_floor, limits);
}

}  // namespace plimsoll
