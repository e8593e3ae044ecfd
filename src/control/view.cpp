#include "control/view.h"

#include <algorithm>

#include "control/bystanders.h"
#include "control/loans.h"
#include "control/peers.h"
#include "model/assembler.h"
#include "model/flows.h"
#include "planner/batch.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

template <class Map>
const typename Map::mapped_type* entry_for(const Map& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

class ViewBuilder {
 public:
  ViewBuilder(const Context& context, const std::function<bool(const Object&)>& to_place,
              Bystanders* bystanders)
      : context_(context),
        intentions_(context.intentions),
        to_place_(to_place),
        bystanders_(bystanders),
        assembler_(view_.snapshot,
                   [](PodSpec&& spec) { return std::make_shared<const PodSpec>(std::move(spec)); }) {
    for (const auto& [key, reservation] : intentions_.reserved)
      steered_[reservation.replacement] = reservation.node;
  }

  View build(const std::optional<Neighbourhood>& part = {}, Loans loans = Loans::charged) && {
    if (loans == Loans::charged) owed_ = owed_to_lenders(context_, part);
    if (part) {
      add_part(*part);
    } else {
      for (const Object& object : context_.store.all()) add_object(object);
    }
    for (const auto& [key, reservation] : intentions_.reserved) {
      if (reservation.replacement.empty() && !reservation.node.empty()) add_placeholder(reservation);
    }
    if (bystanders_ != nullptr) {
      for (Pod& pod : bystanders_->stand_ins(view_.snapshot.nodes)) add(std::move(pod), nullptr);
    }
    view_.snapshot.now = std::chrono::floor<Seconds>(context_.now);
    assembler_.complete();
    count_volume_choices();
    for (const PodId pod : view_.snapshot.pods.ids()) {
      const Object* object = view_.objects[pod];
      if (object == nullptr) continue;
      if (keeps_size(*object)) view_.snapshot.templates[pod] = nullptr;
      // A view may lack a Job's owners, and never has the runs that only this loop has seen.
      if (pod_of(*object).controller.kind != "Job") continue;
      const Timing timing = context_.timekeeper.timing_of(pod_of(*object));
      view_.snapshot.pods[pod].deadline = timing.deadline;
      view_.snapshot.pods[pod].duration = timing.duration;
    }
    if (context_.usage) view_.demand = demand_for(*context_.usage, view_.snapshot);
    if (context_.usage && bystanders_ != nullptr) bystanders_->add_demand(view_.snapshot, view_.demand);
    return std::move(view_);
  }

 private:
  void add_object(const Object& object) {
    if (std::holds_alternative<PodObject>(object.value)) return add_pod(object);
    if (bystanders_ == nullptr || bystanders_->needs(object.value)) assembler_.add(object.value);
  }

  void add_part(const Neighbourhood& part) {
    for (const Object* object : part.rest) add_object(*object);
    for (const Object* node : part.nodes) add_object(*node);
    for (Node& node : view_.snapshot.nodes) node.cordoned |= !part.open.contains(node.name);
    for (const Object* pod : part.pods) add_object(*pod);
  }

  // Such a pod's replacement is resized before it is bound, so it does not come at the template's size.
  [[nodiscard]] bool keeps_size(const Object& pod) const {
    return context_.options.plan.resize && pod.meta.notes.contains(kOriginalRequestsNote);
  }

  [[nodiscard]] bool absorbed(const Object& object) const {
    if (bystanders_ == nullptr || intentions_.resizing.contains(object.key) || owed_.contains(object.key))
      return false;
    const Pod& pod = pod_of(object);
    if (bystanders_->keeps_timed() && (pod.aims || pod.controller.kind == "Job") &&
        context_.timekeeper.is_timed(pod))
      return false;
    if (!pod.pending()) return bystanders_->absorb(pod, pod.node_name);
    const Assumption* assumption = entry_for(intentions_.assumed, object.key);
    return assumption != nullptr && bystanders_->absorb(pod, assumption->node);
  }

  void add_pod(const Object& object) {
    if (absorbed(object)) return;
    Pod pod = pod_of(object);
    if (const Requests* requests = entry_for(intentions_.resizing, object.key)) count_resize(pod, *requests);
    if (const Requests* requests = entry_for(owed_, object.key)) count_resize(pod, *requests);
    if (const Assumption* assumption = pod.pending() ? entry_for(intentions_.assumed, object.key) : nullptr) {
      pod.node_name = assumption->node;
      pod.started = std::chrono::floor<Seconds>(context_.now);
      for (const ClaimBinding& binding : assumption->claims)
        choices_[{pod.space, binding.claim}] = {assumption->node, binding.volume};
    } else if (pod.pending()) {
      if (const std::string* node = entry_for(intentions_.nominated, object.key))
        pod.nominated_node_name = *node;
      if (const std::string* node = entry_for(steered_, object.key);
          node != nullptr && pod.nominated_node_name.empty()) {
        pod.nominated_node_name = *node;
      }
      if (!to_place_(object)) {
        if (pod.nominated_node_name.empty() || pod.terminating) return;
        pod.pinned_because = "has a pod that waits for its nominated node";
      }
    }
    add(std::move(pod), &object);
  }

  void add_placeholder(const Reservation& reservation) {
    Pod pod = pod_of(reservation.model);
    pod.name += " (reserved)";
    pod.node_name = reservation.node;
    pod.ready = false;
    const Owner* owner =
        context_.store.get<Owner>(key_of(pod.controller.kind, pod.space, pod.controller.name));
    if (owner != nullptr && owner->template_spec && !keeps_size(reservation.model))
      count_resize(pod, requests_of(*owner->template_spec));
    add(std::move(pod), nullptr);
  }

  void add(Pod pod, const Object* object) {
    assembler_.add(PodObject{.pod = std::move(pod), .states_priority = true});
    view_.objects.push_back(object);
  }

  void count_volume_choices() {
    if (choices_.empty()) return;
    std::map<std::string, std::string> claims_by_volume;
    for (Claim& claim : view_.snapshot.storage.claims) {
      const auto choice = choices_.find({claim.space, claim.name});
      if (choice == choices_.end() || claim.bound) continue;
      if (choice->second.volume.empty()) {
        claim.selected_node = choice->second.node;
      } else {
        claims_by_volume[choice->second.volume] = claim.space + "/" + claim.name;
      }
    }
    for (Volume& volume : view_.snapshot.storage.volumes) {
      if (const std::string* claim = entry_for(claims_by_volume, volume.name)) volume.claim = *claim;
    }
  }

  struct VolumeChoice {
    std::string node;
    std::string volume;
  };

  const Context& context_;
  const Intentions& intentions_;
  const std::function<bool(const Object&)>& to_place_;
  Bystanders* bystanders_;  // null for the whole cluster
  View view_;
  Assembler assembler_;
  std::map<std::string, std::string> steered_;
  std::map<std::string, Requests> owed_;
  std::map<std::pair<std::string, std::string>, VolumeChoice> choices_;
};

}  // namespace

