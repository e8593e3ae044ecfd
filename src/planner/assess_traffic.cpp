#include "planner/assess_traffic.h"

#include "cost/flow_share.h"
#include "model/flows.h"
#include "model/ordering.h"
#include "model/services.h"

namespace plimsoll {
namespace {

// The flows under one layout of the pods.
class TrafficScene {
 public:
  TrafficScene(const Snapshot& snapshot, const NetworkOptions& network, const Fabric& fabric,
               const Plan& plan)
      : snapshot_(snapshot),
        network_(network),
        fabric_(fabric),
        services_(snapshot, plan),
        presences_(presences_of(fabric, snapshot, services_.pod_nodes())) {
    for (const Flow& flow : snapshot.flows) {
      if (flow.routing && !stated_.contains(flow.destination))
        stated_[flow.destination] =
            services_.routing_to(flow.destination, network.routing).value_or(*flow.routing);
    }
  }

  [[nodiscard]] TrafficOutlook outlook() const {
    TrafficOutlook total;
    for (const Flow& flow : snapshot_.flows) add(total, flow, inside(flow), {1, 1, 1});
    return total;
  }

  [[nodiscard]] std::vector<RoutingAdvice> advice() const {
    const Tier tier = fabric_.count(Tier::zone) > 1 ? Tier::zone : Tier::node;
    const Routing better = tier == Tier::zone ? Routing::same_zone : Routing::local;
    std::map<WorkloadId, TrafficOutlook> savings;
    for (const Flow& flow : snapshot_.flows) {
      if (routing_of(flow) < better)
        add(savings[flow.destination], flow, inside(flow), inside(flow, {better, true}));
    }
    std::vector<RoutingAdvice> advice;
    for (const auto& [workload, saving] : savings) {
      if (saving.leaving[tier] < 1) continue;
      std::vector<std::string> names = services_to_change(workload, better);
      if (!names.empty() || !snapshot_.kinds_read.contains("Service"))
        advice.push_back({workload, std::move(names), tier, saving});
    }
    stable_sort_by(advice, std::greater(),
                   [&](const RoutingAdvice& one) { return one.saving.leaving[tier]; });
    return advice;
  }

 private:
  [[nodiscard]] Routing routing_of(const Flow& flow) const {
    return flow.routing ? stated_.at(flow.destination) : network_.routing;
  }

  [[nodiscard]] PerTier<double> inside(const Flow& flow, Route route) const {
    return share_inside(fabric_, presences_[flow.source], presences_[flow.destination], route);
  }

  [[nodiscard]] PerTier<double> inside(Flow flow) const {
    if (flow.routing) flow.routing = routing_of(flow);
    return inside(flow, route_of(flow, network_.routing));
  }

  // Adds the bytes that stay inside under `more`, but not under `less`.
  void add(TrafficOutlook& total, const Flow& flow, const PerTier<double>& less,
           const PerTier<double>& more) const {
    constexpr double kRoundingError = 1e-12;
    for (const Tier tier : kTiers) {
      const double share = more[tier] - less[tier];
      if (std::abs(share) < kRoundingError) continue;
      total.leaving[tier] += share * flow.bytes_per_second;
      total.hourly_price += share * flow.bytes_per_second * kGigabytesAnHour * network_.price[tier];
    }
  }

  [[nodiscard]] std::vector<std::string> services_to_change(WorkloadId workload, Routing better) const {
    std::vector<std::string> names;
    for (const Service* service : services_.services_of(workload)) {
      if (!service->headless && services_.routing_of(*service, workload).value_or(network_.routing) < better)
        names.push_back(service->space + "/" + service->name);
    }
    return names;
  }

  const Snapshot& snapshot_;
  const NetworkOptions& network_;
  const Fabric& fabric_;
  ServiceIndex services_;
  IdVector<WorkloadId, Presence> presences_;
  std::map<WorkloadId, Routing> stated_;  // moves can unbalance a Service that apportions
};

}  // namespace

std::shared_ptr<const TrafficFindings> assess_traffic(const Snapshot& snapshot, const NetworkOptions& network,
                                                      const Plan& plan) {
  if (snapshot.flows.empty() && snapshot.unknown_flows.empty()) return nullptr;
  const Fabric fabric(network, snapshot.nodes);
  const TrafficScene after(snapshot, network, fabric, plan);
  TrafficFindings findings{.before = TrafficScene(snapshot, network, fabric, {}).outlook(),
                           .after = after.outlook(),
                           .advice = after.advice(),
                           .unknown_workloads = unknown_workloads(snapshot, snapshot.unknown_flows)};
  for (const Flow& flow : snapshot.flows) findings.bytes_per_second += flow.bytes_per_second;
  for (const Tier tier : kTiers) findings.areas[tier] = fabric.count(tier);
  return std::make_shared<const TrafficFindings>(std::move(findings));
}

}  // namespace plimsoll
