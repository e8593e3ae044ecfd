#include "planner/request_range.h"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "cost/load_lines.h"
#include "forecast/statistics.h"
#include "model/ordering.h"
#include "policies/policy.h"

namespace plimsoll {
namespace {

constexpr Seconds kHistoryToResize = std::chrono::days(6);
constexpr double kMemoryFloorQuantile = 0.95;
constexpr double kMarginOverMemoryPeak = 1.15;
// A request this close to its floor is not worth raising.
constexpr double kNearFloor = 0.99;

bool restarts(const Container& container, Metric metric) {
  return metric == Metric::cpu ? container.cpu_resize_restarts : container.memory_resize_restarts;
}

// Whether two replicas' containers differ in nothing but what a resize can make equal.
bool alike(const Container& one, const Container& other) {
  const auto same_or_resizable = [&](Metric metric) {
    return metric_in(one.requests, metric) == metric_in(other.requests, metric) ||
           (one.role == ContainerRole::app && !restarts(one, metric));
  };
  return one.name == other.name && one.role == other.role && one.limits == other.limits &&
         one.cpu_resize_restarts == other.cpu_resize_restarts &&
         one.memory_resize_restarts == other.memory_resize_restarts &&
         std::ranges::all_of(kMetrics, same_or_resizable);
}

struct Needs {
  double floor = 0;
  double safe = 0;
  double wanted = 0;
};

class RangeFinder {
 public:
  RangeFinder(const Snapshot& snapshot, const History& history, WorkloadId id, const PlanOptions& options)
      : snapshot_(snapshot),
        workload_(snapshot.workloads[id]),
        step_(history.step),
        options_(options),
        policy_(policy_of(options)),
        history_(history.workloads.empty() || history.workloads[id].empty() ? nullptr
                                                                            : &history.workloads[id]) {
    for (const PodId pod_id : workload_.pods) {
      const Pod& pod = snapshot.pods[pod_id];
      oom_killed_ |= pod.oom_killed;
      if (pod.unresizable_because != nullptr)
        range_.left_alone = std::string("it ") + pod.unresizable_because;
      if (!pod.terminating && (specs_.empty() || specs_.back() != pod.spec.get()))
        specs_.push_back(pod.spec.get());
    }
  }

  WorkloadRange find() && {
    if (range_.left_alone.empty()) range_.left_alone = objection();
    if (!range_.left_alone.empty()) return std::move(range_);
    list_containers();
    for (const Metric metric : kMetrics) {
      if (!size_containers(metric)) return {.left_alone = "it uses more than a resize may request"};
    }
    return std::move(range_);
  }

 private:
  [[nodiscard]] const std::vector<Container>& containers() const { return specs_.front()->containers; }

  [[nodiscard]] const char* objection() const {
    if (specs_.empty()) return "it has no running pod";
    const bool in_job = std::ranges::any_of(
        workload_.pods, [&](PodId pod) { return snapshot_.pods[pod].controller.kind == "Job"; });
    if (in_job) return "it is a job";
    if (workload_.kind == "DaemonSet") return "it is a DaemonSet";
    if (workload_.kind == "Pod") return "it is a lone pod";
    const auto unseen = [&](PodId pod) {
      return !snapshot_.pods[pod].pending() && snapshot_.pods[pod].node == kNoNode;
    };
    if (std::ranges::any_of(workload_.pods, unseen)) return "a replica runs on a node that was not read";
    if (const char* why = objection_to_resizing(workload_)) return why;
    for (const PodSpec* spec : specs_) {
      if (const char* why = objection_to_resizing(*spec)) return why;
      if (!std::ranges::equal(spec->containers, containers(), alike))
        return "its replicas differ, as in a rollout";
    }
    if (history_ == nullptr) return "it has no usage";
    const auto enough = [&](Metric metric) {
      return coverage(history_->usage[metric], step_) >= kHistoryToResize;
    };
    return std::ranges::all_of(kMetrics, enough) ? "" : "it has under six days of history";
  }

  void list_containers() {
    for (std::size_t position = 0; position < containers().size(); ++position) {
      if (containers()[position].role != ContainerRole::app) continue;
      apps_.push_back(&containers()[position]);
      ContainerRange& range =
          range_.containers.emplace_back(ContainerRange{.name = containers()[position].name});
      for (const Metric metric : kMetrics) {
        const auto request = [&](const PodSpec* spec) {
          return metric_in(spec->containers[position].requests, metric);
        };
        const auto [least, most] = std::ranges::minmax(specs_, {}, request);
        range.requests[metric] = {.current = request(most), .least = request(least)};
      }
    }
  }

  [[nodiscard]] Needs needs(const Usage& usage, Metric metric, std::size_t containers = 1) const {
    double busiest = 1;
    for (const ReplicaSkew& skew : history_->skews) busiest = std::max<double>(busiest, skew.cpu_factor);
    const double wanted =
        policy_.sizer == nullptr ? 0 : policy_.sizer({usage[metric], metric, step_, containers, busiest});
    if (metric == Metric::memory)
      return {quantile_of(usage.memory, kMemoryFloorQuantile), kMarginOverMemoryPeak * max_of(usage.memory),
              wanted};
    const double scale = busiest * kMillicoresPerCore;
    return {scale * mean_of(usage.cpu), scale * quantile_of(usage.cpu, 1 - options_.risk),
            kMillicoresPerCore * wanted};
  }

  // The floor's statistic over the last hour alone; unknown when that has no sample.
  [[nodiscard]] double last_hour(Metric metric) const {
    const Samples all = history_->usage[metric];
    const Samples hour = all.last(std::min(all.size(), steps_in(std::chrono::hours(1), step_)));
    return metric == Metric::cpu ? mean_of(hour) * kMillicoresPerCore : max_of(hour);
  }

