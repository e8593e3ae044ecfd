#include "formats/swf_reader.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <cmath>

#include "formats/shown.h"
#include "model/input_error.h"
#include "model/ordering.h"

namespace plimsoll {
namespace swf {
namespace {

constexpr std::size_t kFields = 18;
constexpr std::size_t kLongestLine = std::size_t{64} << 10;
constexpr std::size_t kLargestText = std::size_t{1} << 30;
constexpr double kLongestRun = 366 * 86400.0;

// A field that is read. Positions count from 1, as in the format's definition.
struct Column {
  std::size_t position;
  const char* name;
  double most;
  bool whole = false;
};

constexpr Column kNumber{1, "job number", 1e15, true};
constexpr Column kSubmitted{2, "submit time", 1e10};
constexpr Column kRunTime{4, "run time", kLongestRun};
constexpr Column kAllocated{5, "allocated processors", 1e8, true};
constexpr Column kUsedMemory{7, "used memory", 1e12};
constexpr Column kRequested{8, "requested processors", 1e8, true};
constexpr Column kRequestedTime{9, "requested time", 1e15};
constexpr Column kRequestedMemory{10, "requested memory", 1e12};
constexpr Column kStatus{11, "status", 5, true};

// A job that was preempted may have a line for each part of its run.
constexpr int kFirstPartStatus = 2;
constexpr int kLastPartStatus = 4;
constexpr int kCancelled = 5;

// Negative where it is unknown.
struct Record {
  std::int64_t number = 0;
  double submitted = 0;
  double run_time = 0;
  double requested_time = 0;
  double processors = 0;
  double kilobytes = 0;
  int status = 0;

  [[nodiscard]] bool ran() const {
    return submitted >= 0 && processors > 0 && (run_time > 0 || (run_time == 0 && status != kCancelled));
  }
};

class Reader {
 public:
  explicit Reader(InputFile& file) : file_(file), trace_{.source = file.name()} {}

  JobTrace read() && {
    read_lines();
    // A line for the whole job makes its parts redundant.
    for (const Record& whole : wholes_) part_positions_.erase(whole.number);
    for (const Record& parts : joined_parts_) {
      if (part_positions_.contains(parts.number)) wholes_.push_back(parts);
    }
    trace_.left_out = std::erase_if(wholes_, [](const Record& record) { return !record.ran(); });
    if (wholes_.empty())
      throw InputError(file_.name(), "", "it holds no job that ran",
                       "give each job a line with its submit time, run time and processors");
    stable_sort_by(wholes_, std::less(),
                   [](const Record& job) { return std::pair(job.submitted, job.number); });
    trace_.jobs.reserve(wholes_.size());
    for (const Record& record : wholes_) trace_.jobs.push_back(as_job(record));
    return std::move(trace_);
  }

 private:
  [[nodiscard]] TracedJob as_job(const Record& record) const {
    const auto seconds = [](double time) { return Seconds(std::max(std::llround(time), 1LL)); };
    // Logs write a huge number for "no limit".
    const bool has_estimate = record.requested_time > 0 && record.requested_time <= kLongestRun;
    return {.submitted = Seconds(std::llround(record.submitted - wholes_.front().submitted)),
            .run_time = seconds(record.run_time),
            .requested = has_estimate ? seconds(record.requested_time) : Seconds{0},
            .memory = {std::llround(std::max(record.kilobytes, 0.0) * 1024)},
            .processors = std::llround(record.processors)};
  }

  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const {
    throw InputError(file_.name(), fmt::format("line {}", line_), problem, remedy);
  }

  void read_lines() {
    std::string block(kLongestLine, '\0');
    std::string line;
    char previous = 0;
    std::size_t total = 0;
    while (const std::size_t size = file_.read(block)) {
      total += size;
      if (total > kLargestText) fail("the trace is larger than the limit of 1 GiB", "split it");
      for (const char letter : std::string_view(block).substr(0, size)) {
        if (std::exchange(previous, letter) == '\r' && letter == '\n') continue;
        if (letter == '\n' || letter == '\r') {
          take_line(line);
          line.clear();
          ++line_;
        } else if (line.push_back(letter); line.size() > kLongestLine) {
          fail("the line is longer than the limit of 64 KiB", "give a text file with one job on each line");
        }
      }
    }
    take_line(line);
  }

  void take_line(const std::string& line) {
    if (absl::StrContains(line, '\0')) fail("this is not plain text", "unpack the file, or save it as UTF-8");
    const std::size_t comment = line.find(';');
    fields_ = absl::StrSplit(line.substr(0, comment), absl::ByAnyChar(" \t"), absl::SkipEmpty());
    if (!fields_.empty()) return take_record();
    if (comment != std::string::npos) take_header(line.substr(comment + 1));
  }

