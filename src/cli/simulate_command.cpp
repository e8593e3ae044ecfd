#include "cli/simulate_command.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/energy_flags.h"
#include "cli/flag_values.h"
#include "cli/policy_model_flag.h"
#include "cli/report_flag.h"
#include "cli/shared_flags.h"
#include "cli/studies.h"
#include "formats/sweep_reader.h"
#include "model/input_error.h"
#include "model/saved_model.h"
#include "planner/planner.h"
#include "report/html/html_report.h"
#include "report/sweep_report.h"
#include "sim/experiments/experiments.h"
#include "sim/generators.h"
#include "sim/sweep.h"

namespace plimsoll {
namespace {

void note_missing_model(const Study& study, Console& console) {
  for (const Contender& contender : study.contenders) {
    const std::optional<std::string> note = missing_model_note(contender.options.plan);
    if (note && !contender.model) return console.note(*note);
  }
}

// The flags of a replay, and the other way to name a study.
std::vector<std::string> rivals_of_a_study(const char* other) {
  return {other,          "--cluster", "--kubeconfig", "--context", "--usage",
          "--prometheus", "--traffic", "--prices",     "--power"};
}

class SimulateCommand {
 public:
  SimulateCommand(CommandFlags& command, PlanFlags& flags) : command_(command), flags_(flags) {
    add_arguments(command, "SCENARIO", "A scenario file or an SWF job trace; with --merge, the shards' files",
                  files_)
        .rivals(rivals_of_a_study("--experiment"));
    FlagGroup add(command, "Simulation");
    add.text("--experiment", "NAME", "A built-in scenario", experiment_)
        .offers(experiment_names())
        .rivals(rivals_of_a_study("SCENARIO"));
    add_file_flags(command, flags);
    // It clears the way for the flags below, which mean something else in `run`.
    run_.emplace(command);
    add.repeated("--policy", "A,B,...", "The others are compared with the first", study_.policies)
        .comma_separated()
        .offers(policy_names());
    add.value("--seeds", "N", "Play each policy on this many seeds",
              [this](Text flag, Text text) { seeds_ = parse_count(flag, text, 1, kMostSeeds); });
    add.value("--seed", "N", "The first of them (default 1)",
              [this](Text flag, Text text) { first_seed_ = parse_count(flag, text, 0, kLargestSeed); });
    add.value("--duration", "TIME", "1m to 90d; in a replay, how much of the history's end (default 24h)",
              [this](Text flag, Text text) {
                study_.duration = std::chrono::ceil<Seconds>(parse_duration(flag, text, "1m", "90d"));
              });
    add.value("--nodes", "N", "For a job trace, instead of its header's",
              [this](Text flag, Text text) { study_.machine.nodes = parse_count(flag, text, 1, 100'000); });
    add.value("--node-cores", "N", "Of each of those nodes",
              [this](Text flag, Text text) { study_.machine.cores = parse_count(flag, text, 1, 100'000); });
    add.value("--shard", "I/N", "Play every Nth seed from the Ith, counting from 0",
              [this](Text flag, Text text) { take_shard(flag, text); });
    add.toggle("--merge", "Join the JSON files of all shards", merges_);
    add_threads_flag(add, flags);
    FlagGroup(command, "Input")
        .text("--prices", "FILE", "CSV of the replayed nodes' prices: instance_type,price", flags.prices);
    add_power_file_flag(command, flags);
    add_output_flag(command, flags, {"table", "json", "csv", "html"});
    add_report_flag(command, flags);
  }

  void run(Console& console) {
    require_place_for_html(flags_);
    const Sweep sweep = merges_ ? merge() : play(console);
    deliver(flags_, console, [&] { return sweep_html(sweep); }, [&] { print(sweep, console); });
  }

 private:
  void print(const Sweep& sweep, Console& console) const {
    if (flags_.output != "csv")
      return console.print(flags_.output == "json" ? sweep_json(sweep) : sweep_page(sweep).text());
    for (const std::string& note : sweep.notes) console.note(note);
    console.print(sweep_csv(sweep));
  }

  void take_shard(Text flag, Text text) {
    const std::size_t slash = text.find('/');
    if (slash == std::string::npos)
      throw InputError(flag, "", '"' + text + "\" is not I/N", "write 0/4 for the first of four");
    share_.shards = parse_count(flag + "'s N", text.substr(slash + 1), 1, kMostSeeds);
    share_.shard = parse_count(flag + "'s I", text.substr(0, slash), 0, share_.shards - 1);
  }

  [[nodiscard]] Sweep merge() const {
    for (const std::string& name : flag_names(command_)) {
      if (name != "merge" && name != "output" && name != "report" && name != "threads" &&
          was_typed(command_, "--" + name))
        throw InputError("--merge", "", "it cannot go with --" + name,
                         "give it only the shards' files and -o");
    }
    if (flags_.output == "csv")
      throw InputError("--merge", "", "the shards' JSON holds no series",
                       "run each shard with -o csv, and join their rows");
    if (files_.empty())
      throw InputError("--merge", "", "no file was given", "name the JSON file of each shard");
    std::vector<ShardFile> shards;
    shards.reserve(files_.size());
    for (const std::string& file : files_) shards.push_back({file, read_sweep(file)});
    return merge_shards(shards);
  }

  ChosenStudy choose(Console& console) {
    const bool replays =
        !flags_.cluster.empty() || flags_.connection.given() || flags_.usage || flags_.prometheus.url;
    const std::size_t sources = files_.size() + (experiment_ ? 1 : 0) + (replays ? 1 : 0);
    if (sources != 1) {
      throw InputError(
          "plimsoll simulate", "",
          sources == 0 ? "there is nothing to simulate" : "there is more than one thing to simulate",
          "give one scenario file or job trace, or --experiment NAME, or a cluster: --cluster FILE --usage "
          "FILE");
    }
    if (flags_.prices && !replays)
      throw InputError("--prices", "", "only a replayed cluster takes it",
                       "give each group of nodes its price in the scenario");
    if (flags_.traffic && !replays)
      throw InputError("--traffic", "", "only a replayed cluster takes it", "list the flows in the scenario");
    if (flags_.power && !replays)
      throw InputError("--power", "", "only a replayed cluster takes it",
                       "give each group of nodes its watts in the scenario");
    if ((study_.machine.nodes || study_.machine.cores) && files_.empty())
      throw InputError(study_.machine.nodes ? "--nodes" : "--node-cores", "", "only a job trace takes it",
                       "leave it out");
    flags_.reports_energy = true;
    study_.settings = run_->given();
    if (replays) return replay_study(flags_, study_, *run_, console);
    return experiment_ ? experiment_study(*experiment_, study_, *run_)
                       : scenario_study(files_.front(), study_, *run_);
  }

  [[nodiscard]] std::string fingerprint_of(const ChosenStudy& chosen) const {
    std::string text = fmt::format("{}\n{}\n{}", program_version(), chosen.identity,
                                   study_.duration.value_or(Seconds(0)).count());
    for (const RunSetting& setting : study_.settings)
      text += "\n" + setting.flag + "=" + absl::StrJoin(setting.texts, ",");
    for (const Contender& contender : chosen.study.contenders) {
      for (const SavedModel& model : saved_models(contender.options.plan)) {
        for (const auto& [name, tensor] : model.weights)
          text += fmt::format("\n{} {}", name, fmt::join(tensor.values, " "));
      }
    }
    return fmt::format("{:016x}", random_for(Seed{}, text).next());
  }

  Sweep play(Console& console) {
    const ChosenStudy chosen = choose(console);
    share_.first = first_seed_.value_or(chosen.first_seed);
    share_.count = seeds_.value_or(chosen.study.seeds);
    if (share_.shards > share_.count) {
      throw InputError("--shard", "", fmt::format("there are more shards than the {} seeds", share_.count),
                       "raise --seeds, or use fewer shards");
    }
    note_missing_model(chosen.study, console);
    const auto progress = [&](std::size_t done, std::size_t runs) {
      console.progress(fmt::format("simulating: {} of {} runs done", done, runs));
    };
    Sweep sweep = run_sweep(chosen.study, {.seeds = share_,
                                           .keeps_series = flags_.output == "csv",
                                           .keeps_first_series = flags_.wants_html(),
                                           .progress = progress});
    sweep.fingerprint = fingerprint_of(chosen);
    sweep.notes = chosen.notes;
    return sweep;
  }

  CommandFlags& command_;
  PlanFlags& flags_;
  std::optional<RunOptions> run_;
  std::vector<std::string> files_;
  std::optional<std::string> experiment_;
  StudyFlags study_;
  std::optional<std::size_t> seeds_;
  std::optional<std::uint64_t> first_seed_;
  SeedShare share_;
  bool merges_ = false;
};

}  // namespace

CommandAction declare_simulate(CommandFlags& command, PlanFlags& flags) {
  return [simulate = std::make_shared<SimulateCommand>(command, flags)](Console& console) {
    simulate->run(console);
  };
}

}  // namespace plimsoll
