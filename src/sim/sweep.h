// Runs a study's cases, contenders and seeds on all cores, and joins the shards of one that was split.
// A script lives only while it is played, so memory follows the number of cores and not of runs.
#pragma once

#include "model/sweep.h"
#include "sim/study.h"

namespace plimsoll {

struct SweepOptions {
  SeedShare seeds;
  bool keeps_series = false;
  bool keeps_first_series = false;                                   // of the first seed, at least
  std::function<void(std::size_t done, std::size_t runs)> progress;  // may be empty
};

// A run's seed makes its script and seeds its policy. The result is the same at any thread count.
[[nodiscard]] Sweep run_sweep(const Study& study, const SweepOptions& options);

struct ShardFile {
  std::string name;
  Sweep sweep;
};

// What the unsplit run gives. Throws InputError unless these are all the shards of one sweep, once each.
[[nodiscard]] Sweep merge_shards(const std::vector<ShardFile>& files);

}  // namespace plimsoll
