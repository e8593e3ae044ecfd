#include "model/timing.h"

#include <algorithm>
#include <array>

namespace plimsoll {
namespace {

// Enough to outvote three odd runs, and few enough to follow a Job that grows.
constexpr std::size_t kRunsRemembered = 7;

// How the device plugins of HAMi, Volcano, Koordinator, Alibaba and Tencent end the names of a GPU's parts.
constexpr auto kGpuParts = std::to_array<std::string_view>(
    {"/gpumem", "/gpumem-percentage", "/gpucores", "/gpu-mem", "/gpu-memory", "/gpu-memory-ratio",
     "/gpu-core", "/vgpu-memory", "/vgpu-cores", "/vcuda-core", "/vcuda-memory", "/gpu.shared"});

bool is_part_of_a_gpu(const std::pair<const std::string, std::int64_t>& request) {
  return request.second > 0 &&
         std::ranges::any_of(kGpuParts, [&](std::string_view part) { return request.first.ends_with(part); });
}

}  // namespace

Timing stated_timing(const Pod& pod, const Owner* controller, const Owner* above) {
  const auto aims_of = [](const Owner* owner) { return owner == nullptr ? nullptr : owner->aims.get(); };
  const Timestamp created =
      controller != nullptr && controller->kind == "Job" ? controller->created : pod.created;
  Timing timing;
  for (const Aims* aims : {aims_of(above), aims_of(controller), pod.aims.get()}) {
    if (aims == nullptr) continue;
    if (aims->due_after) timing.deadline = created + *aims->due_after;
    timing.deadline = aims->due_at.value_or(timing.deadline);
    timing.duration = aims->duration.value_or(timing.duration);
  }
  return timing;
}

void PastRuns::add(Timestamp created, Seconds length) {
  std::erase_if(runs_, [&](const auto& run) { return run.first == created; });
  const std::pair run(created, std::max(length, Seconds{1}));
  runs_.insert(std::ranges::upper_bound(runs_, run), run);
  if (runs_.size() > kRunsRemembered) runs_.erase(runs_.begin());
}

Seconds PastRuns::usual() const {
  if (runs_.empty()) return Seconds{0};
  auto by_length = runs_;
  std::ranges::sort(by_length, {}, [](const auto& run) { return run.second; });
  return by_length[(by_length.size() - 1) / 2].second;
}

bool shares_a_gpu(const Pod& pod) {
  return pod.controller.kind == "Job" && std::ranges::any_of(pod.spec->containers, [](const Container& one) {
           return std::ranges::any_of(one.requests.others, is_part_of_a_gpu);
         });
}

}  // namespace plimsoll
