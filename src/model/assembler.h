// Gathers objects into a linked Snapshot, and settles what needs more than one object: priorities from
// their classes, and the requests that a LimitRange would give a template's pods.
#pragma once

#include <functional>

#include "model/object.h"
#include "model/snapshot.h"

namespace plimsoll {

class Assembler {
 public:
  // Stores a spec that had to be changed. Equal specs should share a pointer.
  using Share = std::function<std::shared_ptr<const PodSpec>(PodSpec&&)>;

  // Pods and nodes take their ids in the order that they are added.
  Assembler(Snapshot& snapshot, Share share) : snapshot_(snapshot), share_(std::move(share)) {}

  void add(ObjectValue value);
  void complete();

 private:
  void take(Node&& node) { snapshot_.nodes.push_back(std::move(node)); }
  void take(NamespaceObject&& space) { snapshot_.namespaces[space.name] = std::move(space.labels); }
  void take(Owner&& owner) { snapshot_.owners.push_back(std::move(owner)); }
  void take(Autoscaler&& scaler) { snapshot_.autoscalers.push_back(std::move(scaler)); }
  void take(Budget&& budget) { snapshot_.budgets.push_back(std::move(budget)); }
  void take(Service&& service) { snapshot_.services.push_back(std::move(service)); }
  void take(Claim&& claim) { snapshot_.storage.claims.push_back(std::move(claim)); }
  void take(Volume&& volume) { snapshot_.storage.volumes.push_back(std::move(volume)); }
  void take(StorageClass&& entry) { snapshot_.storage.classes.push_back(std::move(entry)); }
  void take(Attachment&& attachment) { snapshot_.storage.attachments.push_back(std::move(attachment)); }
  void take(StorageCapacity&& capacity) { snapshot_.storage.capacities.push_back(std::move(capacity)); }
  void take(const CapacityTrackingDriver& driver);
  void take(const std::vector<AttachLimit>& limits);
  void take(PodObject&& object);
  void take(const LimitRange& range);
  void take(const PriorityClass& entry);
  // Only the live loop needs these.
  static void take(const Inert& /*unused*/) {}

  static void take(const QuietNodePool& /*unused*/) {}

  template <class Change>
  void edit(std::shared_ptr<const PodSpec>& spec, Change change);
  void give_priority(std::shared_ptr<const PodSpec>& spec);
  void give_default_requests(Owner& owner);
  void hold_pods_with_unsupported_templates();

  Snapshot& snapshot_;
  Share share_;
  std::vector<PodId> without_priority_;
};

}  // namespace plimsoll
