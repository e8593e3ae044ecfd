// What is made from the declared flags: the config file, the help, the man page and completion.
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/flag_parser.h"
#include "cli/help.h"

namespace plimsoll::declared_flags_test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

Words words_of(std::string_view line) { return absl::StrSplit(std::string(line), ' ', absl::SkipEmpty()); }

class DeclaredFlags : public testing::Test {
 protected:
  DeclaredFlags() {
    std::filesystem::create_directories(home_);
    unsetenv("PLIMSOLL_CONFIG");
  }

  ~DeclaredFlags() override {
    unsetenv("PLIMSOLL_CONFIG");
    std::filesystem::remove_all(home_);
  }

  void write_config(Text text) const { std::ofstream(config_) << text; }

  // Each "flag=text" that reaches a target, in alphabetical order. No command is run.
  std::string taken(Words words) {
    DeclaredCommand command(*take_command(words));
    std::multiset<std::string> seen;
    for (FlagSpec& flag : command.flags.specs) {
      if (flag.take) flag.take = [&](Text name, Text text) { seen.insert(fmt::format("{}={}", name, text)); };
    }
    read_words(command.flags, words, "test");
    apply_flags(command, console_);
    return absl::StrJoin(seen, " ");
  }

  std::string taken_with(Text config, Text line) {
    write_config(config);
    return taken(words_of(line + " --config " + config_));
  }

  std::string printed(Text line, Text program = "plimsoll") {
    said_.str("");
    std::ignore = run_command_line(words_of(line), console_, program);
    return said_.str();
  }

  std::string home_ = fmt::format("{}plimsoll-flags-{}", testing::TempDir(), getpid());
  std::string config_ = home_ + "/config.yaml";
  std::ostringstream said_;
  Console console_{said_, said_, false};
};

// What must be typed for the command to accept the flag.
std::string companions_of(const DeclaredCommand& command, const FlagSpec& flag) {
  std::string line = command.entry.name;
  for (const FlagSpec& other : command.flags.specs) {
    if (&other == &flag || (!other.required && std::ranges::count(flag.needs, other.name) == 0)) continue;
    line += other.is_flag() ? fmt::format(" {}=1", other.name) : " 1";
  }
  return line;
}

TEST_F(DeclaredFlags, AFileSetsEveryFlagOfEveryCommand) {
  std::size_t tried = 0;
  for (const CommandEntry& entry : commands()) {
    const DeclaredCommand command(entry);
    for (Text name : flag_names(command.flags)) {
      const FlagSpec& flag = *command.flags.find("--" + name);
      const std::string value = flag.is_switch() ? "true" : "/value";
      EXPECT_THAT(taken_with(fmt::format("version: 1\n{}:\n  {}: {}\n", entry.name, name, value),
                             companions_of(command, flag)),
                  HasSubstr(fmt::format("--{}={}", name, value)))
          << entry.name;
      ++tried;
    }
  }
  EXPECT_GT(tried, 300);
}

