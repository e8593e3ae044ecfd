// The note on a pod whose CPU has been shifted for latency: its requests just before the first shift, in the
// form of the original requests. What it holds less or more than that is a loan, until a plan resizes it.
#pragma once

#include "control/notes.h"

namespace plimsoll {

inline constexpr const char* kLoanBaselineNote = "loan-baseline";
[[nodiscard]] std::optional<Requests> loan_baseline(const Object& pod, const std::string& scheduler);

}  // namespace plimsoll
