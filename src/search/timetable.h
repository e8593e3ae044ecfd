// When the Jobs on each node will end, and from that the node for a Job's pod that has a deadline, a duration
// or a share of a GPU. Being in time comes first. Then it weighs the rent that the pod causes, which is least
// on a node that stays anyway or whose Jobs end after it, against the time that it takes, with the time that
// it costs the other users of its GPU. One scan over the nodes for each pod.
#pragma once

#include "search/search.h"

namespace plimsoll {

// Whether a timetable has anything to say about the pod.
[[nodiscard]] bool is_timed_job(const Pod& pod);

class Timetable {
 public:
  // Of the pods that are on a node. The search must outlive it.
  explicit Timetable(Search& search);

  // Puts a timed Job's pod, which is on no node, onto one. False when no node admits it within plimsoll's own
  // limits.
  bool settle(PodId pod);
  // For a pod that was put on its node in another way.
  void note(PodId pod);
  // In seconds from now, for a timed Job's pod that is in the timetable.
  [[nodiscard]] double end_of(PodId pod) const;

 private:
  enum class Outlook : std::uint8_t { in_time, just_in_time, late, no_room };
  struct Offer {
    Outlook outlook = Outlook::no_room;
    double burden = 0;

    auto operator<=>(const Offer&) const = default;
  };
  struct Track {
    std::size_t jobs = 0;
    double longest_left = 0;           // work, here and below
    std::vector<double> sharers_left;  // of each pod that shares its GPUs
    double gpus = 1;
  };
  struct Need {
    PodId pod{};
    double work = 0;
    double time_left = 0;
    double worth = 0;  // of a second of its time
    bool shares = false;
    bool has_other_wishes = false;
  };

  void enter(PodId pod, double pace);
  [[nodiscard]] bool stays(NodeId node) const;
  [[nodiscard]] double share_of(PodId pod, NodeId node) const;
  [[nodiscard]] Offer offer(const Need& need, NodeId node) const;
  [[nodiscard]] NodeId best_node(const Need& need);

  Search& search_;
  Placement& placement_;
  const Snapshot& snapshot_;
  IdVector<NodeId, Track> tracks_;
  IdVector<NodeId, Offer> offers_;  // for the pod in hand
};

// The Jobs that start together were placed by urgency, and a search may since have packed them without regard
// to time. This places them again, longest first, so that long Jobs get the fast nodes and end together. It
// keeps the result, and says so, if fewer are late, or as few and the rest is no worse.
bool retime(Search& search);

}  // namespace plimsoll