TEST_F(DeclaredFlags, TheCommandLineWinsThenTheSectionThenTheSharedKeys) {
  const struct {
    const char* name;
    const char* config;
    const char* line;
    const char* taken;
  } rows[] = {
      {"a shared key applies", "seed: 1", "plan", "--seed=1"},
      {"a section wins", "plan: {seed: 2}\nseed: 1", "plan", "--seed=2"},
      {"a typed flag wins", "seed: 1\nplan: {seed: 2}", "plan --seed 3", "--seed=3"},
      {"other commands' keys are passed over", "interval: 1m\nrun: {seed: 2}\nplan:", "plan", ""},
      {"lists and commas repeat a flag", "drain: [a, 'b,c']", "plan", "--drain=a --drain=b --drain=c"},
      {"a typed list replaces the file's", "drain: [a, b]", "plan --drain c", "--drain=c"},
      {"an empty list clears a shared one", "drain: a\nplan: {drain: []}", "plan", ""},
      {"a switch is turned off", "run: {rebalance: true}", "run --rebalance=false", "--rebalance=false"},
      {"its opposite turns it off too", "resize: true", "simulate --no-resize", "--no-resize=true"},
      {"-A lifts the namespaces", "namespace: a", "run -A", "--all-namespaces=true"},
      {"a dump sets the context aside", "context: a", "plan --cluster b", "--cluster=b"},
      {"a context sets the dump aside", "cluster: a", "plan --context b", "--context=b"},
      {"a usage file sets all of Prometheus aside", "prometheus: a\nprometheus-user: b", "plan --usage c",
       "--usage=c"},
      {"a scenario sets the cluster aside", "context: a\nprometheus: b", "simulate c", "SCENARIO=c"},
      {"a switch that is off sets nothing aside", "context: a", "explain b --demo=false",
       "--context=a --demo=false SUBJECT=b"},
      {"the file meets a typed flag's need", "prometheus: a", "plan --prometheus-user b",
       "--prometheus-user=b --prometheus=a"},
      {"another server gets nothing that was meant for the file's",
       "prometheus: a\nprometheus-token-file: t\nprometheus-user: u\nprometheus-password-file: p\n"
       "prometheus-header: h\nprometheus-tenant: n\nprometheus-selector: s\nprometheus-timeout: 5s",
       "plan --prometheus b", "--prometheus-timeout=5s --prometheus=b"},
      {"the same server does", "prometheus: a\nprometheus-user: u", "plan --prometheus a/",
       "--prometheus-user=u --prometheus=a/"},
      {"a section's server is another too",
       "prometheus: a\nprometheus-user: u\nplan: {prometheus: b, prometheus-tenant: n}", "plan",
       "--prometheus-tenant=n --prometheus=b"},
      {"a section's user is for the shared server", "prometheus: a\nplan: {prometheus-user: u}",
       "plan --prometheus b", "--prometheus=b"},
      {"a shared user is for the sections' servers", "prometheus-user: u\nrun: {prometheus: a}",
       "plan --prometheus b", "--prometheus=b"},
      {"a file without a server is for any", "prometheus-user: u", "plan --prometheus b",
       "--prometheus-user=u --prometheus=b"},
      {"the file's context may be typed", "context: a\nprometheus: p", "run --context a",
       "--context=a --prometheus=p"},
      {"another context needs its own server", "context: a\nprometheus: p", "run --context b --prometheus q",
       "--context=b --prometheus=q"},
      {"a file without a cluster is for any", "prometheus: p", "run --context b",
       "--context=b --prometheus=p"},
      {"no shared key makes run disturb pods", "rebalance: true\nresize: yes\nfollow-latency: on", "run", ""},
      {"a shared format is no snapshot's folder", "output: json", "snapshot -o a", "--output=a"},
      {"demo with a value is the switch", "demo: true", "explain a", "--demo=true SUBJECT=a"},
      {"any case and separator", "PLAN: {maxMoves: 1, Time_Limit: 2, --seed: 3}", "plan",
       "--max-moves=1 --seed=3 --time-limit=2"},
      {"sections share by an alias", "plan: &a {seed: 1}\nrun: {<<: *a, risk: 2}", "run",
       "--risk=2 --seed=1"},
      {"Windows line ends", "plan:\r\n  seed: 1\r\n", "plan", "--seed=1"},
      {"standard input is no path", "usage: '-'", "plan", "--usage=-"},
      {"kubectl's spellings", "", "--context=run -n a plan -ojson -n=b",
       "--context=run --namespace=a --namespace=b --output=json"},
      {"an empty value swallows no flag", "", "run --context= --dry-run", "--context= --dry-run=true"},
      {"a value may be a command's name", "", "--context run plan -o=yaml", "--context=run --output=yaml"},
  };
  for (const auto& row : rows)
    EXPECT_EQ(taken_with(std::string("version: 1\n") + row.config, row.line), row.taken) << row.name;
  EXPECT_THAT(said_.str(), HasSubstr("line 2: rebalance: this shared key is ignored"));
}

TEST_F(DeclaredFlags, AFilesPrometheusIsRefusedForAnotherCluster) {
  const std::pair<const char*, const char*> rows[] = {
      {"context: a\nprometheus: p", "run --context b"},
      {"context: a\nprometheus: p", "run --kubeconfig b"},
      {"kubeconfig: a\nprometheus: p", "plan --kubeconfig b"},
      {"context: a\nrun: {prometheus: p}", "run --context b"},
      {"context: a\nprometheus: p\nrun: {context: b}", "run"},
  };
  for (const auto& [config, line] : rows) {
    try {
      ADD_FAILURE() << config << " gave " << taken_with(std::string("version: 1\n") + config, line);
    } catch (const std::exception& error) {
      EXPECT_THAT(error.what(), HasSubstr("fix: give that cluster's own with --prometheus")) << config;
    }
  }
}

