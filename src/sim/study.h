// What `simulate` runs: cases, each played by the same contenders on paired seeds.
// A scenario file, a replayed cluster and a built-in experiment all become a Study.
#pragma once

#include <functional>

#include "sim/scene.h"

namespace plimsoll {

inline constexpr const char* kHeadline = "headline";

struct Contender {
  std::string name;  // in the results; usually its policy's
  ControlOptions options;
  // Makes its policy's model, in place of the options'. It is called only if the contender plays, once for
  // each case and before any run. May be empty.
  std::function<std::shared_ptr<PolicyModel>()> model;
};

// Under the policy's name, with every other option as usual.
[[nodiscard]] inline Contender playing(std::string_view policy) {
  Contender contender{std::string(policy)};
  contender.options.plan.policy = policy;
  return contender;
}

struct Case {
  std::string name;  // empty when it is the only one
  std::function<Script(Seed)> script;
  std::function<std::unique_ptr<Probe>(const ControlOptions&)> probe;  // may be empty
  std::function<void(ControlOptions&)> adjust;  // each contender's options, last of all; may be empty
  std::vector<std::string> played_by;           // besides the first contender; empty for all of them
  // When the case was made for other options than the study's, each of the study's contenders as it plays
  // here.
  std::vector<Contender> contenders;
  std::string headline;  // the key of a measure that is repeated as kHeadline; may be empty
};

struct Study {
  std::string name;
  bool synthetic = true;
  std::vector<Case> cases;
  // The first is the one that the others are compared with. --policy picks among them by name, and for any
  // other name copies the first one's options.
  std::vector<Contender> contenders;
  std::size_t seeds = 1;             // unless --seeds says otherwise
  std::vector<std::string> columns;  // the keys of the table's measures; empty for the standard ones
  // Adds measures that depend on other runs. It gets every outcome of one seed. May be empty.
  std::function<void(const std::vector<Outcome*>&)> compare;
};

}  // namespace plimsoll
