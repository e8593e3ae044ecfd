// A plan and its assessment for programs to read. docs/reference.md lists the keys.
#pragma once

#include "report/document.h"
#include "report/report.h"

namespace plimsoll {

// Rises when a key is removed or changes its meaning. New keys may appear at any time.
inline constexpr int kFormatVersion = 1;

[[nodiscard]] std::string plan_document(const Report& report, Syntax syntax);

// Parts that other documents share.
[[nodiscard]] Document start_document(const Report& report);
// The plan's document without its lists of pods and workloads.
[[nodiscard]] Document describe_findings(const Report& report);
[[nodiscard]] Document describe(const std::vector<ContainerRequests>& containers);
[[nodiscard]] Document describe(const Snapshot& snapshot, const Action& action);
[[nodiscard]] Document describe(const ContainerRequests& requests);

}  // namespace plimsoll
