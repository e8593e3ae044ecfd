#include "kube/kubeconfig_files.h"

#include <fmt/core.h>

#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"

namespace plimsoll {

std::string KubeconfigFile::resolved(Field name) const {
  return name.text().empty() ? "" : std::filesystem::absolute(path).parent_path() / name.string();
}

void KubeconfigFiles::add(const std::string& path) {
  // A thousand clusters with inline certificates come to 6 MiB.
  constexpr std::size_t kLongestKubeconfig = std::size_t{32} << 20;
  const ReadLimits limits{.file_bytes = kLongestKubeconfig, .fragment_bytes = kLongestKubeconfig};
  InputFile input(path);
  const std::optional<Fragment> document =
      next_fragment(*split_yaml(input, limits), input.name(),
                    "name the file that kubectl uses, and check it with `kubectl config view`");
  if (!document) return;
  KubeconfigFile& file = files_.emplace_back();
  file.path = path;
  const std::optional<Field> root = file.parser.parse(document->json);
  if (!root || (*root && !root->is_object())) {
    throw InputError(path, "", "this is not a kubeconfig", "name the file that kubectl uses");
  }
  file.root = *root;
}

std::string KubeconfigFiles::names() const {
  std::string names;
  for (const KubeconfigFile& file : files_) names += (names.empty() ? "" : ", ") + file.path.string();
  return names;
}

std::string KubeconfigFiles::current_context() const {
  for (const KubeconfigFile& file : files_) {
    std::string name = file.reading([&] { return file.root["current-context"].string(); });
    if (!name.empty()) return name;
  }
  return "";
}

KubeconfigEntry KubeconfigFiles::find(const std::string& sort, const std::string& name) const {
  for (const KubeconfigFile& file : files_) {
    const std::optional<Field> fields = file.reading([&]() -> std::optional<Field> {
      for (const Field entry : file.root[sort + "s"].items()) {
        if (entry["name"].text() == name) return entry[sort];
      }
      return std::nullopt;
    });
    if (fields) return {file, *fields};
  }
  throw InputError(names(), "", fmt::format("there is no {} \"{}\"", sort, printable(name)),
                   fmt::format("name one that `kubectl config get-{}s` lists", sort));
}

}  // namespace plimsoll
