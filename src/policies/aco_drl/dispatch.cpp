#include "policies/aco_drl/dispatch.h"

#include "search/pending.h"

namespace plimsoll::aco {
namespace {

// Takes pods off the front of the queue. `hopeless` gathers the kinds that no node admits.
Round next_round(OneByOne& frame, const Hosts& hosts, std::span<const PodId>& queue,
                 std::set<KindId>& hopeless) {
  const Layout& layout = frame.placement().layout();
  const Roster& roster = layout.cluster().pods();
  const auto standing = [&](PodId pod) {
    return std::pair(roster[pod].spec->priority, roster.belongs_to_node(pod));
  };
  const auto first = standing(queue.front());
  Round round(layout, hosts);
  for (; !queue.empty() && standing(queue.front()) == first; queue = queue.subspan(1)) {
    const PodId pod = queue.front();
    // The frame sends a nominated pod to its node.
    const bool is_free = roster[pod].nominated_node_name.empty();
    if (is_free && hopeless.contains(roster.kind_of(pod))) continue;
    const std::span<const NodeId> candidates = is_free ? frame.candidates(pod) : std::span<const NodeId>();
    if (is_free && candidates.empty()) {
      hopeless.insert(roster.kind_of(pod));
    } else if (!round.add(hosts.task(layout, pod), candidates)) {
      break;
    }
  }
  return round;
}

void commit(OneByOne& frame, const Hosts& hosts, const Task& task, NodeId node,
            const Dispatcher& dispatcher) {
  const bool holds =
      node != kNoNode && !hosts.overloads(task, node) && frame.may_move(task.pod, kNoNode, node);
  if (holds) {
    frame.put(task.pod, dispatcher.review ? dispatcher.review(task, node, frame.candidates(task.pod)) : node);
    return;
  }
  const bool may_wait = frame.placement().cluster().options().may_refuse;
  frame.place_all({task.pod}, may_wait ? Refusals::stand : Refusals::overruled);
}

}  // namespace

void dispatch(OneByOne& frame, const Hosts& hosts, std::vector<PodId> queue, Seed seed,
              const Dispatcher& dispatcher) {
  const Cluster& cluster = frame.placement().cluster();
  queue = by_priority(cluster.pods(), std::move(queue));
  // Every batch of the live loop has the same seed, so the time goes in too.
  Random random(Seed{Random(seed).next() ^
                     static_cast<std::uint64_t>(cluster.snapshot().now.time_since_epoch().count())});
  std::set<KindId> hopeless;
  for (std::span<const PodId> left = queue; !left.empty();) {
    const Round round = next_round(frame, hosts, left, hopeless);
    const Tour tour =
        round.nodes().first() == kNoNode ? Tour(round.size(), kNoNode) : dispatcher.search(round, random);
    for (std::size_t at = 0; at < round.size(); ++at)
      commit(frame, hosts, round.task(at), tour[at], dispatcher);
  }
}

}  // namespace plimsoll::aco
