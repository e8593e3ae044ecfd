// Shell completion. Each shell's script only passes the words to `plimsoll __complete`, which answers from
// the declared flags in the form that kubectl expects of a plugin. It reads no file and no cluster.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

// `plimsoll completion SHELL`
[[nodiscard]] CommandAction declare_completion(CommandFlags& command, PlanFlags& flags);

// The last of the words is the one being typed, and may be empty. The answer has a line for each candidate,
// with any description after a tab, and then ":0" for files, ":16" for folders, or ":4" for neither.
[[nodiscard]] std::string completions(std::vector<std::string> words);

}  // namespace plimsoll
