#include "sim/sweep.h"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>

#include "model/input_error.h"
#include "sim/simulate.h"
#include "sim/statistics.h"

namespace plimsoll {
namespace {

// Finished runs that may wait behind a slow one, for each thread.
constexpr std::size_t kRunsAheadOfTheSlowest = 8;
constexpr std::size_t kMostSeriesRows = 5'000'000;

void record_value(Entrant& entrant, const Measure& about, double value, std::size_t position,
                  std::size_t seeds) {
  auto found = std::ranges::find_if(entrant.measures,
                                    [&](const SweptMeasure& each) { return each.about.key == about.key; });
  if (found == entrant.measures.end())
    found = entrant.measures.insert(found, {about, std::vector<double>(seeds, std::nan(""))});
  found->values[position] = value;
}

Outcome with_headline(Outcome outcome, const std::string& key) {
  const auto found = std::ranges::find(outcome.measures, key, &Measure::key);
  if (found != outcome.measures.end()) outcome.measures.emplace_back(Measure(*found)).key = kHeadline;
  return outcome;
}

// Runs are numbered by seed, then case, then contender.
class Sweeper {
 public:
  Sweeper(const Study& study, const SweepOptions& options)
      : study_(study),
        options_(options),
        sweep_{.study = study.name,
               .synthetic = study.synthetic,
               .columns = study.columns,
               .seeds = options.seeds} {
    for (const Case& each : study.cases) {
      for (Contender contender : each.contenders.empty() ? study.contenders : each.contenders) {
        if (contender.name != study.contenders.front().name && !each.played_by.empty() &&
            std::ranges::count(each.played_by, contender.name) == 0)
          continue;
        if (contender.model) contender.options.plan.policy_model = contender.model();
        if (each.adjust) each.adjust(contender.options);
        sweep_.entrants.push_back(
            {each.name, contender.name, contender.options.rebalance, contender.options.plan.resize});
        matches_.emplace_back(&each, std::move(contender));
      }
    }
    runs_ = sweep_.entrants.size() * options.seeds.size();
  }

  Sweep run() && {
    std::size_t next = 0;
    const auto number = [&](tbb::flow_control& flow) {
      if (next == runs_) flow.stop();
      return next++;
    };
    // Isolated, or a thread that waits inside a plan would take up another run, with its memory and its time.
    const auto play_alone = [&](std::size_t run) {
      return tbb::this_task_arena::isolate([&] { return play(run); });
    };
    const auto gather = [&](Outcome outcome) { take(std::move(outcome)); };
    report_progress();
    using tbb::filter_mode;
    tbb::parallel_pipeline(kRunsAheadOfTheSlowest * tbb::global_control::active_value(
                                                        tbb::global_control::max_allowed_parallelism),
                           tbb::make_filter<void, std::size_t>(filter_mode::serial_in_order, number),
                           tbb::make_filter<std::size_t, Outcome>(filter_mode::parallel, play_alone),
                           tbb::make_filter<Outcome, void>(filter_mode::serial_in_order, gather));
    summarise(sweep_);
    return std::move(sweep_);
  }

