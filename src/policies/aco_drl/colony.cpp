#include "policies/aco_drl/colony.h"

#include "policies/aco_drl/aco_drl.h"
#include "policies/aco_drl/advice.h"
#include "policies/aco_drl/dispatch.h"

namespace plimsoll::aco {
namespace {

// A draw from the tree takes about as long as weighing this many nodes.
constexpr std::size_t kNodesForEachDraw = 12;
constexpr std::size_t kMostNodesScouted = 32;

std::size_t count_of(const Knob& knob, const PlanOptions& options) {
  return static_cast<std::size_t>(knob.in(options));
}

// Of the nodes that a scout looks at, the one with room that is in the best pool and finishes first.
NodeId scout_node(const Round& round, const Trial& trial, std::size_t task, Random& random) {
  const std::vector<NodeId>& nodes = round.field(task).nodes;
  std::pair best(kPools, 0.0);
  NodeId chosen = kNoNode;
  for (std::size_t look = 0; look < std::min(nodes.size(), kMostNodesScouted); ++look) {
    const NodeId node = nodes[nodes.size() <= kMostNodesScouted ? look : random.below(nodes.size())];
    if (node == trial.tour()[task] || !trial.fits(task, node)) continue;
    const std::pair merit(rank_of(trial.pool(node), round.task(task).preference), trial.finish(task, node));
    if (merit < best) std::tie(best, chosen) = std::pair(merit, node);
  }
  return chosen;
}

// The trial's tour with one task moved off the node that finishes last, or swapped with another.
Tour scout(const Round& round, const Trial& trial, Random& random) {
  Tour tour = trial.tour();
  std::size_t task = 0;
  for (std::size_t at = 0, seen = 0; at < tour.size(); ++at) {
    if (tour[at] == trial.last_to_finish() && random.below(++seen) == 0) task = at;
  }
  const NodeId node = random.chance(0.5) ? scout_node(round, trial, task, random) : kNoNode;
  if (node != kNoNode) {
    tour[task] = node;
  } else if (const std::size_t other = random.below(tour.size()); tour[other] != kNoNode) {
    std::swap(tour[task], tour[other]);
  }
  return tour;
}

// What cannot be bettered, where that is cheap to know: for a lone task.
std::optional<Outcome> ideal_of(const Round& round, Trial& trial) {
  if (round.size() != 1) return std::nullopt;
  Outcome ideal = trial.outcome();
  for (const NodeId node : round.field(0).nodes) {
    trial.put(0, node);
    ideal = std::min(ideal, trial.outcome());
    trial.clear();
  }
  return ideal;
}

}  // namespace

Colony::Colony(const PlanOptions& options, const PolicyModel* model, const SearchLimits& limits)
    : model_(model),
      limits_(limits),
      scouts_(std::min(count_of(kScouts, options), count_of(kAnts, options) - 1)),
      iterations_(count_of(kIterations, options)),
      alpha_(kAlpha.in(options)),
      beta_(kBeta.in(options)),
      rho_(kRho.in(options)),
      ants_(count_of(kAnts, options) - scouts_) {}

void Colony::lay_trails(const Round& round, const Trial& trial) {
  std::optional<Advice> advice;
  if (model_ != nullptr) advice.emplace(round.layout(), round.hosts());
  trails_.resize(round.size());
  std::vector<Trail::Start> starts;
  for (std::size_t task = 0; task < round.size(); ++task) {
    const std::vector<NodeId>& nodes = round.field(task).nodes;
    const std::vector<double> first =
        advice ? advice->pheromone(*model_, round.task(task), nodes) : std::vector(nodes.size(), 1.0);
    starts.resize(nodes.size());
    for (std::size_t at = 0; at < nodes.size(); ++at)
      starts[at] = {nodes[at], first[at], raised(1 / trial.first_finish(task, nodes[at]), beta_)};
    trails_[task].start(round.layout().cluster().node_count(), starts, alpha_);
  }
}

// A trail's weights are for the round's start, and finish times only grow. So keeping a draw with the chance
// of the weight that its node has left follows Eq. 9 exactly, as does the roulette wheel that ends the tries.
NodeId Colony::choose_in(Pool pool, const Round& round, const Trial& trial, std::size_t task,
                         Random& random) {
  const Trail& trail = trails_[task];
  const auto is_open = [&](NodeId node) { return trial.pool(node) == pool && trial.fits(task, node); };
  const auto share_left = [&](NodeId node) {
    return raised(trial.first_finish(task, node) / trial.finish(task, node), beta_);
  };
  std::span<const NodeId> nodes = round.field(task).nodes;
  if (trial.members(pool).size() < nodes.size()) nodes = trial.members(pool);
  for (std::size_t tries = nodes.size() / kNodesForEachDraw; tries > 0; --tries) {
    const NodeId node = trail.draw(random.unit());
    if (is_open(node) && random.chance(share_left(node))) return node;
  }
  wheel_.clear();
  double total = 0;
  for (const NodeId node : nodes) {
    if (is_open(node)) wheel_.emplace_back(total += trail.weight(node) * share_left(node), node);
  }
  if (wheel_.empty()) return kNoNode;
  const double stop = random.unit() * total;
  return std::partition_point(wheel_.begin(), wheel_.end() - 1,
                              [&](const auto& slot) { return slot.first <= stop; })
      ->second;
}

void Colony::build(const Round& round, Trial& trial, Random& random) {
  constexpr std::array kIdleFirst{Pool::idle, Pool::busy, Pool::asleep};
  constexpr std::array kBusyFirst{Pool::busy, Pool::idle, Pool::asleep};
  trial.clear();
  for (std::size_t task = 0; task < round.size(); ++task) {
    for (const Pool pool : round.task(task).preference == Preference::busy_first ? kBusyFirst : kIdleFirst) {
      if (!round.field(task).reaches[index(pool)]) continue;
      const NodeId node = choose_in(pool, round, trial, task, random);
      if (node == kNoNode) continue;
      trial.put(task, node);
      break;
    }
  }
}

void Colony::reinforce(const Tour& tour, double amount) {
  for (std::size_t task = 0; task < tour.size(); ++task) {
    if (tour[task] != kNoNode) trails_[task].deposit(tour[task], amount);
  }
}

Tour Colony::search(const Round& round, Random& random) {
  Trial trial(round);
  lay_trails(round, trial);
  const std::optional<Outcome> ideal = ideal_of(round, trial);
  Find best;
  const auto keep_if_best = [&] {
    if (trial.outcome() < best.outcome) best = {trial.tour(), trial.outcome()};
  };
  for (std::size_t iteration = 0; iteration < iterations_; ++iteration) {
    for (Find& ant : ants_) {
      build(round, trial, random);
      ant.tour = trial.tour();
      ant.outcome = trial.outcome();
      keep_if_best();
    }
    for (std::size_t sent = 0; sent < scouts_; ++sent) {
      trial.replay(best.tour);
      trial.replay(scout(round, trial, random));
      keep_if_best();
    }
    if (best.outcome == ideal || out_of_time(limits_)) break;
    for (Trail& trail : trails_) trail.evaporate(rho_);
    for (const Find& ant : ants_) reinforce(ant.tour, best.outcome.makespan / ant.outcome.makespan);
    // Every scout comes home with the best tour.
    reinforce(best.tour, static_cast<double>(scouts_));
  }
  return best.tour;
}

}  // namespace plimsoll::aco
