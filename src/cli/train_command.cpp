#include "cli/train_command.h"

#include <fmt/core.h>

#include <filesystem>

#include "cli/flag_values.h"
#include "cli/studies.h"
#include "formats/model_file.h"
#include "model/input_error.h"
#include "policies/aco_drl/aco_drl.h"
#include "report/wording.h"
#include "sim/experiments/experiments.h"
#include "sim/training.h"

namespace plimsoll {
namespace {

constexpr std::uint64_t kMostEpisodes = 100'000;

class TrainCommand {
 public:
  explicit TrainCommand(CommandFlags& command) {
    add_arguments(command, "SCENARIO", "A scenario file to train on", files_).rivals({"--experiment"});
    FlagGroup add(command, "Training");
    add.text("--experiment", "NAME", "Or a built-in scenario", experiment_).offers(experiment_names());
    add.value("--save-model", "FILE", "Write the trained model, for --policy-model",
              [this](Text, Text path) { path_ = path; })
        .required();
    add.value(
        "--episodes", "N", fmt::format("How many runs to learn from (default {})", options_.episodes),
        [this](Text flag, Text text) { options_.episodes = parse_count(flag, text, 1, kMostEpisodes); });
    // It clears the way for the flags below, which mean something else in `run`.
    run_.emplace(command);
    describe_flag(command, "--policy-model", "Go on training this model");
    add.choice("--policy", "NAME", "A policy that learns by trial", study_.policies,
               [](std::size_t, Text) {});
    add.value("--seed", "N", "Varies the first weights and the runs (default 1)",
              [this](Text flag, Text text) { options_.seed = Seed{parse_count(flag, text)}; });
  }

  void run(Console& console) {
    const Study study = choose().study;
    const ControlOptions& player = study.contenders.front().options;
    options_.progress = [&](std::size_t done) {
      console.progress(fmt::format("training: {} of {} episodes done", done, options_.episodes));
    };
    const TrainedPolicy training = train_policy(study.cases, player, options_);
    if (training.decisions < kFewestDecisions) {
      throw InputError("plimsoll train", "",
                       fmt::format("the network chose a node only {}, and learning takes {}",
                                   counted(training.decisions, "time"), kFewestDecisions),
                       "raise --episodes, train on pods that arrive, and leave the policy's learner on");
    }
    write_model(path_, training.model->save());
    console.print(fmt::format("Trained {} on {} in {}, and saved it to {}.\n", aco::kName,
                              counted(training.decisions, "decision"), counted(options_.episodes, "episode"),
                              terminal_safe(path_)));
  }

 private:
  // The first step of learning needs a batch of decisions, each with the one that follows it.
  static constexpr std::size_t kFewestDecisions = QOptions{}.batch + 1;

  ChosenStudy choose() {
    if (files_.size() + (experiment_ ? 1 : 0) != 1) {
      throw InputError("plimsoll train", "", "there must be exactly one thing to train on",
                       "give one scenario file, or --experiment aco-drl");
    }
    study_.settings = run_->given();
    if (experiment_) return experiment_study(*experiment_, study_, *run_);
    if (std::error_code absent; std::filesystem::equivalent(path_, files_.front(), absent))
      throw InputError("--save-model", "", "it would overwrite the scenario", "name another file");
    return scenario_study(files_.front(), study_, *run_);
  }

  std::optional<RunOptions> run_;
  std::vector<std::string> files_;
  std::optional<std::string> experiment_;
  std::string path_;
  StudyFlags study_{.policies = {std::string(aco::kName)}};
  TrainingOptions options_;
};

}  // namespace

CommandAction declare_train(CommandFlags& command, PlanFlags& /*flags*/) {
  return [train = std::make_shared<TrainCommand>(command)](Console& console) { train->run(console); };
}

}  // namespace plimsoll
