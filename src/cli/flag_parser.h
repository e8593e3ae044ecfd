// Sorts the words of a command line by the flags that they belong to. It judges no value.
#pragma once

#include "cli/flag_group.h"

namespace plimsoll {

// Fills each flag's `texts`. `command` is how errors name it, such as "plimsoll plan". Throws InputError.
void read_words(CommandFlags& flags, std::vector<std::string> words, Text command);

}  // namespace plimsoll
