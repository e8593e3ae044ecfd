#include "policies/aco_drl/advice.h"

#include <cmath>

#include "cost/load_lines.h"

namespace plimsoll::aco {
namespace {

constexpr std::size_t kGroups = 4;
constexpr std::size_t kOtherResource = 2;

ResourceShares shares_on(const Layout& layout, const Hosts& hosts, NodeId node) {
  ResourceShares shares{static_cast<float>(hosts.share(node, Metric::cpu)),
                        static_cast<float>(hosts.share(node, Metric::memory))};
  const Row whole = layout.sizes().allocatable(node);
  for (std::size_t column = kPodsColumn + 1; column < whole.size(); ++column) {
    if (whole[column] <= 0) continue;
    const float free = static_cast<float>(layout.room(node)[column]) / static_cast<float>(whole[column]);
    shares[kOtherResource] = std::max(shares[kOtherResource], 1 - free);
  }
  return shares;
}

void set_group_means(std::span<NodeFeatures> group) {
  ResourceShares mean{};
  for (const NodeFeatures& node : group) {
    for (std::size_t at = 0; at < mean.size(); ++at)
      mean[at] += node.utilisation[at] / static_cast<float>(group.size());
  }
  for (NodeFeatures& node : group) node.group_mean = mean;
}

}  // namespace

std::vector<double> first_pheromone(std::span<const float> q) {
  std::vector<double> pheromone(q.size(), 1);
  if (q.empty() || !std::ranges::all_of(q, [](float value) { return std::isfinite(value); }))
    return pheromone;
  const float best = std::ranges::max(q);
  double total = 0;
  for (std::size_t at = 0; at < q.size(); ++at) total += pheromone[at] = std::exp(q[at] - best);
  for (double& level : pheromone) level *= static_cast<double>(q.size()) / total;
  return pheromone;
}

Advice::Advice(const Layout& layout, const Hosts& hosts)
    : layout_(layout), hosts_(hosts), mean_allocatable_(layout.sizes().columns()) {
  std::vector<double> holders(mean_allocatable_.size());
  for (const NodeId node : layout.cluster().node_ids()) {
    nodes_.add({.node = node,
                .utilisation = shares_on(layout, hosts, node),
                .speed = static_cast<float>(layout.cluster().snapshot().nodes[node].speed)});
    for (std::size_t column = 0; column < holders.size(); ++column) {
      const std::int64_t amount = layout.sizes().allocatable(node)[column];
      mean_allocatable_[column] += static_cast<double>(amount);
      holders[column] += amount > 0 ? 1 : 0;
    }
  }
  for (std::size_t column = 0; column < holders.size(); ++column)
    mean_allocatable_[column] = holders[column] > 0 ? mean_allocatable_[column] / holders[column] : 1;
  for (std::size_t group = 0; group < kGroups; ++group) {
    const std::size_t first = nodes_.size() * group / kGroups;
    set_group_means({nodes_.data() + first, nodes_.size() * (group + 1) / kGroups - first});
  }
}

TaskFeatures Advice::describe(const Task& task) const {
  const auto share = [&](std::int64_t amount, std::size_t column) {
    return static_cast<float>(static_cast<double>(amount) / mean_allocatable_[column]);
  };
  TaskFeatures features{.duration = static_cast<float>(task.length)};
  for (const Metric metric : kMetrics)
    features.demand[index(metric)] = share(task.demand[metric] * kLevelUnit[metric], column_of(metric));
  const Row size = layout_.size_on(task.pod, kNoNode);
  for (std::size_t column = kPodsColumn + 1; column < size.size(); ++column)
    features.demand[kOtherResource] = std::max(features.demand[kOtherResource], share(size[column], column));
  const Cluster& cluster = layout_.cluster();
  if (const Timestamp deadline = cluster.pods()[task.pod].deadline; deadline != kNoDeadline)
    features.time_left = static_cast<float>((deadline - cluster.snapshot().now).count());
  return features;
}

std::vector<NodeFeatures> Advice::describe(const Task& task, std::span<const NodeId> nodes) const {
  std::vector<NodeFeatures> candidates;
  candidates.reserve(nodes.size());
  for (const NodeId node : nodes) {
    NodeFeatures& features = candidates.emplace_back(nodes_[node]);
    const Pool pool = hosts_.pool(layout_, node);
    features.finish = static_cast<float>(hosts_.timetable(node).finish(task));
    features.idle = pool == Pool::idle && task.preference == Preference::idle_first;
    features.asleep = pool != Pool::busy && !features.idle;
    features.overloads = hosts_.overloads(task, node);
  }
  return candidates;
}

std::vector<double> Advice::pheromone(const PolicyModel& model, const Task& task,
                                      std::span<const NodeId> nodes) const {
  std::vector<float> q(nodes.size());
  if (!nodes.empty()) model.value(describe(task), describe(task, nodes), q);
  return first_pheromone(q);
}

NodeId Advice::teach(PolicyModel& model, const Task& task, NodeId proposal,
                     std::span<const NodeId> nodes) const {
  const std::vector<NodeFeatures> candidates = describe(task, nodes);
  TaskDecision decision{
      .now = layout_.cluster().snapshot().now,
      .task = describe(task),
      .candidates = candidates,
      .chosen = static_cast<std::size_t>(std::ranges::find(nodes, proposal) - nodes.begin())};
  decision.chosen = model.explore(decision);
  model.observe(decision);
  return nodes[decision.chosen];
}

}  // namespace plimsoll::aco
