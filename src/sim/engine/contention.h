// What pods get from a node's CPU when they compete for it.
#pragma once

#include <span>

namespace plimsoll {

struct CpuClaim {
  double wanted = 0;  // cores
  double weight = 0;  // its request
  double granted = 0;
};

// As the kernel does: in proportion to weight, and nobody gets more than they want.
void share_cpu(std::span<CpuClaim> claims, double cores);

// How many times its bare service time a request takes on a node this busy, by Sakasegawa's approximation of
// the M/M/c queue. The load is capped, since clients give up on a queue that grows without end.
[[nodiscard]] double queueing_factor(double busy_cores, double cores);

// The same for one pod on a node whose factor is `on_node`. Its weight guarantees it a part of the cores, and
// it waits no longer than it would with only those.
[[nodiscard]] double shielded_queueing(const CpuClaim& claim, double cores_per_weight, double on_node);
[[nodiscard]] double cores_per_weight(std::span<const CpuClaim> claims, double cores);

}  // namespace plimsoll