 private:
  [[nodiscard]] Outcome play(std::size_t run) const {
    const Case& played = *matches_[run % matches_.size()].first;
    const Contender& contender = matches_[run % matches_.size()].second;
    const std::uint64_t seed = options_.seeds.at(run / matches_.size());
    const Script script = played.script(Seed{seed});
    if (options_.keeps_series &&
        runs_ * static_cast<std::size_t>(script.duration / script.step) > kMostSeriesRows &&
        !script.ends_with_last_job) {
      throw InputError("-o csv", "",
                       fmt::format("the series would pass the limit of {} rows", kMostSeriesRows),
                       "use fewer seeds, policies or steps, or split the seeds with --shard");
    }
    ControlOptions control = contender.options;
    control.plan.seed = Seed{seed};
    const std::unique_ptr<Probe> probe = played.probe ? played.probe(control) : nullptr;
    try {
      return with_headline(simulate(script, std::move(control), probe.get()), played.headline);
    } catch (const InputError&) {
      throw;
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}{}{} with --seed {} --seeds 1: {}", played.name,
                                           played.name.empty() ? "" : ", ", contender.name, seed,
                                           error.what()));
    }
  }

  void take(Outcome outcome) {
    const std::size_t position = done_++ / sweep_.entrants.size();
    report_progress();
    of_one_seed_.push_back(std::move(outcome));
    if (of_one_seed_.size() < sweep_.entrants.size()) return;
    std::vector<Outcome*> outcomes;
    outcomes.reserve(of_one_seed_.size());
    for (Outcome& each : of_one_seed_) outcomes.push_back(&each);
    if (study_.compare) study_.compare(outcomes);
    for (std::size_t at = 0; at < outcomes.size(); ++at) {
      Entrant& entrant = sweep_.entrants[at];
      for (const Measure& measure : outcomes[at]->measures)
        record_value(entrant, measure, measure.value, position, options_.seeds.size());
      if (options_.keeps_series || (options_.keeps_first_series && position == 0))
        entrant.series.push_back(std::move(outcomes[at]->series));
    }
    of_one_seed_.clear();
  }

  void report_progress() const {
    if (options_.progress) options_.progress(done_, runs_);
  }

  const Study& study_;
  const SweepOptions& options_;
  Sweep sweep_;
  std::vector<std::pair<const Case*, Contender>> matches_;  // one for each entrant
  std::size_t runs_ = 0;
  std::size_t done_ = 0;
  std::vector<Outcome> of_one_seed_;
};

bool are_of_one_sweep(const Sweep& one, const Sweep& other) {
  SeedShare seeds = other.seeds;
  seeds.shard = one.seeds.shard;
  return one.fingerprint == other.fingerprint && one.seeds == seeds &&
         std::ranges::equal(one.entrants, other.entrants, {}, &Entrant::name, &Entrant::name);
}

std::vector<const ShardFile*> in_shard_order(const std::vector<ShardFile>& files) {
  const ShardFile& first = files.front();
  std::vector<const ShardFile*> ordered(first.sweep.seeds.shards);
  for (const ShardFile& file : files) {
    if (!are_of_one_sweep(first.sweep, file.sweep)) {
      throw InputError(file.name, "", "it is not a shard of the same sweep as " + first.name,
                       "run every shard with the same version, input, flags and N in --shard I/N");
    }
    if (const ShardFile* earlier = std::exchange(ordered[file.sweep.seeds.shard], &file)) {
      throw InputError(file.name, "",
                       fmt::format("shard {} is also in {}", file.sweep.seeds.shard, earlier->name),
                       "give each shard once");
    }
  }
  if (const auto gap = std::ranges::find(ordered, nullptr); gap != ordered.end()) {
    throw InputError("--merge", "",
                     fmt::format("shard {}/{} is missing", gap - ordered.begin(), ordered.size()),
                     "run it, and add its file");
  }
  return ordered;
}

}  // namespace

Sweep run_sweep(const Study& study, const SweepOptions& options) { return Sweeper(study, options).run(); }

Sweep merge_shards(const std::vector<ShardFile>& files) {
  const std::vector<const ShardFile*> shards = in_shard_order(files);
  Sweep whole = shards.front()->sweep;
  whole.seeds.shards = 1;
  for (std::size_t at = 0; at < whole.entrants.size(); ++at) {
    Entrant& entrant = whole.entrants[at];
    entrant.measures.clear();
    for (std::size_t position = 0; position < whole.seeds.count; ++position) {
      for (const SweptMeasure& measure : shards[position % shards.size()]->sweep.entrants[at].measures)
        record_value(entrant, measure.about, measure.values[position / shards.size()], position,
                     whole.seeds.count);
    }
  }
  summarise(whole);
  return whole;
}

}  // namespace plimsoll
