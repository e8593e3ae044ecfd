#include "formats/documents/small_document.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"

namespace plimsoll {

std::string only_document(InputFile& file, const SmallDocument& kind) {
  if (const std::size_t most = kind.mebibytes << 20; file.peek(most + 1).size() > most) {
    throw InputError(file.name(), "",
                     fmt::format("it is larger than a {}'s limit of {} MiB", kind.noun, kind.mebibytes),
                     kind.if_too_large);
  }
  const ReadLimits limits{.nesting = 32, .fragment_bytes = ReadLimits().object_bytes};
  const std::unique_ptr<Splitter> splitter = split_yaml(file, limits);
  const std::string remedy =
      "check the YAML there: indent with plain spaces, give each key once, and save it as UTF-8";
  std::string json;
  while (std::optional<Fragment> document = next_fragment(*splitter, file.name(), remedy)) {
    if (document->json == "null") continue;
    if (!json.empty()) {
      throw InputError(file.name(), at_line(document->document_line), "a second document begins",
                       fmt::format("keep one {} in each file", kind.noun));
    }
    json = absl::StrReplaceAll(document->json, {{"\":null", "\":\"\""}});
  }
  return json;
}

}  // namespace plimsoll
