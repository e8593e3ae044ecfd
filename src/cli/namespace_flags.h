// kubectl's --namespace and --all-namespaces, and what they leave of a plan or a forecast.
#pragma once

#include "cli/flag_group.h"

namespace plimsoll {

struct Snapshot;
struct UsageByPod;

inline constexpr const char* kNamespaceScopeHelp = "Move and resize only this namespace's pods; repeatable";

// `help` says what --namespace does in this command.
void add_namespace_flags(FlagGroup group, Text help, std::vector<std::string>& namespaces);

// Pins the pods of other namespaces. It warns of a namespace without pods, which is usually a slip.
void keep_to_namespaces(const std::vector<std::string>& namespaces, Snapshot& snapshot, Console& console);

// Drops the pods of other namespaces. Throws InputError when that leaves none.
[[nodiscard]] UsageByPod only_in_namespaces(const std::vector<std::string>& namespaces, UsageByPod usage);

}  // namespace plimsoll
