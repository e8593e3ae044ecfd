#include "cli/namespace_flags.h"

#include <absl/strings/str_join.h>

#include "cli/console.h"
#include "cli/flag_values.h"
#include "control/namespace_scope.h"
#include "model/input_error.h"
#include "model/usage_forecast.h"

namespace plimsoll {

void add_namespace_flags(FlagGroup group, Text help, std::vector<std::string>& namespaces) {
  group
      .value("-n,--namespace", "NAME", help,
             [&](Text flag, Text text) { namespaces.push_back(parse_name(flag, text)); })
      .repeatable()
      .comma_separated();
  group
      .toggle("-A,--all-namespaces", "Every namespace, whatever a config file says",
              [&] { namespaces.clear(); })
      .excludes("--namespace");
}

void keep_to_namespaces(const std::vector<std::string>& namespaces, Snapshot& snapshot, Console& console) {
  for (Text space : namespaces) {
    if (std::ranges::find(snapshot.pods, space, &Pod::space) == snapshot.pods.end())
      console.warn("--namespace: no live pod is in " + space);
  }
  restrict_to_namespaces(snapshot, namespaces);
}

UsageByPod only_in_namespaces(const std::vector<std::string>& namespaces, UsageByPod usage) {
  const std::size_t dropped =
      std::erase_if(usage.pods, [&](const PodUsage& pod) { return !in_namespaces(namespaces, pod.space); });
  if (dropped == 0 || !usage.pods.empty()) return usage;
  throw InputError("--namespace", "", "no pod has usage in " + absl::StrJoin(namespaces, " or "),
                   "check its spelling, or pass -A");
}

}  // namespace plimsoll
