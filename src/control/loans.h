// CPU that pods have lent or borrowed for their latency targets. While a borrower holds it, it can be taken
// back. Once the borrower has gone it looks like free room, and must be kept from new pods.
#pragma once

#include "control/neighbourhood.h"

namespace plimsoll {

// Whether the pod has a baseline, from which any difference in its CPU is a loan.
[[nodiscard]] bool deals_in_loans(const Context& context, const Object& pod);

// The requests at which to count lenders, by pod key, so that they can all be repaid. No node is charged more
// than its pods' baselines, nor more than it has left once the pods that were promised it have come. Only
// within `part`, if there is one.
[[nodiscard]] std::map<std::string, Requests> owed_to_lenders(const Context& context,
                                                              const std::optional<Neighbourhood>& part);

}  // namespace plimsoll
