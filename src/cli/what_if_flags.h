// The flags that ask a what-if question, and the change to the inputs that they stand for.
#pragma once

#include "cli/flag_group.h"
#include "cli/planning.h"

namespace plimsoll {

void add_what_if_flags(CommandFlags& command, WhatIfFlags& flags);

// Changes the snapshot and its history, and records how. Throws InputError.
void suppose_what_is_asked(const PlanFlags& flags, Inputs& inputs);

}  // namespace plimsoll
