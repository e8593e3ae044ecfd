// Who talks to whom, how callers choose a replica, and what the network between them looks like.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/ids.h"
#include "model/labels.h"

namespace plimsoll {

enum class Routing : std::uint8_t {
  random,
  same_zone,  // a replica in the caller's zone where there is one, and any of those
  local,      // the nearest replica: on the caller's node, else in its rack, else in its zone
};

// The domains that bytes may stay inside, smallest first. Each lies within one of the next.
enum class Tier : std::uint8_t { node, rack, zone };
inline constexpr std::array kTiers{Tier::node, Tier::rack, Tier::zone};

template <class T>
struct PerTier {
  T node{};
  T rack{};
  T zone{};

  constexpr T& operator[](Tier tier) { return tier == Tier::node ? node : tier == Tier::rack ? rack : zone; }
  constexpr const T& operator[](Tier tier) const {
    return tier == Tier::node ? node : tier == Tier::rack ? rack : zone;
  }
};

// As a file, an annotation or Prometheus gives it. Workloads are named namespace/name.
struct NamedFlow {
  std::string source;  // the caller, whichever way the bytes go
  std::string destination;
  double bytes_per_second = 0;

  bool operator==(const NamedFlow&) const = default;
};

// There is at most one for each ordered pair of workloads.
struct Flow {
  WorkloadId source{};
  WorkloadId destination{};
  double bytes_per_second = 0;
  std::optional<Routing> routing;  // what the destination's Services say, if they do
};

// How one flow is routed. kube-proxy uses whatever replicas are near, however few, and knows nothing of
// racks. Any other router is taken to share the load evenly.
struct Route {
  Routing routing = Routing::random;
  bool by_kube_proxy = false;

  auto operator<=>(const Route&) const = default;
};

[[nodiscard]] inline Route route_of(const Flow& flow, Routing unstated) {
  return {flow.routing.value_or(unstated), flow.routing && *flow.routing != Routing::random};
}

// What one byte a second comes to, in the unit that is priced.
inline constexpr double kGigabytesAnHour = 3600 / 1e9;

struct NetworkOptions {
  // A node without the zone label has its standard zone. Those of a zone without the rack label share a rack.
  std::string zone_key = kZoneLabel;
  std::string rack_key = "topology.kubernetes.io/rack";
  Routing routing = Routing::random;  // of a flow that has none of its own
  // For each gigabyte (10^9 bytes) that leaves such a domain; those that leave a zone leave all three.
  PerTier<double> price{.zone = 0.02};
  // The bytes a second that can leave one such domain, and as many can enter; zero for no limit.
  PerTier<double> capacity;
};

}  // namespace plimsoll
