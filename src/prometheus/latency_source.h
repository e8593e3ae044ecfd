// The 95th percentile of the latency of each pod that has a target, over the last whole five-minute step. It
// comes from the histogram that the pod names, or else from the first of the usual ones that has the pod.
// Not thread-safe.
#pragma once

#include <memory>
#include <stop_token>

#include "model/history.h"
#include "model/snapshot.h"
#include "prometheus/options.h"

namespace plimsoll {

namespace prometheus {
class Server;
}

struct FetchedLatency {
  std::vector<PodLatency> latencies;  // only of pods that answered enough requests for a percentile
  Timestamp from;
  Timestamp until;
  std::vector<std::string> warnings;  // they hold no credentials
};

class PrometheusLatency {
 public:
  // Contacts nobody. Throws InputError for bad options.
  explicit PrometheusLatency(const PrometheusOptions& options);
  ~PrometheusLatency();

  [[nodiscard]] FetchedLatency fetch(const Snapshot& snapshot, Timestamp now,
                                     const std::stop_token& stop = {});

 private:
  std::string selector_;  // with a comma before it, unless it is empty
  std::unique_ptr<prometheus::Server> server_;
  std::size_t fetches_ = 0;
  std::map<std::string, std::size_t> failures_;  // the fetch in which each namespace's query last failed
};

}  // namespace plimsoll
