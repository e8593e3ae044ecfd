// Works through the queue in rounds of equal priority. A search proposes each round's tour, and every
// placement is then checked against the rules. A task whose node fails gets the plain choice of Hosts.
#pragma once

#include "policies/aco_drl/round.h"

namespace plimsoll::aco {

struct Dispatcher {
  std::function<Tour(const Round& round, Random& random)> search;
  // May be empty. Has the last word on a task's node, among its candidates of that moment.
  std::function<NodeId(const Task& task, NodeId proposal, std::span<const NodeId> candidates)> review;
};

// `queue` holds pending pods in the policy's order, which priority overrules.
void dispatch(OneByOne& frame, const Hosts& hosts, std::vector<PodId> queue, Seed seed,
              const Dispatcher& dispatcher);

// Whether a search should answer with what it has.
[[nodiscard]] inline bool out_of_time(const SearchLimits& limits) {
  return limits.time_spent && limits.time_spent() >= 1;
}

}  // namespace plimsoll::aco
