// `plimsoll train`: trains the model of a policy that learns by trial, in the simulator, and saves it.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

CommandAction declare_train(CommandFlags& command, PlanFlags& flags);

}  // namespace plimsoll
