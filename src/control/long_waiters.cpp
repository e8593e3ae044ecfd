#include "control/long_waiters.h"

#include "control/view.h"
#include "model/ordering.h"
#include "planner/batch.h"
#include "search/job_time.h"

namespace plimsoll {
namespace {

// Held room is idle, so most nodes carry on as usual.
constexpr std::size_t kNodesForEachHold = 4;
// Choosing looks at the whole cluster.
constexpr Duration kBetweenChoices = std::chrono::seconds(30);
constexpr std::size_t kMostChoicesAtOnce = 64;
constexpr Duration kBeforeLookingAgain = std::chrono::minutes(5);

}  // namespace

bool LongWaiters::forget(const std::string& key) {
  const auto hold = holds_.extract(key);
  return hold && !hold.mapped().node.empty();
}

bool LongWaiters::has_lapsed(const Hold& hold) const {
  if (context_.now >= hold.until) return true;
  const Node* node = context_.store.get<Node>(key_of("Node", hold.node));
  return !hold.node.empty() && (node == nullptr || !node->ready || node->cordoned);
}

void LongWaiters::hold_room(const std::vector<std::string>& keys) {
  const auto overdue_since = [&](const std::string& key) {
    const Pod& pod = pod_of(*context_.store.find(key));
    return overdue_at(pod.created, context_.timekeeper.timing_of(pod).duration);
  };
  const bool may_choose = context_.now >= next_choice_;
  std::vector<std::string> overdue;
  for (const std::string& key : keys) {
    const auto hold = holds_.find(key);
    if (hold != holds_.end() && !(may_choose && has_lapsed(hold->second))) {
      context_.intentions.nominated[key] = hold->second.node;
    } else if (may_choose && overdue_since(key) <= context_.now) {
      holds_.erase(key);
      overdue.push_back(key);
    }
  }
  const auto held = static_cast<std::size_t>(
      std::ranges::count_if(holds_, [](const auto& entry) { return !entry.second.node.empty(); }));
  const std::size_t most = 1 + context_.store.node_count() / kNodesForEachHold;
  if (overdue.empty() || held >= most) return;
  stable_sort_by(overdue, std::less(), [&](const std::string& key) {
    return std::pair(-std::int64_t{pod_of(*context_.store.find(key)).spec->priority}, overdue_since(key));
  });
  overdue.resize(std::min(overdue.size(), kMostChoicesAtOnce));
  choose_nodes(overdue, most - held);
}

void LongWaiters::choose_nodes(const std::vector<std::string>& keys, std::size_t most) {
  next_choice_ = context_.now + kBetweenChoices;
  const View view =
      make_view(context_, [&](const Object& pod) { return std::ranges::count(keys, pod.key) > 0; });
  std::vector<PodId> pods;
  pods.reserve(keys.size());
  for (const std::string& key : keys) pods.push_back(view.pod(key));
  const std::vector<NodeId> nodes = nodes_to_hold(view.snapshot, context_.options.plan, pods, most);
  for (std::size_t at = 0; at < nodes.size(); ++at) {
    // A hold lasts as long as the wait so far: it outlasts any Job in the end, yet does not stay for ever
    // behind one that hangs.
    Hold& hold = holds_[keys[at]] = {.until = context_.now + kBeforeLookingAgain};
    if (nodes[at] != kNoNode)
      hold = {view.snapshot.nodes[nodes[at]].name,
              context_.now + (context_.now - view.snapshot.pods[pods[at]].created)};
    context_.intentions.nominated[keys[at]] = hold.node;
  }
}

}  // namespace plimsoll
