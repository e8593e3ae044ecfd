// Reads a config file: `version: 1`, flags that all commands share, and a section of flags for each command.
// It checks the keys; the flags check their own values. docs/configuration.md describes the file.
#pragma once

#include <map>

#include "model/scenario.h"

namespace plimsoll {

// For each command, the long names of its flags, without dashes.
using ConfigKeys = std::map<std::string, std::vector<std::string>>;

// Names are spelled as in ConfigKeys. A place is like "line 4: run.interval".
struct ConfigFile {
  std::vector<RunSetting> shared;
  std::map<std::string, std::vector<RunSetting>> sections;
};

// Throws InputError.
[[nodiscard]] ConfigFile read_config(const std::string& path, const ConfigKeys& keys);

}  // namespace plimsoll
