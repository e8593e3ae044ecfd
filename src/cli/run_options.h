// The flags of `run` that `simulate` takes. One declaration reads both the command line and a scenario's
// `run`, so that either can be laid over any contender's options.
#pragma once

#include "cli/flag_group.h"
#include "cli/plan_flags.h"
#include "control/options.h"
#include "model/scenario.h"

namespace plimsoll {

class RunOptions {
 public:
  // Declares the flags, which point into this object.
  explicit RunOptions(CommandFlags& command);
  RunOptions(const RunOptions&) = delete;
  RunOptions& operator=(const RunOptions&) = delete;

  // Those of them on the command line or in the config file.
  [[nodiscard]] std::vector<RunSetting> given() const;

  // Throws an InputError that blames `source` for an unknown flag or a bad value.
  void apply(const std::vector<RunSetting>& settings, const std::string& source, ControlOptions& options);

 private:
  CommandFlags& command_;
  std::vector<std::string> names_;  // without their dashes
  PlanFlags plan_;
  ControlOptions control_;
};

}  // namespace plimsoll
