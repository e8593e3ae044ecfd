#include "formats/sweep_reader.h"

#include <absl/strings/numbers.h>

#include <cmath>

#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"
#include "formats/objects/field.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

constexpr const char* kRunTheShardAgain =
    "save the whole standard output of `plimsoll simulate ... --shard I/N -o json`";
constexpr std::size_t kLargestSweepFile = std::size_t{512} << 20;
constexpr std::size_t kMostSweptMeasures = 256;

std::size_t sweep_count(Field parent, std::string_view key, std::size_t least, std::size_t most) {
  const std::int64_t count = parent[key].int64(-1);
  if (std::cmp_less(count, least) || std::cmp_greater(count, most))
    parent.fail(std::string(key) + " is missing or out of range", kRunTheShardAgain);
  return static_cast<std::size_t>(count);
}

Entrant read_entrant(Field result, const SeedShare& seeds) {
  Entrant entrant{result["case"].string(), result["policy"].string(), result["rebalance"].flag(),
                  result["resize"].flag()};
  const std::vector<Field> runs = result["runs"].items();
  const std::vector<Member> measures = result["measures"].members();
  if (runs.size() != seeds.size()) result.fail("the runs are not those of its shard", kRunTheShardAgain);
  if (measures.size() > kMostSweptMeasures) result.fail("there are too many measures", kRunTheShardAgain);
  for (std::size_t position = 0; position < runs.size(); ++position)
    sweep_count(runs[position], "seed", seeds.at(position), seeds.at(position));
  for (const auto& [key, about] : measures) {
    const std::string_view better = about["better"].text();
    if (!better.empty() && better != "lower" && better != "higher" && better != "neither")
      about["better"].fail("expected lower, higher or neither", kRunTheShardAgain);
    SweptMeasure& measure = entrant.measures.emplace_back();
    measure.about = {.key = std::string(key),
                     .title = about["title"].string(),
                     .better = better == "lower"    ? Better::lower
                               : better == "higher" ? Better::higher
                                                    : Better::neither,
                     .timed = about["timed"].flag()};
    for (const Field run : runs) {
      double& value = measure.values.emplace_back(std::nan(""));
      if (const Field given = run[key]; given && !absl::SimpleAtod(given.numeral(), &value))
        given.fail("expected a number", kRunTheShardAgain);
    }
  }
  return entrant;
}

Sweep decode_sweep(Field root) {
  if (!root.is_object() || root["results"].size() == 0)
    root.fail("it holds no results of `simulate`", kRunTheShardAgain);
  if (root["version"].int64() != kSweepVersion)
    root["version"].fail("it is of another version", "merge with the plimsoll that ran the shards");
  Sweep sweep{.study = root["study"].string(),
              .synthetic = root["synthetic"].flag(),
              .fingerprint = root["fingerprint"].string(),
              .notes = root["notes"].strings(),
              .columns = root["columns"].strings()};
  SeedShare& seeds = sweep.seeds;
  seeds.first = sweep_count(root, "firstSeed", 0, kLargestSeed);
  seeds.count = sweep_count(root, "seeds", 1, kMostSeeds);
  seeds.shards = sweep_count(root, "shards", 1, seeds.count);
  seeds.shard = sweep_count(root, "shard", 0, seeds.shards - 1);
  for (const Field result : root["results"].items()) sweep.entrants.push_back(read_entrant(result, seeds));
  return sweep;
}

}  // namespace

Sweep read_sweep(const std::string& path) {
  InputFile file(path);
  const ReadLimits limits{.file_bytes = kLargestSweepFile,
                          .object_bytes = kLargestSweepFile,
                          .fragment_bytes = kLargestSweepFile};
  const std::unique_ptr<Splitter> splitter = split_json(file, limits);
  const std::optional<Fragment> text = next_fragment(*splitter, file.name(), kRunTheShardAgain);
  JsonParser parser;
  const std::optional<Field> root = text ? parser.parse(text->json) : std::nullopt;
  if (!root || next_fragment(*splitter, file.name(), kRunTheShardAgain))
    throw InputError(file.name(), "", "it is not one whole JSON document", kRunTheShardAgain);
  try {
    return decode_sweep(*root);
  } catch (const FieldError& error) {
    throw InputError(file.name(), root->path_to(error.field), error.what(), kRunTheShardAgain);
  }
}

}  // namespace plimsoll
