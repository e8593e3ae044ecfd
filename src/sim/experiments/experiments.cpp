#include "sim/experiments/experiments.h"

#include <array>

namespace plimsoll {
namespace {

struct Experiment {
  std::string_view name;
  Study (*make)();
};

constexpr std::array kExperiments{
    Experiment{"aco-drl", aco_drl_experiment},
    Experiment{"aco-drl-ablation", aco_drl_ablation_experiment},
    Experiment{"dascheduler", dascheduler_experiment},
    Experiment{"datacentre", datacentre_experiment},
    Experiment{"deadlines", deadlines_experiment},
    Experiment{"eep", eep_experiment},
    Experiment{"fores", fores_experiment},
    Experiment{"latency", latency_experiment},
    Experiment{"tournament", tournament_experiment},
    Experiment{"whale", whale_experiment},
};

}  // namespace

std::optional<Study> find_experiment(std::string_view name) {
  for (const Experiment& experiment : kExperiments) {
    if (experiment.name != name) continue;
    Study study = experiment.make();
    study.name = name;
    return study;
  }
  return std::nullopt;
}

std::vector<std::string> experiment_names() {
  std::vector<std::string> names;
  names.reserve(kExperiments.size());
  for (const Experiment& experiment : kExperiments) names.emplace_back(experiment.name);
  return names;
}

}  // namespace plimsoll
