#include "policies/aco_drl/round.h"

namespace plimsoll::aco {

Round::Round(const Layout& layout, const Hosts& hosts)
    : layout_(layout),
      hosts_(hosts),
      nodes_(layout.cluster().nodes().none()),
      room_left_(layout.sizes().columns()) {}

bool Round::add(const Task& task, std::span<const NodeId> candidates) {
  // Far above any real node, and low enough for a sum over all nodes.
  constexpr std::int64_t kMostRoom = std::int64_t{1} << 46;
  if (size() == kMostTasks) return false;
  Field field{.set = layout_.cluster().nodes().none()};
  field.nodes.reserve(candidates.size());
  for (const NodeId node : candidates) {
    if (hosts_.overloads(task, node)) continue;
    field.nodes.push_back(node);
    field.set.insert(node);
    field.reaches[index(hosts_.pool(layout_, node))] = true;
    if (nodes_.contains(node)) continue;
    nodes_.insert(node);
    for (std::size_t column = 0; column < room_left_.size(); ++column)
      room_left_[column] += std::clamp<std::int64_t>(layout_.room(node)[column], 0, kMostRoom);
  }
  if (!field.nodes.empty()) {
    const Row need = layout_.size_on(task.pod, kNoNode);
    if (!tasks_.empty() && !std::ranges::equal(need, room_left_, std::less_equal())) return false;
    std::ranges::transform(room_left_, need, room_left_.begin(), std::minus());
  }
  // Any node may become busy.
  field.reaches[index(Pool::busy)] = !field.nodes.empty();
  tasks_.push_back(task);
  fields_.push_back(std::move(field));
  return true;
}

Trial::Trial(const Round& round)
    : round_(round),
      columns_(round.layout().sizes().columns() + (round.hosts().predicts() ? kMetrics.size() : 0)),
      rooms_(round.layout().cluster().node_count() * columns_),
      timetables_(round.layout().cluster().node_count()),
      pools_(timetables_.size()),
      slots_(timetables_.size()),
      tour_(round.size(), kNoNode),
      outcome_{.unplaced = round.size()} {
  const Layout& layout = round.layout();
  const Hosts& hosts = round.hosts();
  for (std::size_t at = 0; at < round.size(); ++at) {
    const Task& task = round.task(at);
    std::ranges::copy(layout.size_on(task.pod, kNoNode), std::back_inserter(needs_));
    if (hosts.predicts()) needs_.insert(needs_.end(), {task.demand.cpu, task.demand.memory});
  }
  for (const NodeId node : round.nodes().members()) {
    std::int64_t* room = &rooms_[index(node) * columns_];
    // Asking for none of a resource fits even a node that is overcommitted in it.
    for (const std::int64_t free : layout.room(node)) *room++ = std::max<std::int64_t>(free, 0);
    if (hosts.predicts()) {
      for (const Metric metric : kMetrics) *room++ = hosts.spare(node, metric);
    }
    timetables_[node] = hosts.timetable(node);
    join(node, hosts.pool(layout, node));
  }
  first_timetables_ = timetables_;
  first_pools_ = pools_;
}

void Trial::take_room(std::size_t task, NodeId node, Change change) {
  for (std::size_t column = 0; column < columns_; ++column)
    rooms_[index(node) * columns_ + column] -= sign(change) * needs_[task * columns_ + column];
}

void Trial::join(NodeId node, Pool pool) {
  pools_[node] = pool;
  slots_[node] = members_[index(pool)].size();
  members_[index(pool)].push_back(node);
}

void Trial::switch_pool(NodeId node, Pool pool) {
  if (pools_[node] == pool) return;
  std::vector<NodeId>& old = members_[index(pools_[node])];
  slots_[old.back()] = slots_[node];
  old[slots_[node]] = old.back();
  old.pop_back();
  join(node, pool);
}

void Trial::put(std::size_t task, NodeId node) {
  const double end = finish(task, node);
  --outcome_.unplaced;
  outcome_.detours += rank_of(pools_[node], round_.task(task).preference);
  outcome_.total_finish += end;
  if (end > outcome_.makespan) {
    outcome_.makespan = end;
    last_to_finish_ = node;
  }
  tour_[task] = node;
  take_room(task, node, Change::arrives);
  timetables_[node].ready += round_.task(task).work() * timetables_[node].per_work;
  switch_pool(node, Pool::busy);
}

void Trial::clear() {
  for (std::size_t task = 0; task < tour_.size(); ++task) {
    const NodeId node = std::exchange(tour_[task], kNoNode);
    if (node == kNoNode) continue;
    take_room(task, node, Change::leaves);
    timetables_[node] = first_timetables_[node];
    switch_pool(node, first_pools_[node]);
  }
  outcome_ = {.unplaced = tour_.size()};
  last_to_finish_ = kNoNode;
}

void Trial::replay(const Tour& tour) {
  clear();
  for (std::size_t task = 0; task < tour.size(); ++task) {
    if (tour[task] != kNoNode && fits(task, tour[task])) put(task, tour[task]);
  }
}

}  // namespace plimsoll::aco
