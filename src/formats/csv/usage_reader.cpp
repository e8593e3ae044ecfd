#include "formats/csv/usage_reader.h"

#include <absl/strings/ascii.h>
#include <tbb/enumerable_thread_specific.h>

#include "formats/csv/number_cell.h"
#include "formats/csv/time_cell.h"
#include "formats/csv/unit_check.h"
#include "formats/usage/history_builder.h"

namespace plimsoll {
namespace {

using namespace csv;
using namespace samples;

enum : std::size_t { kTime, kNamespace, kPod, kContainer, kCpu, kMemory, kOwner, kOomKilled };

// Kubernetes allows no longer name.
constexpr std::size_t kLongestName = 253;

using Track = HistoryBuilder::Track;
using Names = std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>;

struct Seen {
  std::string space;
  std::string pod;
  std::string container;
  std::string owner;
  Track track;
  Seen* next = nullptr;  // in the row after this one's last

  [[nodiscard]] Names names() const { return {space, pod, container, owner}; }
};

// The rows of one chunk.
struct Parsed {
  std::vector<std::pair<Track, Sample>> samples;
  std::vector<Track> oom_kills;
  ValueCensus census;
  DecimalMarks marks;
};

bool says_oom_killed(const Row& row) {
  if (row[kOomKilled].empty()) return false;
  const std::string word = keyword(row[kOomKilled]);
  if (word == "true" || word == "1") return true;
  if (word == "false" || word == "0") return false;
  row.reject(kOomKilled, "is neither true nor false", "write true, false or nothing");
}

// Tabs, unlike semicolons, do not say which the decimal mark is. Only a suffix puts a point in doubt.
void check_decimal_marks(const Row& row, DecimalMarks& marks) {
  for (const std::size_t column : {kCpu, kMemory}) {
    const std::string_view text = row[column];
    if (text.find(',') != std::string_view::npos || (!text.empty() && absl::ascii_isalpha(text.back())))
      marks.check(row, column);
  }
}

// One for each thread, which asks the shared builder only about names that are new to it.
class RowParser {
 public:
  RowParser(HistoryBuilder& builder, const NodeCeiling& ceiling, TimeDialect dialect)
      : builder_(builder), ceiling_(ceiling), times_(dialect) {}

  Parsed parse(Table::Rows rows) {
    Parsed parsed;
    parsed.samples.reserve(most_rows_);
    rows([&](const Row& row) { parse_row(row, parsed); });
    most_rows_ = std::max(most_rows_, parsed.samples.size());
    return parsed;
  }

 private:
  void parse_row(const Row& row, Parsed& parsed) {
    Sample sample{.time = sample_time(times_.read(row, kTime))};
    const Track track = track_of(row);
    const double cpu = read_amount(row, kCpu, row[kCpu], Unit::cores);
    const double memory = read_amount(row, kMemory, row[kMemory], Unit::bytes);
    if (row.separator() == '\t') check_decimal_marks(row, parsed.marks);
    if (track.is_kept()) {
      sample.cpu = ceiling_.cpu(row, kCpu, cpu);
      sample.memory = ceiling_.memory(row, kMemory, memory);
      parsed.census.count(sample, row.line());
    }
    parsed.samples.emplace_back(track, sample);
    if (says_oom_killed(row)) parsed.oom_kills.push_back(track);
  }

  // Whether rows are ordered by pod or by time, the same names tend to follow each other again.
  Track track_of(const Row& row) {
    const Names names(row[kNamespace], row[kPod], row[kContainer], row[kOwner]);
    if (last_->next == nullptr || last_->next->names() != names) last_->next = &look_up(row, names);
    last_ = last_->next;
    return last_->track;
  }

  Seen& look_up(const Row& row, const Names& names) {
    if (const auto known = by_names_.find(names); known != by_names_.end()) return *known->second;
    for (const std::size_t column : {kNamespace, kPod, kContainer}) {
      if (row[column].size() > kLongestName)
        row.reject(column, "is too long for a name", "check the order of the columns");
      if (std::ranges::any_of(row[column], absl::ascii_iscntrl))
        row.reject(column, "has a control character", "export the names as plain text, without colours");
    }
    const auto& [space, pod, container, owner] = names;
    Seen& seen = seen_.emplace_back(Seen{std::string(space), std::string(pod), std::string(container),
                                         std::string(owner), builder_.track(space, pod, container, owner)});
    by_names_.emplace(seen.names(), &seen);
    return seen;
  }

  HistoryBuilder& builder_;
  const NodeCeiling& ceiling_;
  TimeReader times_;
  std::deque<Seen> seen_{1};  // the first precedes all rows
  Seen* last_ = &seen_.front();
  absl::flat_hash_map<Names, Seen*> by_names_;
  std::size_t most_rows_ = 0;
};

void read_samples(Table& table, const Snapshot& snapshot, HistoryBuilder& builder) {
  const NodeCeiling ceiling(snapshot);
  const TimeDialect dialect = find_time_dialect(table, kTime);
  tbb::enumerable_thread_specific<RowParser> parsers(std::ref(builder), std::cref(ceiling), dialect);
  ValueCensus census;
  table.read_in_parallel([&](Table::Rows rows) {
    return [&builder, &census, parsed = parsers.local().parse(rows)] {
      for (const auto& [track, sample] : parsed.samples) builder.add(track, sample);
      for (const Track track : parsed.oom_kills) builder.add_oom_kill(track);
      census += parsed.census;
    };
  });
  census.check(table.name());
}

std::span<const Column> usage_columns() {
  static const Column kColumns[] = {{"timestamp", {"time", "date_time", "date"}},
                                    {"namespace"},
                                    {"pod", {"pod_name"}},
                                    {"container", {"container_name"}, false},
                                    {"cpu", {"cpu_cores"}},
                                    {"memory", {"memory_bytes"}},
                                    {"owner", {}, false},
                                    {"oom_killed", {}, false}};
  return kColumns;
}

}  // namespace

UsageFile read_usage(const std::string& path, const Snapshot& snapshot, Seconds finest_step) {
  Table table(path, usage_columns());
  HistoryBuilder builder(snapshot, table.name());
  read_samples(table, snapshot, builder);

  UsageFile usage{.oom_killed = builder.oom_killed()};
  usage.history = builder.build(finest_step, usage.warnings);
  warn_of_proportions(snapshot, usage.history, table.name(), usage.warnings);
  return usage;
}

UsageByPod read_usage_by_pod(const std::string& path, Seconds finest_step,
                             std::vector<std::string>& warnings) {
  Table table(path, usage_columns());
  HistoryBuilder builder(table.name());
  read_samples(table, {}, builder);
  return builder.build_by_pod(finest_step, warnings);
}

void mark_oom_killed(Snapshot& snapshot, const std::vector<WorkloadId>& workloads) {
  for (const WorkloadId workload : workloads) {
    for (const PodId pod : snapshot.workloads[workload].pods) snapshot.pods[pod].oom_killed = true;
  }
}

}  // namespace plimsoll
