#include "sim/engine/contention.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace plimsoll {
namespace {

// The kubelet gives a pod that requests nothing 2 shares of 1,024.
double weight_of(const CpuClaim& claim) { return std::max(claim.weight, 2.0 / 1024); }

}  // namespace

void share_cpu(std::span<CpuClaim> claims, double cores) {
  double wanted = 0;
  double weights = 0;
  for (CpuClaim& claim : claims) {
    claim.granted = claim.wanted;
    wanted += claim.wanted;
    weights += weight_of(claim);
  }
  if (wanted <= cores) return;

  std::vector<CpuClaim*> order;
  for (CpuClaim& claim : claims) order.push_back(&claim);
  std::ranges::sort(order, {},
                    [](CpuClaim* claim) { return std::pair(claim->wanted / weight_of(*claim), claim); });
  for (CpuClaim* claim : order) {
    claim->granted = std::min(claim->wanted, cores * weight_of(*claim) / weights);
    cores -= claim->granted;
    weights -= weight_of(*claim);
  }
}

double queueing_factor(double busy_cores, double cores) {
  constexpr double kMostLoad = 0.99;
  if (cores <= 0) return 1;
  const double load = std::min(busy_cores / cores, kMostLoad);
  const double servers = std::max(cores, 1.0);
  return 1 + std::pow(load, std::sqrt(2 * (servers + 1)) - 1) / (servers * (1 - load));
}

double shielded_queueing(const CpuClaim& claim, double cores_per_weight, double on_node) {
  const double guaranteed = weight_of(claim) * cores_per_weight;
  if (claim.granted >= guaranteed) return on_node;
  return std::min(on_node, queueing_factor(claim.granted, guaranteed));
}

double cores_per_weight(std::span<const CpuClaim> claims, double cores) {
  double weights = 0;
  for (const CpuClaim& claim : claims) weights += weight_of(claim);
  return weights > 0 ? cores / weights : 0;
}

}  // namespace plimsoll