// The store is in key order, and placeholders come last.
PodId View::pod(const std::string& key) const {
  const auto found = std::ranges::partition_point(
      objects, [&](const Object* object) { return object != nullptr && object->key < key; });
  if (found == objects.end() || *found == nullptr || (*found)->key != key) return kNoPod;
  return id_at<PodId>(static_cast<std::size_t>(found - objects.begin()));
}

NodeId View::node(const std::string& name) const {
  const auto found = std::ranges::lower_bound(snapshot.nodes, name, {}, &Node::name);
  if (found == snapshot.nodes.end() || found->name != name) return kNoNode;
  return id_at<NodeId>(static_cast<std::size_t>(found - snapshot.nodes.begin()));
}

View make_view(const Context& context, const std::function<bool(const Object&)>& to_place, Loans loans) {
  return ViewBuilder(context, to_place, nullptr).build({}, loans);
}

std::vector<const Pod*> pods_by_key(const Store& store, const std::set<std::string>& keys) {
  std::vector<const Pod*> pods;
  pods.reserve(keys.size());
  for (const std::string& key : keys) {
    if (const Object* object = store.find(key)) pods.push_back(&pod_of(*object));
  }
  return pods;
}

View make_batch_view(const Context& context, const std::set<std::string>& batch,
                     const std::optional<Neighbourhood>& part) {
  const std::vector<const Pod*> pods = pods_by_key(context.store, batch);
  const Talk talk = talk_of(context, pods);
  Bystanders bystanders(pods, context.usage.get(), context.options.plan, talk.peers);
  const auto is_timed = [&](const Pod* pod) { return context.timekeeper.is_timed(*pod); };
  if (!orders_by_time(context.options.plan) || std::ranges::any_of(pods, is_timed)) bystanders.keep_timed();
  View view = ViewBuilder(
                  context, [&](const Object& object) { return batch.contains(object.key); }, &bystanders)
                  .build(part);
  if (!talk.peers.empty()) link_traffic(view.snapshot, talk.measured, context.options.plan.network.routing);
  return view;
}

View make_view(const Context& context, const std::optional<Neighbourhood>& part, Loans loans) {
  return ViewBuilder(context, [](const Object&) { return false; }, nullptr).build(part, loans);
}

void count_resize(Pod& pod, const Requests& requests) {
  PodSpec spec = *pod.spec;
  const PodSpec next = resized(spec, requests);
  for (std::size_t position = 0; position < spec.containers.size(); ++position) {
    raise_to(spec.containers[position].requests, next.containers[position].requests);
  }
  pod.spec = std::make_shared<const PodSpec>(std::move(spec));
}

bool has_room_to_resize(const View& view, PodId id, const Requests& requests) {
  const Pod& pod = view.snapshot.pods[id];
  if (pod.node == kNoNode) return pod.pending();
  const Resources now = effective_request(*pod.spec, pod.resize_infeasible);
  const Resources next = effective_request(resized(*pod.spec, requests));
  if (next.cpu <= now.cpu && next.memory <= now.memory) return true;
  Resources room = view.snapshot.nodes[pod.node].allocatable;
  for (const Pod& other : view.snapshot.pods) {
    if (other.node != pod.node && !(other.pending() && other.nominated_node_name == pod.node_name)) continue;
    const Resources held = effective_request(*other.spec, other.resize_infeasible);
    room.cpu -= held.cpu;
    room.memory -= held.memory;
  }
  return (next.cpu <= now.cpu || next.cpu - now.cpu <= room.cpu) &&
         (next.memory <= now.memory || next.memory - now.memory <= room.memory);
}

}  // namespace plimsoll
