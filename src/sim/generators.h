// Seeded usage, replica counts and arrivals for a script. Set its start, step, past and duration first.
#pragma once

#include "model/load_shape.h"
#include "sim/script.h"

namespace plimsoll {

// Numbers of its own for each part of a script, so that a change to one part leaves the others as they were.
[[nodiscard]] Random random_for(Seed seed, std::string_view part);

[[nodiscard]] inline double draw_between(double least, double most, Random& random) {
  return least + (most - least) * random.unit();
}

[[nodiscard]] std::size_t steps_covering(const Script& script, Seconds span);

// A sample, never below zero, for each past step and each step of the run.
[[nodiscard]] std::vector<float> generate_load(const LoadShape& shape, const Script& script, Random& random);

// The same for `steps` steps from `from`, which counts from the start of the run.
[[nodiscard]] std::vector<float> generate_load(const LoadShape& shape, const Script& script, Seconds from,
                                               std::size_t steps, Random& random);

// Takes the app's CPU usage as the load on each of its declared replicas, and spreads the total over as many
// as an autoscaler would run. Like Kubernetes' own, it acts a step late and ignores a miss of under a tenth.
void follow_load(App& app, const Scaling& scaling, const Script& script);

// The times of a Poisson process, in order.
[[nodiscard]] std::vector<Seconds> poisson_arrivals(double per_hour, Seconds from, Seconds until,
                                                    Random& random);

}  // namespace plimsoll
