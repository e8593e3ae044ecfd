// EEP's costs on plain values (Eq. 1 to 5), its knobs, and the names of its baselines. Elasticity (Eq. 4) is
// in cost/elasticity.h. The paper's fat-tree pod is a zone here, its edge switch a rack, and a tenant's
// virtual cluster a workload.
#pragma once

#include <absl/strings/numbers.h>

#include <array>

#include "policies/policy.h"

namespace plimsoll::eep {

inline constexpr std::string_view kName = "eep";
// RP, RM-Q, RM-E, ES-only and VPA-Ẽ.
inline constexpr std::array<std::string_view, 5> kBaselines{"random", "rm-q", "rm-e", "es-only", "vpa-e"};

inline constexpr Knob kEpsilon{"epsilon", 0.5, 0, 1};  // a host with more elasticity asks to be emptied
inline constexpr Knob kTau{"tau", 0.2, 0, 0.99};       // the floor on elasticity
inline constexpr Knob kOmega{"omega", 5, 1, 12,
                             true};  // slots that are forecast, and that a move has to pay in
inline constexpr Knob kKappa{"kappa", 2, 1, 12, true};       // groups of a host's forecasts
inline constexpr Knob kWarmUp{"warm-up", 24, 2, 1e6, true};  // slots of history before anything is forecast
inline constexpr Knob kEnergyWeight{"energy-weight", 1, 0, 1e6};
inline constexpr Knob kEta{"eta", 1, 0, 1e6};
inline constexpr Knob kMigrationWeight{"migration-weight", 1, 0, 1e6};
// These three are switches.
inline constexpr Knob kLinearPower{"linear-power", 0, 0, 1, true};
inline constexpr Knob kTenantsFirst{"tenants-first", 0, 0, 1,
                                    true};  // a far host of the tenant beats a near stranger
inline constexpr Knob kNamespaceTenants{"namespace-tenants", 0, 0, 1, true};

inline constexpr std::array kKnobs{kEpsilon,         kTau, kOmega,           kKappa,       kWarmUp,
                                   kEnergyWeight,    kEta, kMigrationWeight, kLinearPower, kTenantsFirst,
                                   kNamespaceTenants};

[[nodiscard]] inline bool is_on(const Knob& knob, const PlanOptions& options) {
  return knob.in(options) >= 0.5;
}

// Bandwidth is priced by the Gbit/s, and migration by the GiB.
inline constexpr double kBytesPerGigabit = 1e9 / 8;
inline constexpr double kBytesPerGibibyte = 1 << 30;

inline constexpr std::string_view kBandwidthLabel = "plimsoll.io/bandwidth-gbps";

// The bytes a second of a host's own link: from its label if that is a positive number, else the network's.
[[nodiscard]] inline double bandwidth_of(const Node& node, const NetworkOptions& network) {
  const std::string* label = find_label(node.labels, kBandwidthLabel);
  double gigabits = 0;
  const bool stated = label != nullptr && absl::SimpleAtod(*label, &gigabits) && gigabits > 0;
  return stated ? gigabits * kBytesPerGigabit : network.capacity.node;
}

// Shares of a host.
struct Utilisation {
  double cores = 0;   // Uo, allocated
  double cpu = 0;     // Uc, in use
  double memory = 0;  // Ur

  [[nodiscard]] double peak() const { return std::max({cores, cpu, memory}); }
};

enum class PowerLaw : std::uint8_t { product, linear };

// Eq. 1, for a host that is awake. An empty one draws `curve.asleep`.
[[nodiscard]] inline double watts(const PowerCurve& curve, const Utilisation& used,
                                  PowerLaw law = PowerLaw::product) {
  return curve.at(law == PowerLaw::linear ? used.cpu : std::min(used.cpu, 1.0) * used.cores);
}

// Eq. 2.
[[nodiscard]] inline double joules(double watts, Seconds span) { return watts * in_seconds(span); }

// The links between two hosts, by the smallest domain that holds both.
inline constexpr PerTier<double> kHopsWithin{.node = 0, .rack = 2, .zone = 4};
inline constexpr double kHopsBetweenZones = 6;

// The mean hops of bytes of which these shares stay inside their node, their rack and their zone.
[[nodiscard]] inline double mean_hops(const PerTier<double>& inside) {
  return kHopsWithin.rack * (inside.rack - inside.node) + kHopsWithin.zone * (inside.zone - inside.rack) +
         kHopsBetweenZones * (1 - inside.zone);
}

// Q's three terms for one slot, before they are weighted. The last two are Eq. 3.
struct Terms {
  double watts = 0;
  double gigabit_hops = 0;  // a second
  double gibibytes_moved = 0;

  Terms& operator+=(const Terms& other) {
    watts += other.watts;
    gigabit_hops += other.gigabit_hops;
    gibibytes_moved += other.gibibytes_moved;
    return *this;
  }
};

struct Weights {
  double energy = kEnergyWeight.usual;
  double eta = kEta.usual;
  double migration = kMigrationWeight.usual;

  [[nodiscard]] static Weights in(const PlanOptions& options) {
    return {kEnergyWeight.in(options), kEta.in(options), kMigrationWeight.in(options)};
  }
  // Eq. 5 with each host and each container counted once.
  [[nodiscard]] double q(const Terms& terms) const {
    return energy * terms.watts + eta * terms.gigabit_hops + migration * terms.gibibytes_moved;
  }
};

// Def. 6's Ω, with the maximum that it needs in place of the printed minimum.
[[nodiscard]] inline double scalability(double elasticity, double target) {
  return std::max(elasticity - target, 0.0);
}

}  // namespace plimsoll::eep
