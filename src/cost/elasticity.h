// Elasticity scores headroom from 1, when a resource is unused, to 0, when it is full. It falls faster as the
// resource fills. The measure is that of Lu et al., "Online Elastic Resource Provisioning With QoS Guarantee
// in Container-Based Cloud Computing" (2024), equation 4.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace plimsoll {

inline constexpr double kElasticityScale = 1 - 1 / std::numbers::e;

// R(U). A utilisation is a share, and one past 1 counts as full.
[[nodiscard]] inline double elasticity_at(double utilisation) {
  return utilisation >= 1 ? 0 : 1 + std::log1p(-kElasticityScale * std::max(utilisation, 0.0));
}

// The inverse: the highest utilisation that keeps this much elasticity.
[[nodiscard]] inline double utilisation_at(double elasticity) {
  return elasticity <= 0 ? 1 : -std::expm1(std::min(elasticity, 1.0) - 1) / kElasticityScale;
}

}  // namespace plimsoll
