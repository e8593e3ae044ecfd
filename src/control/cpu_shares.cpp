#include "control/cpu_shares.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <utility>

#include "model/ordering.h"
#include "planner/resize_limits.h"

namespace plimsoll {
namespace {
namespace shares {

// The dead band of strain is from kAtEase to 1, and steps aim for its middle.
constexpr double kAtEase = 0.7;
constexpr double kAim = 0.85;
// Latency rises steeply as CPU runs short, so cuts are more careful than raises.
constexpr double kRaisePerError = 0.5;
constexpr double kCutPerError = 0.3;
constexpr double kLeastRaise = 0.1;
constexpr double kMostRaise = 0.6;
constexpr double kMostCut = 0.25;
constexpr double kLeastChange = 0.05;
constexpr double kLeastGain = 0.125;
constexpr double kMarginOverMiss = 0.2;
// A change of latency by less than this factor may be noise.
constexpr double kClearChange = 1.25;
constexpr std::int64_t kMostTrialGrowth = 3;
constexpr Duration kLongestTrial = std::chrono::hours(1);
constexpr Duration kMostPatience = std::chrono::hours(48);

constexpr Millicores kNoCpu{};

Millicores part_of(Millicores cpu, double share) {
  return {round_up_request(static_cast<double>(cpu.value) * share, Metric::cpu)};
}

void grow_warier(ShareMemory& memory) { memory.patience = std::min(2 * memory.patience, kMostPatience); }

void remember(const ShareHolder& pod, Instant now) {
  ShareMemory& memory = *pod.memory;
  if (const Millicores before = std::exchange(memory.cpu, pod.cpu); before != kNoCpu && before != pod.cpu) {
    const int direction = pod.cpu > before ? 1 : -1;
    const bool reversed = std::exchange(memory.direction, direction) == -direction;
    memory.gain = std::clamp(memory.gain * (reversed ? 0.5 : 2), kLeastGain, 1.0);
    if (direction < 0 && pod.strain > 1 && now >= memory.rests_until) grow_warier(memory);
  }
  if (pod.strain <= 1) {
    memory.trial.reset();
    return;
  }
  memory.missed_with = pod.cpu;
  memory.missed_at = now;
  if (pod.strain > kClearChange * memory.strain_at_rest) memory.rests_until = {};
}

// For a pod that misses: the request to go back to, once more CPU has proved useless.
std::optional<Millicores> judge_trial(const ShareHolder& pod, Instant now) {
  ShareMemory& memory = *pod.memory;
  if (now < memory.rests_until) return memory.trial ? memory.trial->from : pod.cpu;
  const bool rested = std::exchange(memory.rests_until, {}) != Instant{};
  if (!memory.trial || rested || pod.cpu <= memory.trial->from ||
      kClearChange * pod.strain < memory.trial->strain) {
    memory.trial = {pod.cpu, pod.strain, now};
  } else if (pod.strain > kClearChange * memory.trial->strain) {
    // A rising load hides whatever the raises did.
    memory.trial = {memory.trial->from, pod.strain, now};
  } else if (pod.cpu.value >= kMostTrialGrowth * memory.trial->from.value ||
             now >= memory.trial->since + kLongestTrial) {
    memory.rests_until = now + memory.patience;
    memory.strain_at_rest = pod.strain;
    grow_warier(memory);
    return memory.trial->from;
  }
  return std::nullopt;
}

Millicores wanted_by(const ShareHolder& pod, Instant now) {
  const double raise = std::max(
      kLeastRaise, pod.memory->gain * std::min(kRaisePerError * std::log(pod.strain / kAim), kMostRaise));
  const Millicores wanted = judge_trial(pod, now).value_or(pod.cpu + part_of(pod.cpu, raise));
  return std::clamp(std::max(wanted, pod.original), pod.least, pod.most);
}

// The least that a pod at ease may be left with in one step.
Millicores kept_by(const ShareHolder& pod, Instant now) {
  const ShareMemory& memory = *pod.memory;
  const double cut = memory.gain * std::min(kCutPerError * std::log(kAim / pod.strain), kMostCut);
  Millicores kept = std::max(pod.cpu - part_of(pod.cpu, cut), pod.least);
  if (now < memory.missed_at + memory.patience)
    kept = std::max(kept, part_of(memory.missed_with, 1 + kMarginOverMiss));
  return pod.cpu - kept < part_of(pod.cpu, kLeastChange) ? pod.cpu : kept;
}

class Exchange {
 public:
  Exchange(std::span<const ShareHolder> pods, Millicores room, Instant now)
      : pods_(pods), room_(room), by_strain_(pods.size()) {
    for (const ShareHolder& pod : pods) {
      if (pod.measured) remember(pod, now);
      wanted_.push_back(pod.strain > 1 ? wanted_by(pod, now) : pod.cpu);
      kept_.push_back(pod.measured && pod.strain < kAtEase ? kept_by(pod, now)
                                                           : std::min(pod.cpu, wanted_.back()));
      // What a pod has borrowed and does not need goes back unasked.
      next_.push_back(std::max(kept_.back(), std::min(pod.cpu, pod.original)));
      room_ += pod.cpu - next_.back();
    }
    std::iota(by_strain_.begin(), by_strain_.end(), std::size_t{0});
    stable_sort_by(by_strain_, std::less(), [&](std::size_t pod) { return pods[pod].strain; });
  }

