// Every policy on a few cases of each paper's experiment, judged by that paper's own measure.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "planner/planner.h"
#include "sim/experiments/experiments.h"

namespace plimsoll {
namespace {

struct Heat {
  const char* experiment;
  const char* case_name;
  const char* measure;
};

// The busier cases, since with room to spare most policies tie.
constexpr std::array kHeats{
    Heat{"fores", "5: 50 pods, adequate", "serviceReliability"},
    Heat{"fores", "6: 50 pods, under", "serviceReliability"},
    Heat{"dascheduler", "static 2", "dependencyCutPercent"},
    Heat{"dascheduler", "online 1", "dependencyCutPercent"},
    Heat{"whale", "burst, equal, unpruned", "meanJobSeconds"},
    Heat{"whale", "staggered, unequal, unpruned", "meanJobSeconds"},
    Heat{"eep", "4-port, 70+30", "q"},
    Heat{"aco-drl", "300 tasks", "meanJobSeconds"},
    Heat{"aco-drl", "gap 4", "utilisationPercent"},
    Heat{"aco-drl", "power, 40 VMs", "energyKwh"},
};

// As the paper's experiment plays it, or else with the options of the paper's own policy.
Contender contender_in(const Study& study, const std::string& policy) {
  const auto own = std::ranges::find(study.contenders, policy, &Contender::name);
  if (own != study.contenders.end()) return *own;
  Contender guest{policy, study.contenders.front().options};
  guest.options.plan.policy = policy;
  return guest;
}

Case case_of(const Heat& heat) {
  const Study study = find_experiment(heat.experiment).value_or(Study{});
  const auto found = std::ranges::find(study.cases, heat.case_name, &Case::name);
  if (found == study.cases.end())
    throw std::logic_error(fmt::format("{} has no case \"{}\"", heat.experiment, heat.case_name));
  Case played = *found;
  played.name = fmt::format("{}, {}", heat.experiment, heat.case_name);
  played.headline = heat.measure;
  played.played_by.clear();
  for (const std::string& policy : policy_names()) played.contenders.push_back(contender_in(study, policy));
  return played;
}

}  // namespace

Study tournament_experiment() {
  Study study{.seeds = 10, .columns = {kHeadline}};
  std::ranges::transform(kHeats, std::back_inserter(study.cases), case_of);
  study.contenders = study.cases.front().contenders;
  return study;
}

}  // namespace plimsoll
