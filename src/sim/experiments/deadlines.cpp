// Jobs with deadlines on a cluster that cannot grow: several loads, mixes of Jobs, and qualities of estimate.
// Everything is synthetic. docs/deadlines.md has the results.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

#include "sim/cast.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"

namespace plimsoll {
namespace deadlines_study {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kNodes = 6;
constexpr double kNodeCores = 8;
constexpr double kGibibytesForEachCore = 4;
constexpr Seconds kRush = 2h;  // for which Jobs arrive
constexpr double kMedianSeconds = 300;
constexpr double kShareWithDeadlines = 0.8;
constexpr std::size_t kCronJobs = 30;

enum class Estimates : std::uint8_t { exact, wrong, learnt, absent };

struct Mix {
  std::array<double, 8> cores;  // equally likely
  double spread = 0.8;          // of the logarithm of a Job's length
  bool unequal_nodes = false;
};
constexpr Mix kUsual{{1, 1, 1, 2, 2, 2, 4, 4}};
constexpr Mix kAlike{{2, 2, 2, 2, 2, 2, 2, 2}, 0.2};
constexpr Mix kWide{{0.5, 1, 1, 1, 1, 2, 4, 8}, 1.1};
constexpr Mix kUnequal{kUsual.cores, kUsual.spread, true};

struct Trial {
  const char* name;
  double load;  // the work that arrives, over what the nodes can do
  Mix mix = kUsual;
  Estimates estimates = Estimates::exact;
};
constexpr std::array kTrials{Trial{"load 0.8", 0.8},
                             Trial{"load 1.0", 1},
                             Trial{"load 1.2", 1.2},
                             Trial{"load 1.5", 1.5},
                             Trial{"alike Jobs", 1.1, kAlike},
                             Trial{"whole-node Jobs", 1.1, kWide},
                             Trial{"unequal nodes", 1.1, kUnequal},
                             Trial{"wrong estimates", 1.1, kUsual, Estimates::wrong},
                             Trial{"learnt estimates", 1.1, kUsual, Estimates::learnt},
                             Trial{"no estimates", 1.1, kUsual, Estimates::absent}};

struct Shape {
  double cores = 0;
  double seconds = 0;
};

Shape draw_shape(const Mix& mix, Random& random) {
  const double cores = mix.cores[random.below(mix.cores.size())];
  return {cores, kMedianSeconds * std::exp(mix.spread * std::clamp(random.normal(), -2.5, 2.5))};
}

Seconds whole(double seconds) { return Seconds(std::max(std::llround(seconds), 1LL)); }

App make_batch_job(std::size_t number, const Trial& trial, std::span<const Shape> cron_jobs, Random& random) {
  const bool recurs = trial.estimates == Estimates::learnt;
  const std::size_t cron_job = random.below(cron_jobs.size());
  Shape shape = recurs ? cron_jobs[cron_job] : draw_shape(trial.mix, random);
  if (recurs) shape.seconds *= std::exp(0.2 * random.normal());
  App job =
      make_job(fmt::format("job-{:04}", number),
               cores_and_gibibytes(shape.cores, shape.cores * draw_between(1, kGibibytesForEachCore, random)),
               whole(shape.seconds));
  const Seconds due_after = whole(shape.seconds * draw_between(1.5, 5, random)) + 1min;
  // From a third of the truth to three times it.
  const double error = std::pow(3, draw_between(-1, 1, random));
  std::optional<Seconds> stated;
  if (trial.estimates == Estimates::exact) stated = job.work;
  if (trial.estimates == Estimates::wrong) stated = whole(shape.seconds * error);
  set_deadline(job, random.chance(kShareWithDeadlines) ? std::optional(due_after) : std::nullopt, stated);
  if (recurs) put_under_cron_job(job, fmt::format("cron-{:02}", cron_job));
  return job;
}

Script make_script(Seed seed, const Trial& trial) {
  Script script{.duration = 24h, .ends_with_last_job = true, .autoscaler = {.enabled = false}, .seed = seed};
  for (std::size_t number = 0; number < kNodes; ++number) {
    Machine machine = make_machine(fmt::format("worker-{}", number),
                                   cores_and_gibibytes(kNodeCores, kNodeCores * kGibibytesForEachCore));
    if (trial.mix.unequal_nodes) machine.node.speed = 0.5 * static_cast<double>(1 + number % 3);
    script.machines.add(std::move(machine));
  }
  price_machines(script, {});

  Random random = random_for(seed, "jobs");
  std::vector<Shape> cron_jobs(kCronJobs);
  for (Shape& shape : cron_jobs) shape = draw_shape(trial.mix, random);
  // Times drawn uniformly are a Poisson process, given their number.
  std::vector<Seconds> arrivals;
  for (double left = trial.load * kNodes * kNodeCores * in_seconds(kRush); left > 0;) {
    const App& job = script.apps.emplace_back(make_batch_job(arrivals.size(), trial, cron_jobs, random));
    const double cores = in_samples(job.owners.back().template_spec->containers.front().requests).cpu;
    left -= cores * in_seconds(job.work + script.delays.start_up);
    arrivals.push_back(whole(draw_between(0, in_seconds(kRush), random)));
  }
  std::ranges::sort(arrivals);
  for (const AppId id : script.apps.ids()) script.apps[id].arrives = arrivals[index(id)];
  return script;
}

}  // namespace
}  // namespace deadlines_study

Study deadlines_experiment() {
  Study study{.seeds = 30,
              .columns = {"deadlinesMissedPercent", "meanJobSeconds", "maxWaitSeconds", "makespanSeconds"}};
  for (const auto& trial : deadlines_study::kTrials) {
    study.cases.push_back({.name = trial.name, .script = [trial](Seed seed) {
                             return deadlines_study::make_script(seed, trial);
                           }});
  }
  study.contenders = {playing("least-allocated"), playing("default")};
  return study;
}

}  // namespace plimsoll
