// A few tasks from the head of the queue that are planned together, and a trial of where they go.
// A trial follows room, forecast capacity, pools and finish times. Rules between the round's own tasks are
// left to the dispatcher, which checks each placement as it makes it.
#pragma once

#include "policies/aco_drl/hosts.h"

namespace plimsoll::aco {

// A node for each task of a round, or kNoNode.
using Tour = std::vector<NodeId>;

// The nodes that admit a task, without overload, when its round begins.
struct Field {
  std::vector<NodeId> nodes;
  NodeSet set;
  std::array<bool, kPools> reaches{};
};

class Round {
 public:
  // Bounds the pheromone's memory, and keeps the rules that a round starts from fresh.
  static constexpr std::size_t kMostTasks = 64;

  // Both must outlive it, and stay as they are while it is in use.
  Round(const Layout& layout, const Hosts& hosts);

  // Returns false, and leaves the task out, when the round is full or its nodes could not hold all of it.
  // A task without candidates keeps its turn, but no search places it.
  bool add(const Task& task, std::span<const NodeId> candidates);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Hosts& hosts() const { return hosts_; }
  [[nodiscard]] std::size_t size() const { return tasks_.size(); }
  [[nodiscard]] const Task& task(std::size_t at) const { return tasks_[at]; }
  [[nodiscard]] const Field& field(std::size_t at) const { return fields_[at]; }
  // Those in any task's field.
  [[nodiscard]] const NodeSet& nodes() const { return nodes_; }

 private:
  const Layout& layout_;
  const Hosts& hosts_;
  std::vector<Task> tasks_;
  std::vector<Field> fields_;
  NodeSet nodes_;
  std::vector<std::int64_t> room_left_;
};

// Less is better, field by field.
struct Outcome {
  std::size_t unplaced = 0;
  std::size_t detours = 0;  // the ranks of the pools that were used, summed
  double makespan = 0;
  double total_finish = 0;

  auto operator<=>(const Outcome&) const = default;
};

class Trial {
 public:
  // The round must be complete, and outlive it.
  explicit Trial(const Round& round);

  [[nodiscard]] bool fits(std::size_t task, NodeId node) const {
    if (!round_.field(task).set.contains(node)) return false;
    const std::int64_t* need = &needs_[task * columns_];
    const std::int64_t* room = &rooms_[index(node) * columns_];
    bool enough = true;
    for (std::size_t column = 0; column < columns_; ++column) enough &= need[column] <= room[column];
    return enough;
  }
  [[nodiscard]] double finish(std::size_t task, NodeId node) const {
    return timetables_[node].finish(round_.task(task));
  }
  [[nodiscard]] double first_finish(std::size_t task, NodeId node) const {
    return first_timetables_[node].finish(round_.task(task));
  }
  [[nodiscard]] Pool pool(NodeId node) const { return pools_[node]; }
  [[nodiscard]] std::span<const NodeId> members(Pool pool) const { return members_[index(pool)]; }
  [[nodiscard]] std::int64_t millicores_free(NodeId node) const {
    return rooms_[index(node) * columns_ + kCpuColumn];
  }

  void put(std::size_t task, NodeId node);
  // Takes every task off again, at a cost that does not grow with the nodes.
  void clear();
  // Clears, and puts each task that fits where the tour says.
  void replay(const Tour& tour);

  [[nodiscard]] const Tour& tour() const { return tour_; }
  [[nodiscard]] const Outcome& outcome() const { return outcome_; }
  [[nodiscard]] NodeId last_to_finish() const { return last_to_finish_; }

 private:
  void take_room(std::size_t task, NodeId node, Change change);
  void join(NodeId node, Pool pool);
  void switch_pool(NodeId node, Pool pool);

  const Round& round_;
  std::size_t columns_;  // of requests, and then of forecasts
  std::vector<std::int64_t> needs_;
  std::vector<std::int64_t> rooms_;
  IdVector<NodeId, Timetable> first_timetables_;
  IdVector<NodeId, Timetable> timetables_;
  IdVector<NodeId, Pool> first_pools_;
  IdVector<NodeId, Pool> pools_;
  std::array<std::vector<NodeId>, kPools> members_;
  IdVector<NodeId, std::size_t> slots_;  // in its pool's members
  Tour tour_;
  Outcome outcome_;
  NodeId last_to_finish_ = kNoNode;
};

}  // namespace plimsoll::aco
