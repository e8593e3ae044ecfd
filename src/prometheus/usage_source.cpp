#include "prometheus/usage_source.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <ostream>

#include "formats/csv/unit_check.h"
#include "formats/csv/usage_reader.h"
#include "formats/usage/history_builder.h"
#include "model/input_error.h"
#include "prometheus/owners.h"

namespace plimsoll {
namespace {

using namespace prometheus;

// Far below the 11,000 points that Prometheus allows a series.
constexpr Steps kLongestPiece = std::chrono::days(1);
// About 30 MB of JSON.
constexpr std::size_t kPointsInAPiece = 1'000'000;
// Samples can reach the server late, as through remote write.
constexpr Steps kAskedAgain{3};
constexpr std::chrono::hours kStaleAfter{1};
constexpr std::size_t kMostStepsHeld = 500'000'000;

Scope scope_of(const Snapshot& snapshot, const Period& period, const std::stop_token& stop) {
  std::size_t containers = 1;
  for (const Pod& pod : snapshot.pods) containers += pod.spec->containers.size();
  std::set<std::string> spaces;
  for (const Workload& workload : snapshot.workloads) spaces.insert(workload.space);
  return {.period = period,
          .longest_piece = std::clamp(Steps(kPointsInAPiece / containers), Steps(1), kLongestPiece),
          .spaces = {spaces.begin(), spaces.end()},
          .stop = stop};
}

// Visits the samples that hold a value, and returns how many values it left out as impossible.
template <class Visitor>
std::size_t for_each_sample(const StoredContainer& container, const csv::NodeCeiling& ceiling,
                            Visitor visit) {
  std::size_t impossible = 0;
  const auto unless = [&](bool too_much, float value) {
    impossible += too_much ? 1 : 0;
    return too_much ? kUnknown : value;
  };
  StepTime time = container.first;
  for (const PerMetric<float>& values : container.values) {
    const samples::Sample sample{samples::sample_time(time),
                                 unless(ceiling.is_too_much_cpu(values.cpu), values.cpu),
                                 unless(ceiling.is_too_much_memory(values.memory), values.memory)};
    if (is_known(sample.cpu) || is_known(sample.memory)) visit(sample);
    time += Steps(1);
  }
  return impossible;
}

void require_fresh(std::string_view metric, samples::SampleTime newest, Timestamp now) {
  if (newest == 0) throw Unavailable(fmt::format("there is no {} usage for any pod of the cluster", metric));
  const Seconds age = now - Timestamp(Seconds(newest));
  if (age > kStaleAfter) {
    throw Unavailable(fmt::format("its {} usage is stale: the last sample is {} minutes old", metric,
                                  std::chrono::ceil<std::chrono::minutes>(age).count()));
  }
}

// Nine digits give back the same float.
std::string csv_cell(float value) { return is_known(value) ? fmt::format("{:.9g}", double{value}) : ""; }

}  // namespace

class PrometheusUsage::State {
 public:
  explicit State(const PrometheusOptions& options)
      : server(options), queries_(options), length_(std::chrono::ceil<Steps>(options.history)) {}

  void ask_what_is_new(const Snapshot& snapshot, Timestamp now, const std::stop_token& stop,
                       std::vector<std::string>& warnings) {
    const StepTime last = std::chrono::floor<Steps>(now);
    const StepTime first = last - length_ + Steps(1);
    store.drop_before(first);
    const Scope scope =
        scope_of(snapshot, {std::clamp(complete_until_ - kAskedAgain, first, last), last}, stop);

    bool names_no_pod = false;
    for (const Metric metric : {Metric::cpu, Metric::memory}) {
      server.ask(metric == Metric::cpu ? queries_.cpu : queries_.memory, scope,
                 [&](const LabelledSeries& series) {
                   names_no_pod |= !store.add_usage(metric, series);
                   if (store.steps_held() > kMostStepsHeld) {
                     throw Unavailable(
                         "the usage is past the limit of 500 million samples; lower --prometheus-history");
                   }
                 });
    }
    server.ask(queries_.oom_kills, scope,
               [&](const LabelledSeries& series) { names_no_pod |= !store.add_oom_kills(series); });
    if (names_no_pod)
      warnings.push_back(server.name() + ": left out series that lack a namespace or pod label");
    try {
      note_owners(snapshot, server, queries_, scope, store);
    } catch (const Unavailable& problem) {
      warnings.push_back(
          fmt::format("{}: pods that are gone are matched by name alone: {}", server.name(), problem.what()));
    }
  }

