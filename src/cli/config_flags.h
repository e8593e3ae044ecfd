// Lays a config file under the command line. What was typed wins, then the command's section, then the
// shared keys. docs/configuration.md has the rules.
#pragma once

#include "cli/commands.h"
#include "cli/console.h"

namespace plimsoll {

// Reads the file that --config or PLIMSOLL_CONFIG names, and gives the flags that were not typed their texts
// and places. Returns the file's name, which is empty without one. Throws InputError.
[[nodiscard]] std::string add_config(DeclaredCommand& command, Console& console);

}  // namespace plimsoll
