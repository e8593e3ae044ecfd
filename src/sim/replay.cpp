#include "sim/replay.h"

#include <fmt/core.h>

#include "cost/node_power.h"
#include "rules/requests.h"
#include "sim/cast.h"
#include "sim/generators.h"

namespace plimsoll {
namespace {

std::string twin_name(const std::string& node) { return node + "-spare"; }

// What a controller would stamp out, for a dump that has only its pods.
Owner owner_made_from(const Pod& pod, const ControllerRef& controller) {
  Labels labels = *pod.labels;
  for (const char* own : {"statefulset.kubernetes.io/pod-name", "apps.kubernetes.io/pod-index"})
    labels.erase(own);
  PodSpec spec = *pod.spec;
  for (Container& container : spec.containers) container.allocated.reset();
  // The DaemonSet controller replaces the template's terms with the name of each pod's node.
  if (controller.kind == "DaemonSet") spec.node_affinity.reset();
  return {.kind = controller.kind,
          .space = pod.space,
          .name = controller.name,
          .template_labels = std::make_shared<const Labels>(std::move(labels)),
          .template_spec = std::make_shared<const PodSpec>(std::move(spec))};
}

class Replayer {
 public:
  Replayer(const Snapshot& snapshot, const History& history, Seconds duration)
      : snapshot_(snapshot), history_(history), observed_(history.steps) {
    script_.duration = duration;
    if (!history.empty()) {
      script_.step = history.step;
      script_.past_steps = history.steps - steps_covering(script_, duration);
      script_.duration = history.step * static_cast<std::int64_t>(history.steps - script_.past_steps);
      script_.start = history.start + history.step * static_cast<std::int64_t>(script_.past_steps);
    }
    for (const Owner& owner : snapshot.owners) owners_[{owner.space, owner.kind, owner.name}] = &owner;
    for (const WorkloadHistory& workload : history.workloads) {
      for (std::size_t step = 0; step < workload.replicas.size(); ++step) {
        if (workload.replicas[step] > 0) observed_[step] = true;
      }
    }
  }

  Script build(const PriceList& prices, const PowerList& power) && {
    add_machines(NodePower(snapshot_.nodes, power));
    price_machines(script_, prices);
    for (const WorkloadId workload : snapshot_.workloads.ids()) add_app(workload);
    add_governing_objects();
    add_storage();
    script_.flows = history_.traffic;
    return std::move(script_);
  }

 private:
  void add_machines(const NodePower& power) {
    std::set<std::string_view> names;
    for (const NodeId id : snapshot_.nodes.ids()) {
      const Node& node = snapshot_.nodes[id];
      names.insert(node.name);
      script_.machines.add({.node = node, .power = power.curve(id)});
      if (!node.ready) script_.machines.back().outages.emplace_back();
    }
    for (const NodeId id : snapshot_.nodes.ids()) {
      Node node = snapshot_.nodes[id];
      if (!node.ready || node.cordoned || node.is_control_plane() || names.contains(twin_name(node.name)))
        continue;
      twinned_.insert(node.name);
      node.name = twin_name(node.name);
      node.labels[kHostnameLabel] = node.name;
      node.asks_to_stay = false;
      // A twin is not there until it is woken, so it has no sleep power.
      script_.machines.add({.node = node, .power = {.watts = power.curve(id).watts}, .asleep = true});
    }
  }

  void add_app(WorkloadId id) {
    const Workload& workload = snapshot_.workloads[id];
    App app;
    for (const PodId pod_id : workload.pods) {
      const Pod& pod = snapshot_.pods[pod_id];
      if (!pod.terminating && (pod.pending() || pod.node != kNoNode)) app.pods.push_back(pod);
    }
    if (workload.kind != "Pod")
      app.owners = app.pods.empty() ? idle_owners(workload) : adopt(workload, app.pods);
    if (app.owners.empty() && app.pods.empty()) return;
    for (Owner& owner : app.owners) {
      owner.replicas = static_cast<std::int32_t>(app.pods.size());
      owner.rolling_out = false;
    }
    add_to_twins(app.pods);
    if (!history_.workloads.empty() && !history_.workloads[id].empty()) {
      app.usage = history_.workloads[id].usage;
      if (!app.owners.empty() && workload.kind != "DaemonSet")
        follow_replicas(app, history_.workloads[id].replicas);
    }
    if (!app.pods.empty() && app.pods.front().controller.kind == "Job") carry_timing(app);
    script_.apps.add(std::move(app));
  }

