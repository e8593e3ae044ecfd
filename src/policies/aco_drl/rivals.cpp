// Approximations of the paper's baselines, which it names but hardly describes. They share the policy's
// estimate of finish times, go by requests, and move nothing unasked.
#include "cost/node_power.h"
#include "model/ordering.h"
#include "policies/aco_drl/aco_drl.h"
#include "policies/aco_drl/dispatch.h"
#include "policies/aco_drl/queues.h"

namespace plimsoll::aco {
namespace {

using SearchOfRound = decltype(Dispatcher::search);

// The queue is in order of `key`, and then of arrival.
template <class Key>
Target place_in_order(const Problem& problem, const SearchLimits& limits, Preference preference, Key key,
                      const SearchOfRound& search) {
  Hosts hosts(problem, {preference, preference});
  OneByOne frame(problem, hosts, limits.seed);
  std::vector<PodId> queue = by_arrival(problem.cluster, frame.queue());
  stable_sort_by(queue, std::less(), [&](PodId pod) { return key(problem.cluster.pods()[pod]); });
  dispatch(frame, hosts, std::move(queue), limits.seed, {.search = search});
  return frame.finish();
}

struct Completion {
  double finish = std::numeric_limits<double>::infinity();
  NodeId node = kNoNode;
};

Completion earliest_completion(const Round& round, const Trial& trial, std::size_t task) {
  Completion best;
  for (const NodeId node : round.field(task).nodes) {
    if (trial.finish(task, node) < best.finish && trial.fits(task, node))
      best = {trial.finish(task, node), node};
  }
  return best;
}

Tour each_at_its_earliest(const Round& round, Random& /*random*/) {
  Trial trial(round);
  for (std::size_t task = 0; task < round.size(); ++task) {
    if (const NodeId node = earliest_completion(round, trial, task).node; node != kNoNode)
      trial.put(task, node);
  }
  return trial.tour();
}

// Finish times only grow, so an old one is a bound, and only the leader's needs to be worked out again.
Tour earliest_of_all_first(const Round& round, Random& /*random*/) {
  Trial trial(round);
  std::vector<Completion> bounds;
  bounds.reserve(round.size());
  for (std::size_t task = 0; task < round.size(); ++task)
    bounds.push_back(earliest_completion(round, trial, task));
  for (;;) {
    const auto leader = std::ranges::min_element(bounds, {}, &Completion::finish);
    const auto task = static_cast<std::size_t>(leader - bounds.begin());
    if (leader->node == kNoNode) return trial.tour();
    if (trial.fits(task, leader->node) && trial.finish(task, leader->node) == leader->finish) {
      trial.put(task, leader->node);
      *leader = {};
    } else {
      *leader = earliest_completion(round, trial, task);
    }
  }
}

// A particle has one coordinate for each task, from 0 to 1 along the task's nodes. Those are in order of
// promise, so that near positions are alike. A task whose node is full takes the next one with room.
class Swarm {
 public:
  // It minimises watts when `power` is given, and else the makespan.
  Swarm(const Round& round, const NodePower* power)
      : round_(round), power_(power), trial_(round), choices_(round.size()) {
    std::vector<NodeId> order = round.nodes().members();
    stable_sort_by(order, std::less(), [&](NodeId node) {
      return power_ != nullptr ? watts_added(0, node) : trial_.finish(0, node);
    });
    for (std::size_t task = 0; task < round.size(); ++task) {
      std::ranges::copy_if(order, std::back_inserter(choices_[task]),
                           [&](NodeId node) { return round.field(task).set.contains(node); });
    }
  }

  Tour search(const SearchLimits& limits, Random& random) {
    const PlanOptions& options = round_.layout().cluster().options();
    const std::vector<double> zeros(round_.size());
    std::vector particles(static_cast<std::size_t>(kParticles.in(options)), Particle{zeros, zeros});
    // The first starts as a first fit, and the others spread further and further from it.
    for (std::size_t at = 0; at < particles.size(); ++at) {
      const double reach = static_cast<double>(at) / static_cast<double>(particles.size());
      for (double& coordinate : particles[at].position) coordinate = reach * random.unit();
    }
    for (auto left = static_cast<std::size_t>(kIterations.in(options)); left > 0; --left) {
      for (Particle& particle : particles) visit(particle);
      if (out_of_time(limits)) break;
      for (Particle& particle : particles) fly(particle, random);
    }
    return best_tour_;
  }