  // Such as "MaxNodes: 128 (96 32)", with its partitions, or "MaxProcs: UNKNOWN".
  void take_header(const std::string& comment) {
    const std::vector<std::string> words =
        absl::StrSplit(comment, absl::ByAnyChar(" \t:("), absl::SkipEmpty());
    if (words.size() < 2 || !absl::StrContains(comment, ':') || !absl::ascii_isdigit(words[1].front()))
      return;
    for (const auto& [label, count] :
         {std::pair("MaxNodes", &trace_.nodes), {"MaxProcs", &trace_.processors}}) {
      if (*count > 0 || !absl::EqualsIgnoreCase(words[0], label)) continue;
      if (!absl::SimpleAtoi(words[1], count) || static_cast<double>(*count) > kAllocated.most)
        fail(fmt::format("{} {} is not a count in range", label, shown(words[1])),
             fmt::format("write up to {:.0f}, in digits alone", kAllocated.most));
    }
  }

  [[nodiscard]] double value_of(const Column& column) const {
    const std::string& text = fields_[column.position - 1];
    double value = 0;
    if (!absl::SimpleAtod(text, &value) || !std::isfinite(value) || value > column.most ||
        (column.whole && value != std::floor(value))) {
      fail(fmt::format("field {}, the {}: {} is not a {}number in range", column.position, column.name,
                       shown(text), column.whole ? "whole " : ""),
           fmt::format("write up to {:.0f}{}, or -1 if it is unknown", column.most,
                       column.whole ? ", in digits alone" : ", with a point for decimals"));
    }
    return value < 0 ? -1 : value;
  }

  [[nodiscard]] double first_known(const Column& preferred, const Column& other) const {
    const double value = value_of(preferred);
    const double second = value_of(other);
    return value > 0 ? value : second;
  }

  void take_record() {
    // Some tools add fields of their own. A count that varies means that some line's fields have slipped.
    if (width_ == 0) width_ = std::max(fields_.size(), kFields);
    if (fields_.size() != width_)
      fail(fmt::format("expected {} fields, and found {}", width_, fields_.size()),
           "separate fields by spaces or tabs, write -1 for what is unknown, and start comments with ;");
    if (wholes_.size() + joined_parts_.size() == kMostTracedJobs)
      fail(fmt::format("there are more jobs than the limit of {}", fmt::group_digits(kMostTracedJobs)),
           "split the trace");
    const Record record{.number = std::llround(value_of(kNumber)),
                        .submitted = value_of(kSubmitted),
                        .run_time = value_of(kRunTime),
                        .requested_time = value_of(kRequestedTime),
                        .processors = first_known(kAllocated, kRequested),
                        .kilobytes = first_known(kRequestedMemory, kUsedMemory),
                        .status = static_cast<int>(value_of(kStatus))};
    if (record.status < kFirstPartStatus || record.status > kLastPartStatus) return wholes_.push_back(record);
    const auto [known, added] = part_positions_.try_emplace(record.number, joined_parts_.size());
    if (added) return joined_parts_.push_back(record);
    Record& job = joined_parts_[known->second];
    if (job.submitted < 0 || (record.submitted >= 0 && record.submitted < job.submitted))
      job.submitted = record.submitted;
    if (record.run_time >= 0)
      job.run_time = std::min(std::max(job.run_time, 0.0) + record.run_time, kLongestRun);
    job.processors = std::max(job.processors, record.processors);
    job.kilobytes = std::max(job.kilobytes, record.kilobytes);
  }

  InputFile& file_;
  JobTrace trace_;
  std::size_t line_ = 1;
  std::size_t width_ = 0;
  std::vector<std::string> fields_;
  std::vector<Record> wholes_;
  std::vector<Record> joined_parts_;
  absl::flat_hash_map<std::int64_t, std::size_t> part_positions_;  // by job number
};

}  // namespace
}  // namespace swf

bool is_swf(InputFile& file) {
  if (absl::EndsWithIgnoreCase(file.name(), ".swf") || absl::EndsWithIgnoreCase(file.name(), ".swf.gz"))
    return true;
  std::string start = file.peek(swf::kLongestLine);
  absl::StripLeadingAsciiWhitespace(&start);
  return start.starts_with(';') || absl::ascii_isdigit(start[0]);
}

JobTrace read_swf(InputFile& file) { return swf::Reader(file).read(); }

}  // namespace plimsoll