  // A Job that the history shows coming and going keeps its deadline on the clock. Any other starts the
  // replay as far from its deadline as the snapshot has it, and ends if its duration is known.
  void carry_timing(App& job) const {
    const bool restarts = job.replicas.empty();
    Seconds left{0};
    Timestamp due = kNoDeadline;
    for (const Pod& pod : job.pods) {
      due = std::min(due, pod.deadline);
      if (pod.duration == Seconds{0}) continue;
      const bool began = restarts && !pod.pending() && pod.started != Timestamp{};
      left =
          std::max({left, Seconds{1},
                    pod.duration - std::max(began ? snapshot_.now - pod.started : Seconds{0}, Seconds{0})});
    }
    if (due == kNoDeadline && left == Seconds{0}) return;
    Aims aims;
    if (due != kNoDeadline) aims.due_at = restarts ? script_.start + (due - snapshot_.now) : due;
    if (left > Seconds{0}) aims.duration = left;
    if (restarts) job.work = aims.duration.value_or(kNever);
    const auto shared = std::make_shared<const Aims>(std::move(aims));
    for (Pod& pod : job.pods) pod.aims = shared;
  }

  void add_to_twins(std::vector<Pod>& pods) const {
    for (std::size_t position = 0, count = pods.size(); position < count; ++position) {
      if (!pods[position].belongs_to_node() || !twinned_.contains(pods[position].node_name)) continue;
      Pod twin = pods[position];
      twin.name = twin_name(twin.name);
      twin.node_name = twin_name(twin.node_name);
      pods.push_back(std::move(twin));
    }
  }

  // Those of a workload with no pod now, which may have had some.
  [[nodiscard]] std::vector<Owner> idle_owners(const Workload& workload) const {
    if (!workload.owner || !snapshot_.owners[*workload.owner].template_spec) return {};
    const Owner& top = snapshot_.owners[*workload.owner];
    const bool is_cron = top.kind == "CronJob";
    std::vector<Owner> owners =
        make_app(is_cron ? "Job" : top.kind, top.space, top.name, *top.template_spec, 0, *top.template_labels)
            .owners;
    if (is_cron) {
      owners.front().controller = {top.kind, top.name};
      owners.insert(owners.begin(), top);
    }
    owners.front() = top;
    return owners;
  }

  // An app has one controller, so the one with the most pods takes over those of a rollout or of other Jobs.
  [[nodiscard]] std::vector<Owner> adopt(const Workload& workload, std::vector<Pod>& pods) const {
    std::map<std::string_view, std::size_t> counts;
    for (const Pod& pod : pods) ++counts[pod.controller.name];
    const Pod model = std::ranges::max(pods, {}, [&](const Pod& pod) { return counts[pod.controller.name]; });
    for (Pod& pod : pods) {
      if (std::exchange(pod.controller, model.controller) != model.controller) pod.labels = model.labels;
    }
    const auto read_or_made = [&](const ControllerRef& controller) {
      const auto found = owners_.find({model.space, controller.kind, controller.name});
      return found != owners_.end() && found->second->template_spec ? *found->second
                                                                    : owner_made_from(model, controller);
    };
    const ControllerRef top{workload.kind, workload.name};
    Owner controller = read_or_made(model.controller);
    if (top == model.controller) return {controller};
    controller.controller = top;
    if (!workload.owner && top.kind != "Deployment") return {controller};
    return {read_or_made(top), controller};
  }

  // The snapshot may hold pods that the history lacks, such as pending ones: they are there throughout.
  void follow_replicas(App& app, std::vector<std::uint32_t> counts) const {
    const auto now = static_cast<std::uint32_t>(app.pods.size());
    const auto last =
        std::find_if(counts.rbegin(), counts.rend(), [](std::uint32_t count) { return count > 0; });
    if (last == counts.rend()) return;
    const std::uint32_t unseen = now - std::min(now, *last);
    const auto reported = static_cast<std::size_t>(counts.rend() - last);
    for (std::size_t step = 0; step < counts.size(); ++step) {
      if (step >= reported) {
        counts[step] = now;
      } else if (!observed_[step] && step > 0) {
        counts[step] = counts[step - 1];
      } else if (counts[step] > 0) {
        counts[step] += unseen;
      }
    }
    if (std::ranges::any_of(counts, [&](std::uint32_t count) { return count != now; }))
      app.replicas = std::move(counts);
  }

  // For objects that the snapshot keeps no name of.
  void add_numbered(std::string_view kind, const std::string& space, ObjectValue value) {
    add_named(kind, space, std::to_string(script_.objects.size()), std::move(value));
  }

