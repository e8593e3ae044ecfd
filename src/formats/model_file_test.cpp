#include "formats/model_file.h"

#include <absl/strings/str_replace.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

#include "formats/cluster_testing.h"

namespace plimsoll {
namespace {

namespace fs = std::filesystem;

constexpr const char* kSmallModel =
    R"({"format": "plimsoll-model", "version": 1, "kind": "any", "stepSeconds": 60, "weights": {
  "a.weight": {"rows": 1, "columns": 2, "values": [0.5, -2]}
}})";

std::string kind_in(const std::string& text) {
  const CsvFile file(text);
  return outcome_of([&] { return "read " + read_model(file.path()).kind; });
}

SavedModel model_of(std::size_t count) {
  return {"any", Seconds(15), {{"a", {1, count, std::vector<float>(count, 0.1F)}}}};
}

TEST(ModelFile, KeepsEveryBit) {
  using Limits = std::numeric_limits<float>;
  const SavedModel model{
      "any",
      Seconds(15),
      {{"a", {2, 3, {0.1F, -1.0F / 3, Limits::max(), Limits::lowest(), Limits::denorm_min(), 1e15F}}},
       {"empty", {}}}};
  const CsvFile file("");
  write_model(file.path(), model);
  const SavedModel read = read_model(file.path());
  EXPECT_EQ(read.weights, model.weights);
  EXPECT_EQ(read.step, model.step);
  EXPECT_EQ(read.source, file.path());
}

TEST(ModelFile, NamesTheKeyThatIsWrong) {
  const struct {
    const char *from, *to, *message;
  } rows[] = {
      {"\"kind\"", "\"later\": 1, \"kind\"", "read any"},
      {"plimsoll-model", "other", "format: expected \"plimsoll-model\""},
      {"\"version\": 1", "\"version\": 2", "version: this plimsoll reads version 1, not 2"},
      {"\"version\": 1", "\"version\": true", "version: expected a whole number"},
      {"\"kind\"", "\"sort\"", "kind: the key is missing"},
      {"\"any\"", "[]", "kind: expected text"},
      {"60", "0", "stepSeconds: expected a whole number from 1"},
      {"60", "1.5", "stepSeconds: expected a whole number from 1"},
      {"\"weights\"", "\"weights\": 3, \"other\"", "weights: expected an object"},
      {"\"a.weight\"", "\"\\u001b\": [], \"a.weight\"", "weights.\\x1b: expected an object"},
      {"\"rows\": 1", "\"rows\": -1", "weights.a.weight.rows: expected a whole number"},
      {"\"rows\": 1", "\"rows\": 9223372036854775809", "weights.a.weight.rows: expected a whole number"},
      {"\"rows\": 1", "\"rows\": 2",
       "weights.a.weight.values: 2 numbers, but the rows and columns call for 4"},
      {"[0.5, -2]", "7", "weights.a.weight.values: expected a list"},
      {"-2", "null, 1", "weights.a.weight.values: expected finite numbers"},
      {"-2", "1e39", "weights.a.weight.values: item 1 is not a finite"},
      {"-2", "\"nan\"", "weights.a.weight.values: item 1 is not a finite"},
      {"-2", "{}", "weights.a.weight.values: item 1 is not a finite"},
      {"-2", "NaN", "line 2, in a.weight: this is not valid JSON, or a number is not finite"},
      {"-2", "1e999", "line 2, in a.weight: this is not valid JSON, or a number is not finite"},
      {"\n}}", "", "line 2, in a.weight: the file ends early"},
      {kSmallModel, "", "line 1: the file ends early"},
      {kSmallModel, "[]", "expected an object"},
      {kSmallModel, "\x80\x01pickle", "line 1: this is not valid JSON"},
  };
  for (const auto& row : rows)
    EXPECT_PRED_FORMAT2(testing::IsSubstring, row.message,
                        kind_in(absl::StrReplaceAll(kSmallModel, {{row.from, row.to}})));
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "nest too deeply",
                      kind_in(repeat("[", 5000) + repeat("]", 5000)));
}

TEST(ModelFile, MayHave16MiB) {
  std::string text = kSmallModel;
  text.resize(16 * kMebibyte, ' ');
  EXPECT_EQ(kind_in(text), "read any");
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "at most 16 MiB", kind_in(text + " "));
}

// The kernel stops the write after 1,000 bytes, and signals.
void save_until_stopped(const std::string& path, void (*on_signal)(int)) {
  const rlimit limit{1000, 1000};
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, on_signal);
  try {
    write_model(path, model_of(5000));
  } catch (const InputError&) {
    _exit(2);
  }
}

TEST(ModelFileDeathTest, AnInterruptedSaveLeavesTheEarlierModelWhole) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/model.json";
  write_model(path, model_of(3));
  EXPECT_EXIT(save_until_stopped(path, SIG_IGN), testing::ExitedWithCode(2), "");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1) << "a failed save removes its draft";
  EXPECT_EXIT(save_until_stopped(path, [](int) { raise(SIGKILL); }), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(read_model(path).weights, model_of(3).weights);
}

TEST(ModelFile, FollowsTheUmaskAndSparesAReadOnlyFile) {
  const ScratchFolder folder;
  const std::string path = folder.path() + "/model.json";
  const mode_t earlier = umask(027);
  write_model(path, model_of(2));
  umask(earlier);
  EXPECT_EQ(fs::status(path).permissions(), fs::perms{0640});
  fs::permissions(path, fs::perms::owner_read);
  EXPECT_THROW(write_model(path, model_of(3)), InputError);
}

TEST(ModelFile, IsSavedThroughALinkButNotOverAFolder) {
  ScratchFolder folder;
  const std::string target = folder.write("target", "");
  fs::permissions(target, fs::perms::owner_all);
  fs::create_symlink(target, folder.path() + "/link");
  write_model(folder.path() + "/link", model_of(2));
  EXPECT_EQ(read_model(target).weights, model_of(2).weights);
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_all);
  EXPECT_THROW(write_model(folder.path(), model_of(2)), InputError);
  EXPECT_THROW(write_model(folder.path() + "/absent/model.json", model_of(2)), InputError);
}

}  // namespace
}  // namespace plimsoll
