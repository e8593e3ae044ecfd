// What `aco-drl` asks of a model that learns by trial, given in PlanOptions::policy_model. The model only
// biases the choice among nodes that the hard rules admit, so no model can break a promise.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "model/ids.h"
#include "model/units.h"

namespace plimsoll {

// CPU, memory, and the scarcest other resource, which stands in for the paper's I/O. 1 is a whole node.
using ResourceShares = std::array<float, 3>;

struct TaskFeatures {
  ResourceShares demand{};         // of an average node
  float duration = 0;              // seconds on a node of speed 1; a nominal length when it is unknown
  std::optional<float> time_left;  // seconds to its deadline, negative once that has passed
};

// One node that admits the task, as it is without the task.
struct NodeFeatures {
  NodeId node{};
  ResourceShares utilisation{};
  ResourceShares group_mean{};  // the nodes are split into equal groups, in the snapshot's order
  float speed = 1;
  float finish = 0;        // estimated seconds until the task would end there
  bool idle = false;       // awake, and without a task
  bool asleep = false;     // without a task, and it would have to be woken
  bool overloads = false;  // the task would raise its overload alarm
};

// A final choice. The reward's ingredients are `idle`, `finish` and `overloads` of candidates[chosen], and
// the task's `time_left`.
struct TaskDecision {
  Timestamp now;
  TaskFeatures task;
  std::span<const NodeFeatures> candidates;  // never empty; valid only during the call
  std::size_t chosen = 0;
};

class PolicyModel {
 public:
  virtual ~PolicyModel() = default;

  // Fills one Q value for each candidate. Many threads may call it at once.
  virtual void value(const TaskFeatures& task, std::span<const NodeFeatures> candidates,
                     std::span<float> q) const = 0;

  // The two below are called only while this is true, from the planning thread, for each task that the
  // colony's tour places, in order.
  [[nodiscard]] virtual bool trains() const { return false; }
  // The candidate to take, given the colony's proposal.
  [[nodiscard]] virtual std::size_t explore(const TaskDecision& proposal) { return proposal.chosen; }
  virtual void observe(const TaskDecision& /*decision*/) {}
};

}  // namespace plimsoll