  void add_named(std::string_view kind, const std::string& space, const std::string& name,
                 ObjectValue value) {
    script_.objects.push_back(make_object(kind, space, name, std::move(value)));
  }

  void add_governing_objects() {
    for (const auto& [name, labels] : snapshot_.namespaces)
      add_named("Namespace", "", name, NamespaceObject{name, labels});
    for (const Budget& budget : snapshot_.budgets)
      add_named("PodDisruptionBudget", budget.space, budget.name, budget);
    for (const Service& service : snapshot_.services)
      add_named("Service", service.space, service.name, service);
    for (const Autoscaler& scaler : snapshot_.autoscalers)
      add_numbered(scaler.vertical ? "VerticalPodAutoscaler" : "HorizontalPodAutoscaler", scaler.space,
                   scaler);
    for (const ContainerBounds& bounds : snapshot_.container_bounds)
      add_numbered("LimitRange", bounds.space, LimitRange{bounds});
  }

  void add_storage() {
    const Storage& storage = snapshot_.storage;
    for (const Claim& claim : storage.claims)
      add_named("PersistentVolumeClaim", claim.space, claim.name, claim);
    for (const Volume& volume : storage.volumes) add_named("PersistentVolume", "", volume.name, volume);
    for (const StorageClass& each : storage.classes) add_named("StorageClass", "", each.name, each);
    for (const StorageCapacity& capacity : storage.capacities)
      add_numbered("CSIStorageCapacity", kSimulatedSpace, capacity);
    for (const std::string& driver : storage.capacity_tracking_drivers)
      add_named("CSIDriver", "", driver, CapacityTrackingDriver{driver});
    // VolumeAttachments are left out, since nothing would release them; the pods' claims count instead.
    std::map<std::string, std::vector<AttachLimit>> limits;
    for (const AttachLimit& limit : storage.attach_limits) {
      limits[limit.node].push_back(limit);
      if (twinned_.contains(limit.node))
        limits[twin_name(limit.node)].push_back({twin_name(limit.node), limit.driver, limit.count});
    }
    for (auto& [node, of_node] : limits) add_named("CSINode", "", node, std::move(of_node));
  }

  const Snapshot& snapshot_;
  const History& history_;
  std::vector<bool> observed_;  // for each step; false where the metrics were down altogether
  std::map<std::array<std::string_view, 3>, const Owner*> owners_;
  std::set<std::string> twinned_;
  Script script_;
};

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace

Seconds usual_replay_duration(const History& history) {
  const Seconds day = std::chrono::hours(24);
  return history.empty() ? day
                         : std::min(day, history.step * static_cast<std::int64_t>((history.steps + 1) / 2));
}

Script replay_script(const Snapshot& snapshot, const History& history, const PriceList& prices,
                     Seconds duration, const PowerList& power) {
  return Replayer(snapshot, history, duration).build(prices, power);
}

Seed replay_digest(const Script& script) {
  Seed digest{};
  const auto mix = [&](std::string_view bytes) { digest = Seed{random_for(digest, bytes).next()}; };
  const auto mix_sized = [&](const std::string& name, const Resources& size) {
    mix(fmt::format("{} {} {}", name, size.cpu.value, size.memory.value));
  };
  mix(fmt::format("{} {} {}", script.start.time_since_epoch().count(), script.step.count(),
                  script.duration.count()));
  for (const Machine& machine : script.machines) {
    mix_sized(fmt::format("{} {} {}", machine.node.name, machine.hourly_price, machine.power.asleep),
              machine.node.allocatable);
    mix(bytes_of(machine.power.watts));
  }
  for (const App& app : script.apps) {
    for (const Pod& pod : app.pods) mix_sized(pod.key() + " " + pod.node_name, effective_request(*pod.spec));
    if (!app.pods.empty() && app.pods.front().aims) {
      const Timestamp due = app.pods.front().aims->due_at.value_or(kNoDeadline);
      mix(fmt::format("{} {}", due.time_since_epoch().count(), app.work.count()));
    }
    for (const std::string_view series :
         {bytes_of(app.usage.cpu), bytes_of(app.usage.memory), bytes_of(app.replicas)})
      mix(series);
  }
  for (const Object& object : script.objects) mix(object.key);
  for (const NamedFlow& flow : script.flows)
    mix(fmt::format("{} {} {}", flow.source, flow.destination, flow.bytes_per_second));
  return digest;
}

}  // namespace plimsoll
