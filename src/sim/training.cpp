#include "sim/training.h"

#include <oneapi/tbb/task_arena.h>

#include "sim/generators.h"
#include "sim/simulate.h"

namespace plimsoll {
namespace {

constexpr std::uint64_t kTrainingSeedBit = std::uint64_t{1} << 63;

}  // namespace

std::shared_ptr<aco::QModel> untrained_model(Seed seed) {
  return std::make_shared<aco::QModel>(Seed{random_for(seed, "weights").next()});
}

TrainedPolicy train_policy(const std::vector<Case>& cases, const ControlOptions& player,
                           const TrainingOptions& options) {
  const auto given = std::dynamic_pointer_cast<aco::QModel>(player.plan.policy_model);
  Random random = random_for(options.seed, "episodes");
  const auto trainee =
      std::make_shared<aco::QTrainee>(*(given ? given : untrained_model(options.seed)), Seed{random.next()});
  // On one thread, so that the decisions of plans that would run side by side come in one order.
  tbb::task_arena alone(1);
  for (std::size_t episode = 0; episode < options.episodes; ++episode) {
    if (options.progress) options.progress(episode);
    const Case& played = cases[episode % cases.size()];
    ControlOptions control = player;
    if (played.adjust) played.adjust(control);
    control.plan.seed = Seed{random.next() | kTrainingSeedBit};
    control.plan.policy_model = trainee;
    trainee->begin_episode(static_cast<double>(episode) /
                           static_cast<double>(std::max<std::size_t>(options.episodes - 1, 1)));
    alone.execute([&] { std::ignore = simulate(played.script(control.plan.seed), control); });
  }
  return {std::make_shared<aco::QModel>(trainee->save()), trainee->decisions()};
}

}  // namespace plimsoll
