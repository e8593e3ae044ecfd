// The jobs that a real or modelled machine was given, as a Standard Workload Format file lists them.
#pragma once

#include <string>
#include <vector>

#include "model/units.h"

namespace plimsoll {

struct TracedJob {
  Seconds submitted{0};  // after the trace's first job
  Seconds run_time{0};   // at least a second
  Seconds requested{0};  // its user's estimate; zero when unknown
  Bytes memory;          // for each processor; zero when unknown
  std::int64_t processors = 0;

  bool operator==(const TracedJob&) const = default;
};

struct JobTrace {
  std::string source;           // the file's name
  std::vector<TracedJob> jobs;  // in the order that they were submitted; never empty
  std::size_t left_out = 0;     // jobs that never ran, or whose submission or size is unknown
  // Of the whole machine, from the header; zero when it does not say.
  std::int64_t nodes = 0;
  std::int64_t processors = 0;
};

}  // namespace plimsoll
