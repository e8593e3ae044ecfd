#include "formats/model_file.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "formats/documents/text_errors.h"
#include "formats/input_file.h"
#include "formats/objects/field.h"
#include "formats/whole_file.h"

namespace plimsoll {
namespace {

constexpr std::string_view kModelFormat = "plimsoll-model";
constexpr std::int64_t kModelVersion = 1;
// The largest model that plimsoll trains takes under 1 MiB.
constexpr std::size_t kLargestModelFile = 16 * kMebibyte;
constexpr const char* kTrainAgain = "use a file that --save-model wrote, without editing it";

// A value of the file, with its key for messages.
class ModelKey {
 public:
  ModelKey(const std::string& file, std::string key, Field field)
      : file_(file), key_(std::move(key)), field_(field) {}

  [[noreturn]] void fail(const std::string& problem, const std::string& remedy = kTrainAgain) const {
    throw InputError(file_, key_, problem, remedy);
  }

  [[nodiscard]] ModelKey child(std::string_view key, Field field) const {
    return {file_, (key_.empty() ? "" : key_ + ".") + printable(key), field};
  }

  [[nodiscard]] ModelKey operator[](std::string_view key) const {
    if (!field_.is_object()) fail("expected an object");
    const ModelKey found = child(key, field_[key]);
    if (!found.field_) found.fail("the key is missing");
    return found;
  }

  [[nodiscard]] Field field() const { return field_; }

  [[nodiscard]] std::string_view text() const {
    if (!field_.is_text()) fail("expected text in quotes");
    return field_.text();
  }

  [[nodiscard]] std::int64_t whole(std::int64_t least, std::int64_t most) const {
    const double number = number_in(field_);
    if (number != std::floor(number) || number < static_cast<double>(least) ||
        number > static_cast<double>(most))
      fail(fmt::format("expected a whole number from {} to {}", least, most));
    return static_cast<std::int64_t>(number);
  }

  [[nodiscard]] std::vector<float> numbers(std::size_t count) const {
    if (!field_.is_array()) fail("expected a list");
    const std::vector<Field> items = field_.items();
    if (items.size() != field_.size()) fail("expected finite numbers, not null");
    if (items.size() != count)
      fail(fmt::format("{} numbers, but the rows and columns call for {}", items.size(), count));
    std::vector<float> numbers;
    for (const Field item : items) {
      const double number = number_in(item);
      // The largest float's shortest spelling is a little above it.
      if (!(std::abs(number) <= 3.4028235e38))
        fail(fmt::format("item {} is not a finite 32-bit number", numbers.size()));
      numbers.push_back(static_cast<float>(number));
    }
    return numbers;
  }

 private:
  // NaN for anything else.
  static double number_in(Field field) try {
    double number = 0;
    return absl::SimpleAtod(field.numeral(), &number) ? number : std::nan("");
  } catch (const FieldError&) {
    return std::nan("");
  }

  const std::string& file_;
  std::string key_;
  Field field_;
};

std::string model_text(InputFile& file) {
  std::string text = file.peek(kLargestModelFile + 1);
  if (text.size() <= kLargestModelFile) return text;
  throw InputError(file.name(), "",
                   fmt::format("a model file may be at most {} MiB", kLargestModelFile / kMebibyte),
                   kTrainAgain);
}

// Names the line's first key too, which in a file as it was saved is the table's.
InputError unparsable_model(const std::string& file, const std::string& text) {
  const std::optional<std::size_t> offset = json_fault_offset(text);
  if (!offset) return {file, "", "values nest too deeply, or a number does not fit in 64 bits", kTrainAgain};
  const std::string_view before = std::string_view(text).substr(0, *offset);
  const std::vector<std::string> parts =
      absl::StrSplit(std::string(before.substr(before.rfind('\n') + 1)), absl::MaxSplits('"', 2));
  std::string place = at_line(position_after({}, before).line);
  if (parts.size() == 3 && parts[2].starts_with(':')) place += ", in " + printable(parts[1]);
  return {file, place,
          *offset < text.size() ? "this is not valid JSON, or a number is not finite" : "the file ends early",
          kTrainAgain};
}

Tensor tensor_at(const ModelKey& key) {
  Tensor tensor;
  tensor.rows = key["rows"].whole(0, kLargestModelFile);
  tensor.columns = key["columns"].whole(0, kLargestModelFile);
  tensor.values = key["values"].numbers(tensor.rows * tensor.columns);
  return tensor;
}

std::string model_json(const SavedModel& model) {
  std::vector<std::string> tables;
  tables.reserve(model.weights.size());
  for (const auto& [name, tensor] : model.weights) {
    tables.push_back(fmt::format(R"(    "{}": {{"rows": {}, "columns": {}, "values": [{}]}})", name,
                                 tensor.rows, tensor.columns, fmt::join(tensor.values, ", ")));
  }
  return fmt::format(
      "{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"kind\": \"{}\",\n  \"stepSeconds\": {},\n  "
      "\"weights\": {{\n{}\n  }}\n}}\n",
      kModelFormat, kModelVersion, model.kind, model.step.count(), fmt::join(tables, ",\n"));
}

}  // namespace

SavedModel read_model(const std::string& path) {
  InputFile file(path);
  const std::string text = model_text(file);
  JsonParser parser;
  const std::optional<Field> parsed = parser.parse(text);
  if (!parsed) throw unparsable_model(file.name(), text);

  const ModelKey root(file.name(), "", *parsed);
  if (root["format"].text() != kModelFormat)
    root["format"].fail(fmt::format("expected \"{}\"", kModelFormat));
  if (const std::int64_t version = root["version"].whole(1, 1'000'000); version != kModelVersion) {
    root["version"].fail(fmt::format("this plimsoll reads version {}, not {}", kModelVersion, version),
                         "upgrade plimsoll, or train the model again");
  }
  constexpr Seconds kLongestStep = std::chrono::days(366);
  SavedModel model{.kind = printable(root["kind"].text()),
                   .step = Seconds(root["stepSeconds"].whole(1, kLongestStep.count())),
                   .source = file.name()};
  const ModelKey weights = root["weights"];
  if (!weights.field().is_object()) weights.fail("expected an object");
  for (const auto& [name, table] : weights.field().members())
    model.weights[std::string(name)] = tensor_at(weights.child(name, table));
  return model;
}

void write_model(const std::string& path, const SavedModel& model) {
  write_whole_file(path, "model", model_json(model));
}

}  // namespace plimsoll
