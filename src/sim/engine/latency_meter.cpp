#include "sim/engine/latency_meter.h"

#include <bit>
#include <ranges>

#include "model/latency_aims.h"

namespace plimsoll {
namespace {

// A positive float's leading bits are its logarithm, near enough, and cost nothing to take.
constexpr int kBitsWithinBucket = 16;
constexpr std::size_t kLatencyBuckets = std::size_t{1} << (31 - kBitsWithinBucket);

}  // namespace

double latency_target_of(const App& app) {
  return latency_aims(app.pods.empty() ? nullptr : &app.pods.front(),
                      app.owners.empty() ? nullptr : &app.owners.front())
      .target;
}

LatencyMeter::LatencyMeter(const Script& script) : buckets_(kLatencyBuckets) {
  for (const App& app : script.apps) targets_.push_back(latency_target_of(app));
}

void LatencyMeter::add(ReplicaId id, const Replica& replica, double seconds) {
  seconds_ += seconds;
  buckets_[std::bit_cast<std::uint32_t>(static_cast<float>(replica.latency)) >> kBitsWithinBucket] += seconds;
  const double target = targets_[replica.app];
  if (target <= 0) return;
  if (index(id) >= records_.size()) records_.resize(index(id) + 1);
  records_[id].seconds += seconds;
  records_[id].seconds_over += replica.latency > target ? seconds : 0;
}

double LatencyMeter::milliseconds_at(double share) const {
  double left = share * seconds_;
  for (std::uint32_t bucket = 0; left > 0; ++bucket) {
    left -= buckets_[bucket];
    if (left <= 0) return 1000 * double{std::bit_cast<float>((2 * bucket + 1) << (kBitsWithinBucket - 1))};
  }
  return 0;
}

std::vector<Measure> LatencyMeter::measures() const {
  if (seconds_ == 0) return {};
  double pods = 0;
  double pods_missing = 0;
  double seconds = 0;
  double seconds_over = 0;
  for (const Record& record : records_) {
    pods += record.seconds > 0 ? 1 : 0;
    pods_missing += 2 * record.seconds_over > record.seconds ? 1 : 0;
    seconds += record.seconds;
    seconds_over += record.seconds_over;
  }
  std::vector<Measure> measures{{"p50LatencyMilliseconds", "p50 latency (ms)", milliseconds_at(0.5)},
                                {"p95LatencyMilliseconds", "p95 latency (ms)", milliseconds_at(0.95)},
                                {"p99LatencyMilliseconds", "p99 latency (ms)", milliseconds_at(0.99)}};
  if (pods == 0) return measures;
  measures.push_back({"podsOverTargetPercent", "Pods over target (%)", 100 * pods_missing / pods});
  measures.push_back({"timeOverTargetPercent", "Time over target (%)", 100 * seconds_over / seconds});
  return measures;
}

}  // namespace plimsoll
