// `plimsoll manual`: the man page, as roff, written from the table of commands and their flags.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

[[nodiscard]] CommandAction declare_manual(CommandFlags& command, PlanFlags& flags);

}  // namespace plimsoll
