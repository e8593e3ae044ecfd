#include "formats/usage/history_builder.h"

#include <absl/time/time.h>
#include <fmt/core.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_for_each.h>

#include <atomic>

#include "formats/shown.h"
#include "formats/usage/workload_history.h"
#include "model/input_error.h"

namespace plimsoll::samples {
namespace {

constexpr std::string_view kSandbox = "POD";
// So that a few samples, far apart, cannot ask for gigabytes.
constexpr std::size_t kFreeSteps = 20'000'000;
constexpr std::size_t kMostStepsForASample = 1000;

const Snapshot& no_cluster() {
  static const Snapshot kEmpty;
  return kEmpty;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string date(SampleTime time) {
  return absl::FormatTime("%Y-%m-%d %H:%M UTC", absl::FromUnixSeconds(time), absl::UTCTimeZone());
}

}  // namespace

HistoryBuilder::HistoryBuilder(const Snapshot& snapshot, std::string source)
    : snapshot_(snapshot),
      source_(std::move(source)),
      matcher_(snapshot),
      series_of_(snapshot.workloads.size()) {}

HistoryBuilder::HistoryBuilder(std::string source)
    : snapshot_(no_cluster()), source_(std::move(source)), matcher_(snapshot_), by_pod_(true) {}

PodMatch HistoryBuilder::lone_pod(std::string_view space, std::string_view pod) {
  const auto [entry, is_new] = lone_pods_.try_emplace({std::string(space), std::string(pod)});
  if (is_new) entry->second = series_of_.add({});
  return {entry->second};
}

HistoryBuilder::Track HistoryBuilder::track(std::string_view space, std::string_view pod,
                                            std::string_view container, std::string_view owner) {
  Track track;
  if (container == kSandbox) return track;
  std::optional<PodMatch> match = matcher_.match(space, pod, owner);
  const std::string name = fmt::format("{}/{}", space, pod);

  const std::scoped_lock lock(names_mutex_);
  if (series_.size() + unmatched_pods_.size() > kMostSeries) refuse(kMostSeries, "pods and containers");
  if (by_pod_) match = lone_pod(space, pod);
  if (!match) {
    unmatched_pods_.insert(name);
    track.unmatched_ = true;
    return track;
  }
  PodSeries*& series = series_by_name_[fmt::format("{}/{}/{}", name, container, index(match->workload))];
  if (series == nullptr) {
    series = &series_.emplace_back(
        PodSeries{.pod = std::string(pod), .container = std::string(container), .live_pod = match->pod});
    series_of_[match->workload].push_back(series);
  }
  track.samples_ = &series->samples;
  track.workload_ = match->workload;
  return track;
}

void HistoryBuilder::refuse(std::size_t limit, std::string_view what) const {
  throw InputError(source_, "",
                   fmt::format("the usage is past the limit of {} million {}", limit / 1'000'000, what),
                   "export fewer days, or one row for each pod every five minutes");
}

void HistoryBuilder::reject_as_empty() const {
  if (!series_.empty() || unmatched_pods_.empty()) {
    throw InputError(source_, "", "there is no CPU or memory value for any pod of the cluster",
                     "check that the export returned data");
  }
  // The live pod whose name is the most alike shows best how the two differ.
  const std::string& example = *unmatched_pods_.begin();
  const std::string_view name = std::string_view(example).substr(example.find('/') + 1);
  const auto alike = std::ranges::max_element(snapshot_.pods, {}, [&](const Pod& pod) {
    return std::ranges::mismatch(pod.name, name).in1 - pod.name.begin();
  });
  throw InputError(
      source_, "",
      fmt::format("the usage matches no pod: it has {}, while the cluster has {}", shown(example),
                  alike == snapshot_.pods.end() ? "no pods" : shown(alike->key())),
      "take both from the same cluster, and give each pod's namespace and full name");
}

void HistoryBuilder::settle(const std::vector<PodSeries*>& all, std::vector<std::string>& warnings) const {
  std::atomic<std::size_t> disputed = 0;
  tbb::parallel_for_each(all, [&](PodSeries* series) { disputed += series->samples.settle(); });
  // Restarts leave a few. This many may be containers, whose sum would be more than the largest.
  if (disputed > samples_ / 10 + 10) {
    warnings.push_back(
        fmt::format("{}: in {} cases a pod has differing rows for one time, and the larger is used; if they "
                    "are its containers, name them in a column titled container",
                    source_, disputed.load()));
  }
}

void HistoryBuilder::trim(const std::vector<PodSeries*>& all, std::vector<std::string>& warnings) const {
  const Window window = choose_window(all);
  if (!window.leaves_samples_out) return;
  std::atomic<std::size_t> before = 0;
  std::atomic<std::size_t> after = 0;
  tbb::parallel_for_each(all, [&](PodSeries* series) {
    const SampleLog::Dropped dropped = series->samples.keep(window.first, window.last);
    before += dropped.before;
    after += dropped.after;
  });
  if (before > 0) {
    warnings.push_back(fmt::format(
        "{}: left out {} from before {}, as too old or far from the rest; the last {} days are used", source_,
        counted(before, "sample"), date(window.first), kLongestHistory.count()));
  }
  if (after > 0) {
    warnings.push_back(fmt::format(
        "{}: left out {} dated days or more after the rest, which ends at {}; check the timestamps", source_,
        counted(after, "sample"), date(window.last)));
  }
}

TimeGrid HistoryBuilder::choose_grid(Seconds finest_step, std::vector<std::string>& warnings) {
  if (samples_ == 0) reject_as_empty();
  if (!unmatched_pods_.empty()) {
    warnings.push_back(fmt::format("{}: left out {} of {} that matched no workload, such as {}", source_,
                                   counted(unmatched_samples_, "row"), counted(unmatched_pods_.size(), "pod"),
                                   shown(*unmatched_pods_.begin())));
  }

  std::vector<PodSeries*> all;
  all.reserve(series_.size());
  for (PodSeries& series : series_) all.push_back(&series);
  settle(all, warnings);
  trim(all, warnings);
  return {all, finest_step};
}

History HistoryBuilder::build(Seconds finest_step, std::vector<std::string>& warnings) {
  const TimeGrid grid = choose_grid(finest_step, warnings);
  History history{.start = grid.start(), .step = grid.step(), .steps = grid.steps()};
  history.workloads.resize(snapshot_.workloads.size());
  tbb::parallel_for(std::size_t{0}, series_of_.size(), [&](std::size_t position) {
    const auto id = id_at<WorkloadId>(position);
    history.workloads[id] =
        fold_workload(snapshot_, snapshot_.workloads[id], std::move(series_of_[id]), grid);
  });
  return history;
}

UsageByPod HistoryBuilder::build_by_pod(Seconds finest_step, std::vector<std::string>& warnings) {
  const TimeGrid grid = choose_grid(finest_step, warnings);
  // Each pod takes every step, however short its life.
  if (grid.steps() * lone_pods_.size() > kMostSamples) refuse(kMostSamples, "steps of pods");
  if (grid.steps() * series_.size() > kFreeSteps + kMostStepsForASample * samples_) {
    throw InputError(
        source_, "",
        fmt::format("{} are spread over {} of {} s, which is past the limit of {} steps for each",
                    counted(samples_, "sample"), counted(grid.steps() * series_.size(), "step"),
                    grid.step().count(), kMostStepsForASample),
        "add --step 5m or longer, or leave out the pods that ran only briefly");
  }
  UsageByPod usage{.start = grid.start(), .step = grid.step(), .steps = grid.steps()};
  std::vector<WorkloadId> ids;
  for (const auto& [names, id] : lone_pods_) {
    usage.pods.push_back({names.first, names.second});
    ids.push_back(id);
  }
  tbb::parallel_for(std::size_t{0}, ids.size(), [&](std::size_t at) {
    usage.pods[at].usage = fold_workload(snapshot_, {}, std::move(series_of_[ids[at]]), grid).usage;
  });
  std::erase_if(usage.pods, [](const PodUsage& pod) { return pod.usage.cpu.empty(); });
  return usage;
}

}  // namespace plimsoll::samples
