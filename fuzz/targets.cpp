#include "targets.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "formats/csv/number_cell.h"
#include "formats/csv/power_reader.h"
#include "formats/csv/price_reader.h"
#include "formats/csv/time_cell.h"
#include "formats/csv/traffic_reader.h"
#include "formats/csv/usage_reader.h"
#include "formats/documents/bracket_scanner.h"
#include "formats/documents/document.h"
#include "formats/documents/dump_reader.h"
#include "formats/duration.h"
#include "formats/model_file.h"
#include "formats/objects/aims.h"
#include "formats/objects/dependencies.h"
#include "formats/quantity.h"
#include "formats/scenario/scenario_reader.h"
#include "formats/sweep_reader.h"
#include "formats/swf_reader.h"
#include "http/url.h"
#include "kube/kubeconfig.h"
#include "live/webhook_review.h"
#include "model/input_error.h"
#include "prometheus/reply.h"

namespace plimsoll::fuzz {
namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "it must hold that %s\n", what);
  std::abort();
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }
bool mentions(const std::string& input, std::string_view word) {
  return input.find(word) != std::string::npos;
}

// The path of the one file, in memory, which now holds `input`.
std::string saved(const std::string& input) {
  static const int kFile = memfd_create("input", 0);
  require(ftruncate(kFile, 0) == 0 && pwrite(kFile, input.data(), input.size(), 0) == std::ssize(input),
          "the input can be saved");
  return "/proc/self/fd/" + std::to_string(kFile);
}

// The keys of its nodes and pods; nothing when it is refused.
std::optional<std::string> dump_outline(const std::string& path, const ReadLimits& limits) try {
  InputFile file(path);
  DumpReader reader(limits);
  reader.read(file);
  const Snapshot snapshot = std::move(reader).finish();
  std::string outline = std::to_string(ignored_aims(snapshot).size());
  for (const Node& node : snapshot.nodes) outline += node.name + "\n";
  for (const Pod& pod : snapshot.pods) outline += pod.key() + "\n";
  return outline;
} catch (const InputError&) {
  return std::nullopt;
}

bool dump(const std::string& input) {
  constexpr std::size_t kAliasBytes = 100'000;  // so that a bomb does not take all the time
  const std::string path = saved(input);
  const auto whole = dump_outline(path, {.alias_bytes = kAliasBytes});
  require(dump_outline(path, {.alias_bytes = kAliasBytes, .fragment_bytes = 1}) == whole,
          "a dump reads the same however it is cut");
  return whole.has_value();
}

bool brackets(const std::string& input) {
  std::vector<std::size_t> expected;
  bool in_string = false;
  bool escaped = false;
  for (std::size_t at = 0; at < input.size(); ++at) {
    if (input[at] == '"' && !escaped) in_string = !in_string;
    if (!in_string && mentions("{}[]", {&input[at], 1})) expected.push_back(at);
    escaped = input[at] == '\\' && !escaped;
  }
  const auto found = BracketScanner(INT32_MAX, INT32_MAX).scan(input);
  require(std::ranges::equal(found, expected, {}, &BracketScanner::Bracket::offset),
          "the scanner agrees with a byte-by-byte scan");
  return !found.empty();
}

// As the live loop decodes it, with what a plan leaves out.
bool object(const std::string& input) try {
  static JsonParser parser;
  static SharedParts shared;
  const Field root = parser.parse(input).value_or(Field());
  return decode_object(root, type_of(root), shared).has_value();
} catch (const FieldError&) {
  return false;
}

bool annotation(const std::string& input) {
  Owner owner{.space = "shop", .name = "web"};
  read_dependencies(input, owner);
  for (const NamedFlow& flow : owner.dependencies)
    require(is_amount(flow.bytes_per_second), "a rate is an amount");

  static JsonParser parser;
  const Field annotations = parser.parse(input).value_or(Field());
  const auto aims = annotations.is_object() ? read_aims(annotations) : nullptr;
  if (!aims) return !owner.dependencies.empty();
  require(aims->duration.value_or(Seconds(1)) > Seconds(0) && aims->least_cpu <= aims->most_cpu,
          "aims are in range");
  return aims->faults.empty();
}

bool quantity(const std::string& input) {
  const ParsedQuantity whole = parse_quantity(input, QuantityScale::whole);
  const ParsedQuantity milli = parse_quantity(input, QuantityScale::milli);
  if (milli.fault != QuantityFault::none) return whole.fault == QuantityFault::none;
  require(whole.fault == QuantityFault::none && whole.value == (milli.value + 999) / 1000,
          "a quantity is the same at each scale, rounded up");
  return true;
}

bool duration(const std::string& input) { return to_duration(input).has_value(); }

// Reads rows of one cell, in a table with each of two separators.
bool cells(const std::string& input, csv::RowVisitor visit) {
  for (const char separator : {';', '\t'})
    csv::split_rows({input}, {"cells", separator, {"cell"}, {0}}, visit);
  return true;
}

bool number_cell(const std::string& input) {
  using enum csv::Unit;
  csv::DecimalMarks marks;
  return cells(input, [&](const csv::Row& row) {
    const auto unit = std::array{cores, bytes, rate, money, watts}[(row.line() - 1) % 5];
    const double amount = csv::read_amount(row, 0, row[0], unit);
    require(std::isnan(amount) || is_amount(amount), "a cell is an amount or unknown");
    marks.check(row, 0);
  });
}

