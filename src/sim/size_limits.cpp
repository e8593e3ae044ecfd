#include "sim/size_limits.h"

#include <fmt/format.h>

#include <cmath>

#include "model/input_error.h"

namespace plimsoll {

void require_within_limits(const SimulationSize& size, const std::string& source) {
  const struct {
    const char* what;
    double count;
    std::uint64_t most;
    const char* remedy;
  } limits[] = {
      {"nodes", size.nodes, 100'000, "lower a count or spare"},
      {"pods", size.pods, 1'000'000, "lower copies, replicas, maxReplicas or perHour"},
      {"pods, with those of traces,", size.pods + size.traced_pods, 5'000'000,
       "shorten --duration, or use larger nodes, as --node-cores gives, so that fewer jobs are split"},
      {"steps", size.past_steps + size.steps, 100'000, "lengthen step, or shorten duration or history"},
      {"samples of usage", size.samples, 100'000'000, "use fewer workloads and Jobs, or fewer steps"},
      {"nodes and pods times steps", (size.nodes + size.pods) * size.steps, 2'000'000'000,
       "shorten the duration, or use a smaller cluster or a longer step"},
      {"flows times steps", size.flows * size.steps, 200'000'000,
       "shorten the duration, or use fewer flows or a longer step"},
      {"flows", size.flows, 1'000'000, "lower copies"},
      {"node failures", size.failures, 1'000'000, "lengthen failsEvery"},
  };
  for (const auto& [what, count, most, remedy] : limits) {
    if (count <= static_cast<double>(most)) continue;
    throw InputError(source, "",
                     fmt::format("{} {} are more than the limit of {}",
                                 fmt::group_digits(static_cast<std::uint64_t>(std::ceil(count))), what,
                                 fmt::group_digits(most)),
                     remedy);
  }
}

}  // namespace plimsoll
