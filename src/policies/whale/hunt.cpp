#include "policies/whale/hunt.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

#include "model/ids.h"

namespace plimsoll::whale {
namespace {

// With fewer, an iteration is over before another thread has woken.
constexpr std::size_t kContainersWorthThreads = 200;

class Population {
 public:
  Population(const Hunt& hunt, Repair repair)
      : hunt_(hunt), random_(hunt.seed), whales_(hunt.whales), moved_(hunt.whales), fitness_(hunt.whales) {
    const Sea& sea = hunt.sea;
    const std::size_t threads =
        sea.containers < kContainersWorthThreads ? 1 : index(tbb::this_task_arena::max_concurrency());
    repairs_.assign(std::min(threads, hunt.whales) - 1, repair);
    repairs_.push_back(std::move(repair));
    for (Whale& whale : moved_) {
      whale.vms = random_row(sea.vms);
      if (sea.pms > 0) whale.pms = random_row(sea.pms);
    }
    renew([](std::size_t) { return true; });
  }

  // Every whale but the leader moves, guided by where the others were before.
  void iterate(double a) {
    std::vector<std::pair<Move, std::size_t>> turns(whales_.size());
    for (auto& [move, stranger] : turns) {
      const Dice dice{random_.unit(), random_.unit(), random_.unit(), 2 * random_.unit() - 1};
      move = choose_move(a, dice, hunt_.style);
      stranger = random_.below(whales_.size());
    }
    renew([&](std::size_t at) {
      if (at == leader_) {
        moved_[at] = whales_[at];
        return false;
      }
      swim(hunt_.sea, turns[at].first, whales_[at], whales_[leader_], whales_[turns[at].second], moved_[at]);
      return true;
    });
  }

  [[nodiscard]] const Whale& most_compact() const {
    return whales_[fittest(fitness_, Taste::compact, leader_)];
  }

 private:
  std::vector<Entry> random_row(Entry count) {
    std::vector<Entry> row(hunt_.sea.containers);
    for (Entry& entry : row) entry = 1 + static_cast<Entry>(random_.below(index(count)));
    return row;
  }

  // `fill` writes a whale of `moved_`, and says whether it is new.
  void renew(const std::function<bool(std::size_t)>& fill) {
    const auto work = [&](std::size_t thread) {
      for (std::size_t at = thread; at < moved_.size(); at += repairs_.size()) {
        if (!fill(at)) continue;
        repairs_[thread](moved_[at].vms);
        make_consistent(hunt_.sea, moved_[at]);
        fitness_[at] = fitness_of(hunt_.sea, moved_[at]);
      }
    };
    if (repairs_.size() == 1) {
      work(0);
    } else {
      tbb::parallel_for(std::size_t{0}, repairs_.size(), work);
    }
    std::swap(whales_, moved_);
    leader_ = fittest(fitness_, hunt_.leader, leader_);
  }

  const Hunt& hunt_;
  Random random_;
  std::vector<Repair> repairs_;  // one for each thread
  std::vector<Whale> whales_;
  std::vector<Whale> moved_;
  std::vector<Fitness> fitness_;
  std::size_t leader_ = 0;
};

}  // namespace

Whale best_whale(const Hunt& hunt, Repair repair) {
  Population population(hunt, std::move(repair));
  // For a lone container all whales tie, so the first leads throughout and is the answer.
  const std::size_t iterations = hunt.sea.containers > 1 ? hunt.iterations : 0;
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    if (hunt.time_spent && hunt.time_spent() >= 1) break;
    population.iterate(boldness(iteration, iterations));
  }
  return population.most_compact();
}

}  // namespace plimsoll::whale