  History build_history(Snapshot& snapshot, Timestamp now, std::vector<std::string>& warnings) {
    samples::HistoryBuilder builder(snapshot, server.name());
    const csv::NodeCeiling ceiling(snapshot);
    csv::ValueCensus census;
    PerMetric<samples::SampleTime> newest{};
    std::size_t impossible = 0;
    for (const auto& [name, pod] : store.pods()) {
      if (pod.oom_killed_by) builder.add_oom_kill(builder.track(name.first, name.second, "", pod.owner));
      for (const auto& [container_name, container] : pod.containers) {
        const auto track = builder.track(name.first, name.second, container_name, pod.owner);
        impossible += for_each_sample(container, ceiling, [&](const samples::Sample& sample) {
          builder.add(track, sample);
          if (!track.is_kept()) return;
          census.count(sample, 0);
          if (is_known(sample.cpu)) newest.cpu = std::max(newest.cpu, sample.time);
          if (is_known(sample.memory)) newest.memory = std::max(newest.memory, sample.time);
        });
      }
    }
    if (impossible > 0) {
      warnings.push_back(fmt::format("{}: left out values over twice the size of the largest node ({})",
                                     server.name(), impossible));
    }
    History history = builder.build(Steps(1), warnings);
    complete_until_ = std::chrono::floor<Steps>(Timestamp(Seconds(std::min(newest.cpu, newest.memory))));
    require_fresh("CPU", newest.cpu, now);
    require_fresh("memory", newest.memory, now);
    if (census.memory_is_mostly_tiny()) throw Unavailable("most memory values are too small to be bytes");
    csv::warn_of_proportions(snapshot, history, server.name(), warnings);
    mark_oom_killed(snapshot, builder.oom_killed());
    return history;
  }

  Server server;
  SampleStore store;

 private:
  Queries queries_;
  Steps length_;
  StepTime complete_until_;
};

PrometheusUsage::PrometheusUsage(const PrometheusOptions& options)
    : state_(std::make_unique<State>(options)) {}

PrometheusUsage::~PrometheusUsage() = default;

FetchedUsage PrometheusUsage::fetch(Snapshot& snapshot, Timestamp now, const std::stop_token& stop) {
  FetchedUsage usage;
  try {
    state_->ask_what_is_new(snapshot, now, stop, usage.warnings);
    usage.answered = true;
    usage.history = state_->build_history(snapshot, now, usage.warnings);
  } catch (const Unavailable& problem) {
    usage.failure = state_->server.name() + ": " + problem.what();
  } catch (const InputError& problem) {
    usage.failure = absl::StrReplaceAll(problem.what(), {{"\n  fix: ", "; "}});
  }
  for (const std::string& warning : state_->server.take_warnings()) {
    usage.warnings.push_back(
        fmt::format("{} warns, so usage may be missing: {}", state_->server.name(), warning));
  }
  return usage;
}

void PrometheusUsage::write_csv(const Snapshot& snapshot, std::ostream& out) const {
  const samples::PodMatcher matcher(snapshot);
  const csv::NodeCeiling ceiling(snapshot);
  out << "timestamp,namespace,pod,container,cpu,memory,owner,oom_killed\n";
  for (const auto& [name, pod] : state_->store.pods()) {
    const auto match = matcher.match(name.first, name.second, pod.owner);
    if (!match) continue;
    const std::string owner = match->pod == kNoPod ? pod.owner : "";
    if (pod.oom_killed_by) {
      out << fmt::format("{},{},{},,,,{},true\n", samples::sample_time(*pod.oom_killed_by), name.first,
                         name.second, owner);
    }
    for (const auto& [container_name, container] : pod.containers) {
      const std::string names = fmt::format("{},{},{}", name.first, name.second, container_name);
      for_each_sample(container, ceiling, [&](const samples::Sample& sample) {
        out << fmt::format("{},{},{},{},{},\n", sample.time, names, csv_cell(sample.cpu),
                           csv_cell(sample.memory), owner);
      });
    }
  }
}

}  // namespace plimsoll
