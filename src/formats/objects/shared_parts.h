// Keeps one copy of each distinct pod spec and label set, so that equal values have equal pointers.
// Threads may share it: which pods end up alike does not depend on who came first.
// Values that nothing else holds are dropped as new ones arrive, so a bare pointer is no lasting key.
#pragma once

#include <memory>

#include "model/pod_spec.h"

namespace plimsoll {

class SharedParts {
 public:
  SharedParts();
  ~SharedParts();

  [[nodiscard]] std::shared_ptr<const PodSpec> share(PodSpec&& spec);
  [[nodiscard]] std::shared_ptr<const Labels> share(Labels&& labels);

  // A dump has no clock, so the latest time in it stands for the present. Returns its argument.
  Timestamp note_time(Timestamp time);
  [[nodiscard]] Timestamp latest_time() const;

 private:
  struct Pools;
  std::unique_ptr<Pools> pools_;
};

}  // namespace plimsoll