TEST_F(DeclaredFlags, PathsStartAtTheFileAndOtherTextIsKept) {
  EXPECT_EQ(
      taken_with("version: 1\ncluster: [a, /b]\nprometheus: c\nprometheus-header: ['@d', 'E: f']", "plan"),
      fmt::format(
          "--cluster=/b --cluster={0}/a --prometheus-header=@{0}/d --prometheus-header=E: f --prometheus=c",
          home_));
}

TEST_F(DeclaredFlags, ReadsUtf16) {
  std::string text = "\xff\xfe";
  for (const char letter : std::string_view("version: 1\r\nseed: 2\r\n")) text += {letter, '\0'};
  EXPECT_EQ(taken_with(text, "plan"), "--seed=2");
}

TEST_F(DeclaredFlags, TheVariableNamesAFileAndSaysWhatItSet) {
  write_config("version: 1\ncontext: prod\nrun: {rebalance: true}");
  setenv("PLIMSOLL_CONFIG", config_.c_str(), 1);
  EXPECT_EQ(taken({"run"}), "--context=prod --rebalance=true");
  EXPECT_EQ(said_.str(), "From PLIMSOLL_CONFIG (" + config_ + "): --context, --rebalance\n");
  EXPECT_EQ(taken({"run", "--config", ""}), "");
}

TEST_F(DeclaredFlags, ABadFileGetsItsLineAndARemedy) {
  std::string laughs = "version: 1\na0: &a0 [aaaaaaaa, aaaaaaaa]\n";
  for (int level = 1; level < 30; ++level)
    laughs += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  const struct {
    std::string config;
    const char* says;
  } rows[] = {
      {"", "it is empty"},
      {"seed: 1", "version is missing"},
      {"version: 2\nnew: key", "line 1: version: this plimsoll does not read that version"},
      {"apiVersion: v1\nkind: Config", "--kubeconfig"},
      {"- a", "expected keys and values"},
      {"version: 1\n\ncontxt: a", "line 3: contxt: this key is unknown\n  fix: did you mean context?"},
      {"version: 1\nplna: {seed: 1}", "did you mean plan?"},
      {"version: 1\nconfig: other.yaml", "line 2: config: this key is unknown"},
      {"version: 1\nrun:\n  seed: 1\n  rebalanse: true", "line 4: run.rebalanse: this key is unknown"},
      {"version: 1\nplan:\n  dry-run: true", "move it under run or undo"},
      {"version: 1\ndemo:\n  risk: 9", "line 3: demo.risk: \"9\" is not a share"},
      {"version: 1\nresize: maybe", "line 2: resize: it does not take this value"},
      {"version: 1\nseed: [1, 2]", "line 2: seed: it has more than one value"},
      {"version: 1\nnamespace:", "line 2: namespace: it has no value"},
      {"version: 1\nnamespace:\n- \n", "line 2: namespace: an entry of the list is empty"},
      {"version: 1\nmax-moves: 1\nmaxMoves: 2", "line 3: maxMoves: this key appears twice"},
      {"version: 1\nplan: {}\nPlan: {}", "line 3: Plan: this section appears twice"},
      {"version: 1\npolicy-option: {a: 1}", "line 2: policy-option: expected a value or a list"},
      {"version: 1\nmodel: last\nelasticity: 0.1\npolicy: fores",
       "line 3: elasticity: only the default policy"},
      {"version: 1\ndrain: nowhere", "line 2: drain: the cluster has no node"},
      {"version: 1\nplan:\n\tseed: 1", "indent with plain spaces"},
      {"version: 1\n---\nseed: 1", "a second document"},
      {"version: 1\na: " + std::string(40, '[') + std::string(40, ']'), "32"},
      {"version: 1\n#" + std::string(1 << 20, '-'), "limit of 1 MiB"},
      {laughs, "aliases expand"},
  };
  for (const auto& row : rows) {
    write_config(row.config);
    EXPECT_THAT(printed("demo --config " + config_),
                AllOf(testing::StartsWith("error: " + config_), HasSubstr(row.says), HasSubstr("\n  fix: ")));
  }
}

