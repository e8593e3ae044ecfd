#include "formats/cluster_reader.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>

#include "formats/documents/dump_reader.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

namespace fs = std::filesystem;

bool names_cluster_file(const fs::path& path) {
  const fs::path extension = (path.extension() == ".gz" ? path.stem() : path).extension();
  return extension == ".json" || extension == ".yaml" || extension == ".yml";
}

bool is_folder(const std::string& path) {
  std::error_code reported_when_opened;
  return path != "-" && fs::is_directory(path, reported_when_opened);
}

// Hidden entries are editors' leftovers, .git, and the second copy that a mounted ConfigMap keeps.
std::vector<std::string> files_in(const std::string& folder) {
  std::vector<std::string> files;
  try {
    for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (names_cluster_file(entry->path()) && !entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw InputError(folder, "", "cannot be listed: " + error.code().message(),
                     "check the permissions of the folders in it");
  }
  if (files.empty()) {
    throw InputError(folder, "", "the folder has no .json, .yaml or .yml file", "name the dump itself");
  }
  std::sort(files.begin(), files.end());
  return files;
}

double total(const Resources& amounts) {
  double sum = static_cast<double>(amounts.cpu.value) + static_cast<double>(amounts.memory.value);
  for (const auto& [name, amount] : amounts.others) sum += static_cast<double>(amount);
  return sum;
}

double total(const PodSpec* spec) {
  if (spec == nullptr) return 0;
  double sum = total(spec->pod_requests) + total(spec->overhead);
  for (const Container& container : spec->containers) {
    sum += total(container.requests) + (container.allocated ? total(*container.allocated) : 0);
  }
  return sum;
}

// Each amount is bounded, but their number is not.
bool sums_fit(const Snapshot& snapshot) {
  constexpr double kLargestSum = 0x1p62;
  double offered = 0;
  double requested = 0;
  for (const Node& node : snapshot.nodes) offered += total(node.allocatable);
  for (const PodId pod : snapshot.pods.ids()) {
    requested += total(snapshot.pods[pod].spec.get()) + total(snapshot.templates[pod].get());
  }
  return std::max(offered, requested) <= kLargestSum;
}

}  // namespace

std::vector<std::string> files_at(const std::string& path) {
  return is_folder(path) ? files_in(path) : std::vector{path};
}

void require_sums_fit(const Snapshot& snapshot, const std::string& source) {
  if (sums_fit(snapshot)) return;
  throw InputError(source, "", "requests or allocatable amounts add up to more than 4Ei",
                   "check the suffixes of the largest amounts");
}

Snapshot read_cluster(const std::vector<std::string>& paths) {
  DumpReader reader;
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    if (is_folder(path)) {
      for (const std::string& member : files_in(path)) {
        InputFile file(member);
        reader.read(file);
      }
      names.push_back(path);
    } else {
      InputFile file(path);
      if (file.peek(1).empty()) {
        throw InputError(file.name(), "", "it is empty",
                         "check that the kubectl command that wrote it succeeded");
      }
      reader.read(file);
      names.push_back(file.name());
    }
  }

  Snapshot snapshot = std::move(reader).finish();
  if (snapshot.nodes.empty()) {
    throw InputError(absl::StrJoin(names, ", "), "", "no nodes were found",
                     "save them with the pods: kubectl get nodes,pods -A -o json > cluster.json");
  }
  require_sums_fit(snapshot, absl::StrJoin(names, ", "));
  return snapshot;
}

}  // namespace plimsoll