  std::vector<Millicores> settle() && {
    for (const std::size_t pod : by_strain_) {
      if (pods_[pod].strain > 1) repay(pod);
    }
    // The nearest to its target comes first, so that scarce CPU ends as many misses as it can.
    bool all_served = true;
    for (const std::size_t pod : by_strain_) {
      if (wanted_[pod] <= pods_[pod].cpu || next_[pod] < pods_[pod].cpu) continue;
      all_served = false;
      raise(pod, wanted_[pod], kept_);
    }
    for (const std::size_t pod : by_strain_ | std::views::reverse) {
      if (all_served) raise(pod, std::min(pods_[pod].original, pods_[pod].most), next_);
    }
    return std::move(next_);
  }

 private:
  // A lender that misses has its own request back, even from borrowers that need it.
  void repay(std::size_t lender) {
    const Millicores owed = std::min(pods_[lender].original, pods_[lender].most);
    if (next_[lender] >= owed) return;
    raise(lender, owed, kept_);
    std::vector<Millicores> own;
    own.reserve(pods_.size());
    for (const ShareHolder& pod : pods_) own.push_back(std::max(pod.original, pod.least));
    raise(lender, owed, own);
  }

  // As far toward `goal` as the room allows, and the others, who keep at least `floors`.
  void raise(std::size_t taker, Millicores goal, const std::vector<Millicores>& floors) {
    const auto spare = [&](std::size_t pod) {
      return pod == taker ? kNoCpu : std::max(next_[pod] - floors[pod], kNoCpu);
    };
    Millicores supply = room_;
    for (const std::size_t pod : by_strain_) supply += spare(pod);
    const Millicores asked = goal - next_[taker];
    const Millicores given = std::min(asked, supply);
    if (given <= kNoCpu || given < std::min(asked, part_of(pods_[taker].cpu, kLeastChange))) return;
    next_[taker] += given;
    kept_[taker] = next_[taker];
    room_ -= given;
    for (const std::size_t pod : by_strain_) {
      if (room_ >= kNoCpu) break;
      const Millicores cut =
          std::min(spare(pod), std::max(kNoCpu - room_, part_of(pods_[pod].cpu, kLeastChange)));
      next_[pod] -= cut;
      room_ += cut;
    }
  }

  std::span<const ShareHolder> pods_;
  Millicores room_;
  std::vector<std::size_t> by_strain_;
  std::vector<Millicores> wanted_;
  std::vector<Millicores> kept_;
  std::vector<Millicores> next_;
};

}  // namespace shares
}  // namespace

std::vector<Millicores> next_cpu_shares(std::span<const ShareHolder> holders, Millicores room, Instant now) {
  return shares::Exchange(holders, room, now).settle();
}

}  // namespace plimsoll
