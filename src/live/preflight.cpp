#include "live/preflight.h"

#include <fmt/format.h>

#include "kube/rights.h"

namespace plimsoll {
namespace {

void require_rights(ApiClient& api, const ControlOptions& options, const std::string& feature,
                    const Right& on_pods, std::vector<Right> rights) {
  for (const std::string& space :
       options.namespaces.empty() ? std::vector<std::string>{""} : options.namespaces) {
    rights.push_back({on_pods.verb, on_pods.resource, on_pods.subresource, space});
    rights.push_back({"patch", "pods", "", space});
  }
  const std::vector<std::string> denied = denied_rights(api, rights);
  if (denied.empty()) return;
  throw std::runtime_error(
      fmt::format("--{0} needs rights that plimsoll lacks: {1}\n  fix: grant them, as deploy/{0} does",
                  feature, fmt::join(denied, ", ")));
}

}  // namespace

void require_write_rights(ApiClient& api, const ControlOptions& options) {
  if (options.rebalance)
    require_rights(api, options, "rebalance", {"create", "pods", "eviction"}, {{"patch", "nodes"}});
  if (options.plan.resize) require_rights(api, options, "resize", {"patch", "pods", "resize"}, {});
  if (options.follows_latency)
    require_rights(api, options, "follow-latency", {"patch", "pods", "resize"}, {});
}

bool require_kinds(const std::vector<KindGap>& gaps, const ControlOptions& options, bool out_of_patience) {
  const char* disrupter = options.undo              ? "undo"
                          : options.rebalance       ? "--rebalance"
                          : options.plan.resize     ? "--resize"
                          : options.follows_latency ? "--follow-latency"
                                                    : nullptr;
  bool complete = true;
  for (const KindGap& gap : gaps) {
    if (!gap.required && disrupter == nullptr) continue;
    complete = false;
    if (!gap.forbidden && (!out_of_patience || gap.problem.empty())) continue;
    throw std::runtime_error(fmt::format("{} needs to read every {}: {}\n  fix: {}",
                                         gap.required ? "plimsoll" : disrupter, gap.kind, gap.problem,
                                         gap.forbidden
                                             ? "grant list and watch on it, as deploy/read-only does"
                                             : "check that kubectl reaches this cluster"));
  }
  return complete;
}

}  // namespace plimsoll
