// How large a simulation may be. docs/simulating.md states these limits.
#pragma once

#include <string>

namespace plimsoll {

// Counts are doubles, so that no product overflows.
struct SimulationSize {
  double nodes = 0;        // with spares
  double pods = 0;         // with every workload at its largest, and every Job's
  double traced_pods = 0;  // besides; they cost nothing at the steps that they are not there for
  double steps = 0;        // of the run
  double past_steps = 0;
  double samples = 0;  // of usage: one for each workload and step
  double failures = 0;
  double flows = 0;
};

// Throws an InputError that blames `source`.
void require_within_limits(const SimulationSize& size, const std::string& source);

}  // namespace plimsoll
