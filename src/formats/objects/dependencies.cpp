#include "formats/objects/dependencies.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "formats/quantity.h"
#include "formats/shown.h"
#include "model/flows.h"

namespace plimsoll {

void read_dependencies(std::string_view text, Owner& owner) {
  const auto trimmed = [](const std::string& part) { return std::string(absl::StripAsciiWhitespace(part)); };
  const std::vector<std::string> entries =
      absl::StrSplit(std::string(text), absl::ByAnyChar(",\n"), absl::SkipWhitespace());
  constexpr std::size_t kMostDependencies = 1000;
  if (entries.size() > kMostDependencies) {
    owner.dependency_fault = "it names more workloads than the limit of " + std::to_string(kMostDependencies);
    return;
  }
  std::vector<NamedFlow> flows;
  for (const std::string& entry : entries) {
    const std::size_t equals = entry.find('=');
    const std::string name = trimmed(entry.substr(0, equals));
    NamedFlow flow{owner.space + "/" + owner.name,
                   name.find('/') == std::string::npos ? owner.space + "/" + name : name,
                   kUsualDependencyRate};
    if (!is_workload_key(flow.destination)) {
      owner.dependency_fault = shown(name) + " is not a workload's name or namespace/name";
      return;
    }
    if (equals != std::string::npos) {
      const std::string rate = trimmed(entry.substr(equals + 1));
      const auto [value, fault] = parse_quantity(rate, QuantityScale::whole);
      flow.bytes_per_second = static_cast<double>(value);
      if (fault != QuantityFault::none || flow.bytes_per_second > kMostBytesPerSecond) {
        owner.dependency_fault = shown(rate) + " is not a rate in bytes a second, such as 2M";
        return;
      }
    }
    flows.push_back(std::move(flow));
  }
  owner.dependencies = std::move(flows);
}

}  // namespace plimsoll