TEST_F(DeclaredFlags, EveryCommandHasExamplesThatParse) {
  for (const CommandEntry& entry : commands()) {
    EXPECT_FALSE(entry.examples.empty()) << entry.name;
    for (const Example& example : entry.examples) {
      const std::string_view line = example.words;
      DeclaredCommand command(entry);
      EXPECT_NO_THROW({
        read_words(command.flags, words_of(line.substr(0, line.find_first_of("|>"))), entry.name);
        apply_flags(command, console_);
      }) << example_line("plimsoll", entry, example);
    }
  }
}

TEST_F(DeclaredFlags, HelpFitsAHundredColumnsAndTheManualHasEveryFlag) {
  std::string manual = printed("manual");
  std::erase(manual, '\\');
  std::string help = printed("--help", "kubectl-plimsoll");
  for (const CommandEntry& entry : commands()) {
    const std::string own = printed(std::string("help ") + entry.name, "kubectl-plimsoll");
    for (Text name : flag_names(DeclaredCommand(entry).flags)) {
      EXPECT_THAT(own, HasSubstr(" --" + name));
      EXPECT_THAT(manual, HasSubstr("--" + name));
    }
    help += own;
  }
  for (const auto line : absl::StrSplit(help, '\n')) EXPECT_LE(line.size(), 100) << line;
  EXPECT_THAT(help, Not(testing::AnyOf(HasSubstr("`plimsoll"), HasSubstr("  plimsoll "), HasSubstr("\x1b"))));
}

TEST_F(DeclaredFlags, SpeaksAsThePluginUnderThatName) {
  EXPECT_EQ(printed("plan --rsik 1%", "/usr/bin/kubectl-plimsoll"),
            "error: kubectl plimsoll plan: \"--rsik\" was not expected\n"
            "  fix: did you mean --risk? Or see `kubectl plimsoll plan --help`\n");
  EXPECT_EQ(printed("plan --goal no", "/usr/bin/kubectl_complete-plimsoll"), "nodes\n:4\n");
  EXPECT_EQ(printed("version"), printed("--version"));
}

TEST_F(DeclaredFlags, ColoursOnlyLabelsAndHeadings) {
  console_.use_colours({.out = true, .err = true});
  EXPECT_THAT(printed("\x1b[2J"), testing::StartsWith("\x1b[1;31merror: \x1b[0mplimsoll: \"\\x1b[2J\""));
  EXPECT_THAT(printed("--help"), HasSubstr("\x1b[1mCommands:\x1b[0m"));
}

TEST(Completion, KnowsCommandsFlagsValuesAndFiles) {
  const std::pair<const char*, const char*> rows[] = {
      {"s", "snapshot simulate :4"},
      {"plan --ris", "--risk :4"},
      {"undo --ris", ":4"},
      {"-n run plan --dr", "--drain :4"},
      {"plan -o j", "json :4"},
      {"plan --output=y", "yaml :4"},
      {"forecast --model la", "last :4"},
      {"run --policy wh", "whale :4"},
      {"simulate --policy default,wh", "default,whale :4"},
      {"simulate --experiment datac", "datacentre :4"},
      {"run --rebalance=f", "false :4"},
      {"plan --cluster ", ":0"},
      {"simulate ", ":0"},
      {"snapshot -o ", ":16"},
      {"plan --risk ", ":4"},
      {"explain --demo ", "pod node :4"},
      {"explain pod ", ":4"},
      {"completion ", "bash zsh fish :4"},
  };
  for (const auto& [line, expected] : rows) {
    Words offered = absl::StrSplit(completions(absl::StrSplit(line, ' ')), '\n', absl::SkipEmpty());
    for (std::string& each : offered) each = each.substr(0, each.find('\t'));
    EXPECT_EQ(absl::StrJoin(offered, " "), expected) << line;
  }
}

}  // namespace
}  // namespace plimsoll::declared_flags_test
