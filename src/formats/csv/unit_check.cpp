#include "formats/csv/unit_check.h"

#include <fmt/core.h>

#include "model/input_error.h"

namespace plimsoll::csv {
namespace {

constexpr double kCeilingInNodes = 2;
// Stand in for the largest node when the snapshot states none.
constexpr double kMostCores = 4096;
constexpr double kMostBytes = 64.0 * 1024 * kGibibyte;
// Even a container that only sleeps holds more.
constexpr float kLeastBytes = 100 * 1024;
// Kibibytes read as bytes are a 1,024th of the truth.
constexpr double kLeastShareOfRequests = 1.0 / 200;

double known_mean(const std::vector<float>& values) {
  double sum = 0;
  double count = 0;
  for (const float value : values) {
    if (!is_known(value)) continue;
    sum += value;
    ++count;
  }
  return count == 0 ? 0 : sum / count;
}

}  // namespace

NodeCeiling::NodeCeiling(const Snapshot& snapshot) {
  for (const Node& node : snapshot.nodes) {
    cores_ = std::max(cores_, in_cores(node.allocatable.cpu));
    bytes_ = std::max(bytes_, static_cast<double>(node.allocatable.memory.value));
  }
  if (cores_ == 0) cores_ = kMostCores;
  if (bytes_ == 0) bytes_ = kMostBytes;
}

bool NodeCeiling::is_too_much_cpu(double cores) const { return cores > kCeilingInNodes * cores_; }
bool NodeCeiling::is_too_much_memory(double bytes) const { return bytes > kCeilingInNodes * bytes_; }

float NodeCeiling::cpu(const Row& row, std::size_t column, double amount) const {
  if (is_too_much_cpu(amount)) {
    row.reject(column,
               fmt::format("is far more cores than any node has ({}): it may be millicores, nanocores or a "
                           "counter of seconds",
                           cores_),
               "write cores (0.25) or add the suffix (250m, 250000000n); export the rate of a counter");
  }
  return static_cast<float>(amount);
}

float NodeCeiling::memory(const Row& row, std::size_t column, double amount) const {
  if (is_too_much_memory(amount)) {
    row.reject(column, fmt::format("is far more memory than any node has ({:.1f}Gi)", bytes_ / kGibibyte),
               "write one pod's working set in bytes (734003200) or with its suffix (700Mi)");
  }
  return static_cast<float>(amount);
}

void ValueCensus::count(const samples::Sample& sample, std::size_t line) {
  any_cpu_ |= is_known(sample.cpu);
  any_memory_ |= is_known(sample.memory);
  if (sample.memory >= kLeastBytes) {
    ++plausible_;
  } else if (sample.memory > 0 && tiny_++ == 0) {
    first_tiny_line_ = line;
    first_tiny_ = sample.memory;
  }
}

void ValueCensus::operator+=(const ValueCensus& later) {
  any_cpu_ |= later.any_cpu_;
  any_memory_ |= later.any_memory_;
  plausible_ += later.plausible_;
  if (tiny_ == 0) {
    first_tiny_line_ = later.first_tiny_line_;
    first_tiny_ = later.first_tiny_;
  }
  tiny_ += later.tiny_;
}

void ValueCensus::check(const std::string& source) const {
  if (any_cpu_ != any_memory_) {
    throw InputError(source, any_cpu_ ? R"(column "memory")" : R"(column "cpu")",
                     "no pod of the cluster has a value", "export both CPU and memory");
  }
  if (memory_is_mostly_tiny()) {
    throw InputError(
        source, fmt::format(R"(line {}, column "memory")", first_tiny_line_),
        fmt::format(
            "{} bytes is too little for a pod, as are most values: they may be MiB or GiB without a suffix",
            first_tiny_),
        "write bytes (734003200) or add the suffix (700Mi)");
  }
}

void warn_of_proportions(const Snapshot& snapshot, const History& history, const std::string& source,
                         std::vector<std::string>& warnings) {
  double cores_used = 0;
  double bytes_used = 0;
  double bytes_requested = 0;
  for (const WorkloadId id : snapshot.workloads.ids()) {
    const WorkloadHistory& past = history.workloads[id];
    if (past.empty()) continue;
    const std::vector<PodId>& pods = snapshot.workloads[id].pods;
    cores_used += known_mean(past.usage.cpu) * static_cast<double>(pods.size());
    bytes_used += known_mean(past.usage.memory) * static_cast<double>(pods.size());
    for (const PodId pod : pods) {
      for (const Container& container : snapshot.pods[pod].spec->containers) {
        if (container.role != ContainerRole::init)
          bytes_requested += static_cast<double>(container.requests.memory.value);
      }
    }
  }
  double cores = 0;
  for (const Node& node : snapshot.nodes) cores += in_cores(node.allocatable.cpu);

  if (cores > 0 && cores_used > kCeilingInNodes * cores) {
    warnings.push_back(
        fmt::format("{}: the pods use {:.0f} cores on average, but the nodes have {:.0f}; check that CPU is "
                    "not in millicores or percent",
                    source, cores_used, cores));
  }
  if (bytes_used < kLeastShareOfRequests * bytes_requested) {
    warnings.push_back(fmt::format(
        "{}: the pods use {:.2f}% of the memory that they request; check that memory is in bytes, not KiB",
        source, 100 * bytes_used / bytes_requested));
  }
}

}  // namespace plimsoll::csv
