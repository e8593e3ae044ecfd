// The one YAML document of a file that a person wrote, such as a scenario or a config file.
#pragma once

#include "formats/input_file.h"

namespace plimsoll {

struct SmallDocument {
  const char* noun;  // "scenario"
  std::size_t mebibytes;
  const char* if_too_large;  // the remedy
};

// As JSON, which is empty for a file without a document. A key without a value has empty text, since it
// would otherwise be taken as absent and so escape every check. Throws InputError.
[[nodiscard]] std::string only_document(InputFile& file, const SmallDocument& kind);

}  // namespace plimsoll
