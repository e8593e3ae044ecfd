// Shifts CPU between the pods of each node by their latency, as cpu_shares.h decides. A node is looked at
// again only when its latency was measured wholly after its last change. Growth holds its room from the
// start, and begins once the kubelet has applied the node's cuts.
#pragma once

#include "control/followers.h"
#include "control/resizer.h"
#include "control/survey_result.h"

namespace plimsoll {

class Shifter {
 public:
  Shifter(Context& context, Resizer& resizer) : context_(context), resizer_(resizer) {}

  // The nodes of a plan are left to it, for as long as the rebalancer is busy.
  void take_up(const Survey& survey, bool rebalancer_is_idle);
  // True when room that it held has become free.
  [[nodiscard]] bool step();

 private:
  struct Shift {
    std::string pod;  // its key
    std::string uid;
    std::string node;
    std::string container;
    Millicores from;
    Millicores to;
    std::string reason;
    bool begun = false;

    [[nodiscard]] bool grows() const { return to > from; }
    [[nodiscard]] Requests requests() const { return {{.container = container, .cpu = to}}; }
  };
  struct Measured {
    const Object* pod;
    Follower follower;
  };

  void note_plan(const Survey& survey, bool rebalancer_is_idle);
  void decide(const Survey& survey);
  [[nodiscard]] std::map<NodeId, std::vector<Measured>> measure(const View& view, const Survey& survey);
  void decide_node(const std::string& node, const std::vector<Measured>& pods, Millicores room);
  void retire_finished();
  [[nodiscard]] std::vector<Shift*> due_shifts();
  void begin(const std::vector<Shift*>& due);
  void release(const Shift& shift);
  void drop_all();

  Context& context_;
  Resizer& resizer_;
  std::vector<Shift> shifts_;
  std::map<std::string, ShareMemory> memories_;  // by pod uid
  std::map<std::string, Instant> changed_at_;    // by node
  std::set<std::string> planned_nodes_;
  std::set<std::string> complaints_;  // that were logged
  Instant gives_up_at_;
  Instant next_check_;
  bool released_room_ = false;
};

}  // namespace plimsoll