  // From the container's own series, or else its share of the pod's by present requests.
  [[nodiscard]] Needs container_needs(std::size_t app, Metric metric, Needs pod,
                                      std::int64_t requested) const {
    const auto own = std::ranges::find(history_->containers, apps_[app]->name, &ContainerUsage::name);
    if (own != history_->containers.end() && coverage(own->usage[metric], step_) >= kHistoryToResize)
      return needs(own->usage, metric, apps_.size());
    const double share = requested == 0
                             ? 1 / static_cast<double>(apps_.size())
                             : static_cast<double>(range_.containers[app].requests[metric].current) /
                                   static_cast<double>(requested);
    return {share * pod.floor, share * pod.safe, share * pod.wanted};
  }

  // The requests that the API server, and caution, allow.
  [[nodiscard]] std::pair<std::int64_t, std::int64_t> allowed(std::size_t app, Metric metric) const {
    const RequestRange& range = range_.containers[app].requests[metric];
    if (restarts(*apps_[app], metric)) return {range.current, range.current};
    const std::int64_t highest = std::max(most_request(*apps_[app], metric), range.least);
    std::int64_t lowest =
        range.current > 0 ? std::min(kSmallestRequest[metric], range.current) : kSmallestRequest[metric];
    if (metric == Metric::memory && oom_killed_) lowest = std::max(lowest, range.current);
    return {std::max(lowest, least_request(snapshot_, workload_.space, *apps_[app], metric)), highest};
  }

  // Raises one end of the ranges until the pod has `wanted`, and returns what is still missing.
  std::int64_t top_up(Metric metric, std::int64_t RequestRange::* end, std::int64_t wanted) {
    std::vector<std::size_t> largest_first;
    for (std::size_t app = 0; app < apps_.size(); ++app) {
      wanted -= range_.containers[app].requests[metric].*end;
      largest_first.push_back(app);
    }
    stable_sort_by(largest_first, std::greater(),
                   [&](std::size_t app) { return range_.containers[app].requests[metric].*end; });
    for (const std::size_t app : largest_first) {
      std::int64_t& request = range_.containers[app].requests[metric].*end;
      const std::int64_t added =
          std::min(round_up_request(static_cast<double>(std::max<std::int64_t>(wanted, 0)), metric),
                   allowed(app, metric).second - request);
      request += added;
      wanted -= added;
    }
    return wanted;
  }

  bool size_containers(Metric metric) {
    std::int64_t sidecars = 0;
    for (const Container& container : containers())
      sidecars += container.role == ContainerRole::sidecar ? metric_in(container.requests, metric) : 0;
    std::int64_t requested = sidecars;
    std::int64_t least_requested = sidecars;
    for (const ContainerRange& container : range_.containers) {
      requested += container.requests[metric].current;
      least_requested += container.requests[metric].least;
    }
    Needs pod = needs(history_->usage, metric);
    if (metric == Metric::cpu) {
      // Starting up may need far more CPU than running does, so no resize takes that away.
      const double startup = double{history_->startup_cpu} * kMillicoresPerCore;
      if (policy_.sizer == nullptr)
        pod.floor = std::max(pod.floor, std::min(startup, static_cast<double>(least_requested)));
      pod.safe = std::max(pod.safe, startup);
    }
    const double least_allowed = pod.floor;
    if (options_.follows_last_hour && policy_.sizer == nullptr)
      pod.floor = std::fmax(pod.floor, last_hour(metric));
    range_.under_floor |= static_cast<double>(least_requested) < kNearFloor * pod.floor;

    for (std::size_t app = 0; app < apps_.size(); ++app) {
      const auto [lowest, highest] = allowed(app, metric);
      if (lowest > highest) return false;
      const Needs own = container_needs(app, metric, pod, requested);
      RequestRange& range = range_.containers[app].requests[metric];
      range.floor = std::clamp(round_up_request(own.floor, metric), lowest, highest);
      range.safe = std::clamp(round_up_request(own.safe, metric), lowest, highest);
      range.wanted = std::clamp(round_up_request(own.wanted, metric), lowest, highest);
    }
    if (top_up(metric, &RequestRange::floor, round_up_request(least_allowed, metric) - sidecars) > 0)
      return false;
    top_up(metric, &RequestRange::floor, round_up_request(pod.floor, metric) - sidecars);
    for (ContainerRange& container : range_.containers) {
      RequestRange& range = container.requests[metric];
      range.safe = std::max(range.safe, range.floor);
      range.wanted = std::max(range.wanted, range.floor);
    }
    top_up(metric, &RequestRange::safe, round_up_request(pod.safe, metric) - sidecars);
    return true;
  }

  const Snapshot& snapshot_;
  const Workload& workload_;
  Seconds step_;
  const PlanOptions& options_;
  const Policy& policy_;
  const WorkloadHistory* history_;
  std::vector<const PodSpec*> specs_;
  std::vector<const Container*> apps_;
  bool oom_killed_ = false;
  WorkloadRange range_;
};

}  // namespace

IdVector<WorkloadId, WorkloadRange> find_request_ranges(const Snapshot& snapshot, const History& history,
                                                        const PlanOptions& options) {
  IdVector<WorkloadId, WorkloadRange> ranges(snapshot.workloads.size());
  tbb::parallel_for(std::size_t{0}, ranges.size(), [&](std::size_t position) {
    const auto id = id_at<WorkloadId>(position);
    ranges[id] = RangeFinder(snapshot, history, id, options).find();
  });
  return ranges;
}

}  // namespace plimsoll
