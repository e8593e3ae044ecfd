// Reads cluster files into one Snapshot. One thread cuts a file into fragments, all threads decode them,
// and the objects are gathered in the file's order, so neither the result nor the error depends on timing.
#pragma once

#include <functional>
#include <memory>

#include "formats/documents/fragment.h"
#include "formats/input_file.h"
#include "model/snapshot.h"

namespace plimsoll {

class Field;

// For a caller that decodes for itself, on one thread. A long list comes as several. Throws InputError, also
// in place of the caller's FieldError.
void for_each_document(InputFile& file, const std::function<void(Field)>& take,
                       const ReadLimits& limits = {});

class DumpReader {
 public:
  explicit DumpReader(const ReadLimits& limits = {});
  ~DumpReader();

  // These throw InputError.
  void read(InputFile& file);
  [[nodiscard]] Snapshot finish() &&;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace plimsoll
