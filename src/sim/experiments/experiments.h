// The built-in studies of `simulate --experiment`. To add one, write its file, declare it here and list it in
// experiments.cpp.
#pragma once

#include "sim/study.h"

namespace plimsoll {

// Nothing for an unknown name.
[[nodiscard]] std::optional<Study> find_experiment(std::string_view name);
[[nodiscard]] std::vector<std::string> experiment_names();

Study aco_drl_experiment();
Study aco_drl_ablation_experiment();
Study dascheduler_experiment();
Study datacentre_experiment();
Study deadlines_experiment();
Study eep_experiment();
Study fores_experiment();
Study latency_experiment();
Study tournament_experiment();
Study whale_experiment();

}  // namespace plimsoll