 private:
  using Fitness = std::tuple<std::size_t, double, double>;  // less is better
  struct Spot {
    std::vector<double> position;
    Fitness fitness{SIZE_MAX, 0, 0};
  };
  struct Particle {
    std::vector<double> position;
    std::vector<double> velocity;
    Spot best;
  };

  [[nodiscard]] double watts_added(std::size_t task, NodeId node) const {
    const PowerCurve& curve = power_->curve(node);
    const auto whole =
        static_cast<double>(std::max<std::int64_t>(round_.layout().sizes().allocatable(node)[kCpuColumn], 1));
    const double load = 1 - static_cast<double>(trial_.millicores_free(node)) / whole;
    return curve.at(load + static_cast<double>(round_.task(task).demand.cpu) / whole) -
           (trial_.pool(node) == Pool::busy ? curve.at(load) : curve.asleep);
  }

  [[nodiscard]] NodeId node_at(std::size_t task, double coordinate) const {
    const std::vector<NodeId>& nodes = choices_[task];
    auto at = static_cast<std::size_t>(coordinate * static_cast<double>(nodes.size()));
    for (std::size_t seen = 0; seen < nodes.size(); ++seen, ++at) {
      if (at == nodes.size()) at = 0;
      if (trial_.fits(task, nodes[at])) return nodes[at];
    }
    return kNoNode;
  }

  void visit(Particle& particle) {
    trial_.clear();
    double watts = 0;
    for (std::size_t task = 0; task < round_.size(); ++task) {
      const NodeId node = node_at(task, particle.position[task]);
      if (node == kNoNode) continue;
      if (power_ != nullptr) watts += watts_added(task, node);
      trial_.put(task, node);
    }
    const Outcome& outcome = trial_.outcome();
    const Fitness fitness = power_ != nullptr
                                ? Fitness(outcome.unplaced, watts, 0)
                                : Fitness(outcome.unplaced, outcome.makespan, outcome.total_finish);
    if (fitness < particle.best.fitness) particle.best = {particle.position, fitness};
    if (fitness < best_.fitness) {
      best_ = particle.best;
      best_tour_ = trial_.tour();
    }
  }

  // With Clerc's constriction constants.
  void fly(Particle& particle, Random& random) const {
    constexpr double kInertia = 0.729;
    constexpr double kPull = 1.494;
    constexpr double kFarthest = 1 - 1e-9;
    for (std::size_t task = 0; task < round_.size(); ++task) {
      double& coordinate = particle.position[task];
      const double own = random.unit() * (particle.best.position[task] - coordinate);
      const double shared = random.unit() * (best_.position[task] - coordinate);
      particle.velocity[task] = kInertia * particle.velocity[task] + kPull * (own + shared);
      coordinate = std::clamp(coordinate + particle.velocity[task], 0.0, kFarthest);
    }
  }

  const Round& round_;
  const NodePower* power_;
  Trial trial_;
  std::vector<std::vector<NodeId>> choices_;
  Spot best_;
  Tour best_tour_;
};

Target place_by_swarm(const Problem& problem, const SearchLimits& limits, const NodePower* power) {
  return place_in_order(
      problem, limits, power != nullptr ? Preference::busy_first : Preference::none,
      [](const Pod& pod) { return pod.created; },
      [&](const Round& round, Random& random) { return Swarm(round, power).search(limits, random); });
}

}  // namespace

Target by_deadline(const Problem& problem, const SearchLimits& limits) {
  return place_in_order(
      problem, limits, Preference::none, [](const Pod& pod) { return pod.deadline; }, each_at_its_earliest);
}

Target by_min_min(const Problem& problem, const SearchLimits& limits) {
  const auto length = [&](const Pod& pod) { return length_of(pod, problem.cluster.options()); };
  return place_in_order(problem, limits, Preference::none, length, earliest_of_all_first);
}

Target by_makespan_swarm(const Problem& problem, const SearchLimits& limits) {
  return place_by_swarm(problem, limits, nullptr);
}

Target by_power_swarm(const Problem& problem, const SearchLimits& limits) {
  const NodePower power(problem.cluster.snapshot().nodes, problem.cluster.options().power);
  return place_by_swarm(problem, limits, &power);
}

}  // namespace plimsoll::aco