bool time_cell(const std::string& input) {
  csv::TimeReader reader({.serial_days = true});
  return cells(input, [&](const csv::Row& row) {
    const Timestamp time = reader.read(row, 0);
    require(csv::TimeReader({.serial_days = true}).read(row, 0) == time, "remembered minutes change nothing");
  });
}

bool usage(const std::string& input) {
  std::vector<std::string> warnings;
  const UsageByPod read = read_usage_by_pod(saved(input), kDefaultFinestStep, warnings);
  for (const PodUsage& pod : read.pods) {
    require(pod.usage.cpu.size() == read.steps && pod.usage.memory.size() == read.steps,
            "a pod has every step");
    require(std::ranges::all_of(pod.usage.cpu, [](float cpu) { return !is_known(cpu) || is_amount(cpu); }),
            "CPU is an amount or unknown");
  }
  return true;
}

bool traffic(const std::string& input) {
  for (const NamedFlow& flow : read_traffic(saved(input)))
    require(is_amount(flow.bytes_per_second), "a rate is an amount");
  return true;
}

bool prices(const std::string& input) {
  for (const PriceRow& row : read_prices(saved(input)))
    require(is_amount(row.hourly), "a price is an amount");
  return true;
}

bool power(const std::string& input) {
  for (const PowerRow& row : read_power(saved(input))) {
    const std::vector<double>& watts = row.curve.watts;
    require(watts.size() > 1 && std::ranges::all_of(watts, is_amount) && std::ranges::is_sorted(watts),
            "a curve rises");
  }
  return true;
}

bool swf(const std::string& input) {
  InputFile file(saved(input));
  const JobTrace trace = read_swf(file);
  for (const TracedJob& job : trace.jobs)
    require(job.submitted >= Seconds(0) && job.run_time > Seconds(0) && job.processors > 0, "a job ran");
  return !scenario::scenario_of(trace, {}).nodes.empty();
}

// A trace is another file, which the input must not get to choose.
bool scenario_file(const std::string& input) {
  return !mentions(input, "trace") && !read_scenario(saved(input)).nodes.empty();
}

bool model(const std::string& input) {
  for (const auto& [name, tensor] : read_model(saved(input)).weights) {
    require(tensor.values.size() == tensor.rows * tensor.columns &&
                std::ranges::all_of(tensor.values, [](float value) { return std::isfinite(value); }),
            "a table is full of finite numbers");
  }
  return true;
}

bool sweep(const std::string& input) {
  const Sweep read = read_sweep(saved(input));
  for (const Entrant& entrant : read.entrants) {
    for (const SweptMeasure& measure : entrant.measures)
      require(measure.values.size() == read.seeds.size(), "a measure has a value for each seed");
  }
  return true;
}

// Finding a connection opens none, and runs no plugin. It would read a certificate-authority's file.
bool kubeconfig(const std::string& input) {
  for (std::size_t at = 0; (at = input.find("authority", at)) != std::string::npos; ++at) {
    if (!std::string_view(input).substr(at).starts_with("authority-data")) return false;
  }
  const Connection connection = find_connection({.kubeconfig = saved(input)});
  const std::optional<std::string> origin = url_origin(connection.server);
  require(origin && (origin->starts_with("https:") || (connection.token.empty() && !connection.plugin)),
          "credentials go only over TLS");
  return true;
}

bool prometheus_reply(const std::string& input) {
  using namespace prometheus;
  const Period period{StepTime(Steps(1)), StepTime(Steps(6'000'000))};
  const auto check = [&](const LabelledSeries& series) {
    for (const Point& point : series.points) {
      require(is_amount(point.value) && point.time >= period.first && point.time <= period.last,
              "a point is an amount within the period");
    }
  };
  return read_reply(input, period, check).succeeded;
}

bool review(const std::string& input) {
  const std::optional<std::string> answer = answer_review(input, {"plimsoll", "plimsoll-system", true});
  static JsonParser parser;
  require(!answer || parser.parse(*answer).value_or(Field())["response"]["allowed"].flag(),
          "the webhook allows");
  return answer.has_value();
}

bool url(const std::string& input) {
  const std::optional<std::string> origin = url_origin(input);
  require(
      !origin || (url_origin(*origin) == origin && Url(*origin).is_loopback() == Url(input).is_loopback()),
      "an origin names the host of its URL");
  return origin.has_value();
}

constexpr auto kTargets = std::to_array<Target>({
    {"annotation", annotation},
    {"brackets", brackets},
    {"dump-json", dump},
    {"dump-yaml", dump},
    {"duration", duration},
    {"kubeconfig", kubeconfig},
    {"model", model},
    {"number-cell", number_cell},
    {"object", object},
    {"power", power},
    {"prices", prices},
    {"prometheus-reply", prometheus_reply},
    {"quantity", quantity},
    {"review", review},
    {"scenario", scenario_file},
    {"sweep", sweep},
    {"swf", swf},
    {"time-cell", time_cell},
    {"traffic", traffic},
    {"url", url},
    {"usage", usage},
});

}  // namespace

bool Target::accepts(const std::string& input) const try {
  return parse(input);
} catch (const InputError& error) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
  require(std::ranges::count_if(std::string_view(error.what()), is_control) == 1,
          "a message has no control character but the line feed before its remedy");
  return false;
}

std::span<const Target> targets() { return kTargets; }

}  // namespace plimsoll::fuzz
