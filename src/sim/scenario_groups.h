// What follows from a scenario's groups without drawing any number.
#pragma once

#include <algorithm>

#include "model/scenario.h"
#include "sim/script.h"

namespace plimsoll {

[[nodiscard]] inline std::string copy_name(const WorkloadGroup& group, std::size_t copy) {
  return group.copies == 1 ? group.pod.name : group.pod.name + "-" + std::to_string(copy);
}

// The key is namespace/name, of a group that exists.
[[nodiscard]] inline const WorkloadGroup& group_named(const Scenario& scenario, std::string_view key) {
  const std::size_t slash = key.find('/');
  return *std::ranges::find_if(scenario.workloads, [&](const WorkloadGroup& group) {
    return group.pod.name == key.substr(slash + 1) && group.pod.space == key.substr(0, slash);
  });
}

[[nodiscard]] inline Seconds end_of(const JobStream& stream, const Scenario& scenario) {
  return std::min(stream.until.value_or(kNever), scenario.duration);
}

[[nodiscard]] inline double gpus_among(const std::map<std::string, std::int64_t>& resources) {
  double gpus = 0;
  for (const auto& [name, count] : resources) gpus += name.ends_with("/gpu") ? static_cast<double>(count) : 0;
  return gpus;
}

}  // namespace plimsoll
