// The built-in studies of `simulate --experiment`. To add one, write its file and list it here.
#pragma once

#include "sim/study.h"

// One list both declares the functions and fills the table.
#define PLIMSOLL_EXPERIMENTS(ROW)                      \
  ROW("aco-drl", aco_drl_experiment)                   \
  ROW("aco-drl-ablation", aco_drl_ablation_experiment) \
  ROW("dascheduler", dascheduler_experiment)           \
  ROW("datacentre", datacentre_experiment)             \
  ROW("deadlines", deadlines_experiment)               \
  ROW("eep", eep_experiment)                           \
  ROW("fores", fores_experiment)                       \
  ROW("latency", latency_experiment)                   \
  ROW("tournament", tournament_experiment)             \
  ROW("whale", whale_experiment)

namespace plimsoll {

// Nothing for an unknown name.
[[nodiscard]] std::optional<Study> find_experiment(std::string_view name);
[[nodiscard]] std::vector<std::string> experiment_names();

#define PLIMSOLL_DECLARE(name, make) Study make();
PLIMSOLL_EXPERIMENTS(PLIMSOLL_DECLARE)
#undef PLIMSOLL_DECLARE

}  // namespace plimsoll
