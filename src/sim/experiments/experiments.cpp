#include "sim/experiments/experiments.h"

#include <array>

namespace plimsoll {
namespace {

struct Experiment {
  std::string_view name;
  Study (*make)();
};

#define PLIMSOLL_ROW(name, make) Experiment{name, make},
constexpr std::array kExperiments{PLIMSOLL_EXPERIMENTS(PLIMSOLL_ROW)};
#undef PLIMSOLL_ROW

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
