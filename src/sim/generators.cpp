#include "sim/generators.h"

#include <algorithm>

namespace plimsoll {
namespace {

using FractionalHours = std::chrono::duration<double, std::ratio<3600>>;

constexpr double kHoursInADay = 24;
constexpr double kScalingTolerance = 0.1;

double kept_over_step(Seconds step, Seconds lifetime) {
  return lifetime > Seconds(0) ? std::exp(-FractionalHours(step) / lifetime) : 0;
}

}  // namespace

Random random_for(Seed seed, std::string_view part) {
  Random random(seed);
  for (const unsigned char letter : part) random = Random(Seed{random.next() ^ letter});
  return Random(Seed{random.next()});
}

std::size_t steps_covering(const Script& script, Seconds span) {
  return static_cast<std::size_t>((span + script.step - Seconds(1)) / script.step);
}

std::vector<float> generate_load(const LoadShape& shape, const Script& script, Random& random) {
  return generate_load(shape, script, -script.step * static_cast<std::int64_t>(script.past_steps),
                       script.past_steps + steps_covering(script, script.duration), random);
}

std::vector<float> generate_load(const LoadShape& shape, const Script& script, Seconds from,
                                 std::size_t steps, Random& random) {
  const double step_hours = FractionalHours(script.step).count();
  const double kept = kept_over_step(script.step, shape.noise_time);
  Wander wander{.drift_kept = kept,
                .drift_shock = shape.noise * std::sqrt(1 - kept * kept),
                .burst_chance = -std::expm1(-shape.bursts_per_day * step_hours / kHoursInADay),
                .burst_size = shape.burst_size,
                .burst_kept = kept_over_step(script.step, shape.burst_time),
                .drift = shape.noise * random.normal()};
  const double start_hour =
      FractionalHours(script.start - std::chrono::floor<std::chrono::days>(script.start)).count();
  std::vector<float> samples(steps);
  for (std::size_t step = 0; step < steps; ++step) {
    wander.step(random);
    const double hours = FractionalHours(from).count() + step_hours * static_cast<double>(step);
    const double cycle =
        shape.daily == 0 ? 0 : shape.daily * (2 * daily_hump(start_hour + hours, shape.peak_hour) - 1);
    const double share = 1 + shape.trend * hours / kHoursInADay + cycle + wander.drift + wander.burst;
    samples[step] = static_cast<float>(shape.level * std::max(share, 0.0));
  }
  return samples;
}

void follow_load(App& app, const Scaling& scaling, const Script& script) {
  const double declared = app.owners.back().replicas;
  const auto within_bounds = [&](double count) {
    return std::clamp<double>(count, scaling.least, scaling.most);
  };
  double running = within_bounds(declared);
  app.replicas.clear();
  for (float& cores : app.usage.cpu) {
    app.replicas.push_back(static_cast<std::uint32_t>(running));
    const double total = cores * declared;
    cores = static_cast<float>(total / running);
    if (std::abs(cores / scaling.cores_each - 1) > kScalingTolerance)
      running = within_bounds(std::ceil(total / scaling.cores_each));
  }
  if (script.past_steps >= app.replicas.size()) return;
  for (Owner& owner : app.owners) owner.replicas = static_cast<std::int32_t>(app.replicas[script.past_steps]);
}

std::vector<Seconds> poisson_arrivals(double per_hour, Seconds from, Seconds until, Random& random) {
  std::vector<Seconds> times;
  if (per_hour <= 0) return times;
  const auto gap = [&] { return FractionalHours(-std::log1p(-random.unit()) / per_hour); };
  for (FractionalHours time = from + gap(); time < until; time += gap())
    times.push_back(std::chrono::floor<Seconds>(time));
  return times;
}

}  // namespace plimsoll
