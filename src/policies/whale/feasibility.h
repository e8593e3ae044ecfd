// The repair that the paper lacks: a pod that fails its node's filters goes to the next node round a ring
// that passes them, or else waits. Room is kept in floats, for the scan kernel, so a repaired whale is a wish
// that the policy still checks exactly.
#pragma once

#include <optional>

#include "policies/whale/encoding.h"
#include "rules/layout.h"
#include "search/scan_kernels.h"

namespace plimsoll::whale {

// The nodes that take pods. VM number n is the nth of them. Zones take turns, so that a pod which one zone
// refuses finds another within a few steps; within a zone they go by name.
[[nodiscard]] std::vector<NodeId> ring_of(const Cluster& cluster);

class Feasibility {
 public:
  // The pods are on no node, and will be served in this order. The layout's cluster and sizes must outlive
  // it.
  Feasibility(const Layout& layout, std::span<const NodeId> ring, std::span<const PodId> pods);

  // One for each of a whale's columns: those of the pods that some node admits as things stand.
  [[nodiscard]] std::vector<PodId> pods() const;

  void operator()(std::span<Entry> vms);

 private:
  struct Need {
    std::size_t offset;  // of its resource in `room_`
    float amount;
  };
  struct Request {
    PodId pod;
    KindId kind;
    bool has_rules;  // hard ones that depend on other pods
    std::uint32_t reach;
    std::uint32_t first_need;
    std::uint32_t needs;
  };
  // Sets of places on the ring, and not of node ids.
  using Places = NodeSet;

  void take_stock(const Layout& layout);
  void enlist(const Layout& layout, std::span<const PodId> pods);
  void find_least_needs();
  [[nodiscard]] std::span<const Need> needs_of(const Request& request) const {
    return {&needs_[request.first_need], request.needs};
  }
  [[nodiscard]] bool has_room(std::span<const Need> needs, std::size_t place) const;
  [[nodiscard]] bool keeps_rules(const Request& request, std::size_t place);
  [[nodiscard]] std::size_t next_feasible(const Request& request, std::size_t start);
  [[nodiscard]] std::size_t scan(const Request& request, std::size_t start);
  void take(const Request& request, std::size_t place);
  void undo(std::span<const Entry> vms);

  std::vector<NodeId> ring_;
  std::vector<Request> requests_;
  std::vector<Need> needs_;
  std::vector<Need> least_;      // that every request has
  std::vector<Places> reaches_;  // by the static rules
  std::vector<float> first_room_;
  std::vector<float> room_;  // a padded column for each resource
  Places first_open_;
  Places open_;                  // that still have room for `least_`
  std::optional<Layout> rules_;  // holds only the requests that have rules
  KindId scanning_ = kNone<KindId>;
  Places unrefused_;  // by the rules, for the kind that is being scanned for
  std::vector<FitColumn> columns_;
  std::size_t patience_ = SIZE_MAX;  // refusals left to this repair
};

}  // namespace plimsoll::whale
