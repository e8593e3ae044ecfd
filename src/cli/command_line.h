// The whole program as a function: reads the flags, runs a command, and turns its failure into a message.
#pragma once

#include <string>
#include <vector>

#include "cli/console.h"

namespace plimsoll {

struct DeclaredCommand;

enum class ExitStatus : std::uint8_t { result = 0, failure = 1, bad_input = 2 };

// `arguments` leaves out the program's path. Under the name kubectl-plimsoll it speaks as a plugin, and as
// kubectl_complete-plimsoll it completes the plugin's words.
[[nodiscard]] ExitStatus run_command_line(std::vector<std::string> arguments, Console& console,
                                          const std::string& program_path = "plimsoll");

// Adds the config file to the words that were read, checks the flags and hands them to their targets.
// Returns the config file's name, if there is one. Throws InputError.
std::string apply_flags(DeclaredCommand& command, Console& console);

}  // namespace plimsoll
