// A rule whose answer depends on where other pods are. To add one, write its file with a factory,
// and list that in rule_table.cpp.
#pragma once

#include <memory>
#include <string_view>

#include "model/plan.h"
#include "rules/census.h"

namespace plimsoll {

class Cluster;

// How much to insist on; each level includes those before it. The filters are kube-scheduler's. The rest are
// plimsoll's own, which bind every move, but give way rather than leave a pod pending.
enum class Strictness : std::uint8_t { filters, promises, spread_limits };

// A pod, already lifted off `from`, asking for `to`.
struct Arrival {
  KindId kind{};
  NodeId from = kNoNode;
  NodeId to = kNoNode;
  bool is_new = false;  // pending in the snapshot
};

class Rule {
 public:
  struct Traits {
    std::string_view refusal;  // follows a count of nodes, singular or plural
    Strictness level = Strictness::filters;
    bool lingers = false;  // a moving pod still counts on its old node until its wave ends
    bool counts_nominees = true;
  };

  explicit Rule(Traits traits) : traits_(traits) {}
  virtual ~Rule() = default;

  [[nodiscard]] const Traits& traits() const { return traits_; }
  [[nodiscard]] virtual std::unique_ptr<Rule> clone() const = 0;
  // False when the kind neither obeys nor affects the rule, so that it can be skipped.
  [[nodiscard]] virtual bool concerns(KindId kind) const = 0;
  // Zero when the arrival is allowed; else how far it is from that.
  [[nodiscard]] virtual std::int32_t excess(const Arrival& arrival) const = 0;
  virtual void apply(KindId kind, NodeId node, Change change) = 0;
  // Adds to the action of a pod that was just placed whatever the rule chose for it.
  virtual void complete(KindId /*kind*/, Action& /*action*/) const {}

 private:
  Traits traits_;
};

// The base of rules whose whole state is a census, and which hold a list of checks for each kind.
template <class Derived, class Check>
class CensusRule : public Rule {
 public:
  [[nodiscard]] std::unique_ptr<Rule> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
  [[nodiscard]] bool concerns(KindId kind) const override {
    return census_.counts(kind) || !checks(kind).empty();
  }
  void apply(KindId kind, NodeId node, Change change) override { census_.apply(kind, node, change); }

  Census& census() { return census_; }
  [[nodiscard]] const Census& census() const { return census_; }
  // Only before the first clone, since clones share their checks.
  void add_check(KindId kind, Check check) { (*checks_)[kind].push_back(check); }
  [[nodiscard]] const absl::InlinedVector<Check, 1>& checks(KindId kind) const { return (*checks_)[kind]; }

 private:
  friend Derived;
  using Checks = IdVector<KindId, absl::InlinedVector<Check, 1>>;

  CensusRule(Traits traits, std::size_t kinds)
      : Rule(traits), census_(kinds), checks_(std::make_shared<Checks>(kinds)) {}

  Census census_;
  std::shared_ptr<Checks> checks_;
};

}  // namespace plimsoll
