#include "sim/engine/workloads.h"

#include <fmt/core.h>

#include <algorithm>

namespace plimsoll {
namespace {

// Older than any cool-down.
constexpr Duration kAgeAtStart = std::chrono::days(31);

// Of a CronJob, for a scheduler that restarts to learn from.
constexpr Duration kTimeToKeepARun = std::chrono::hours(1);

bool has_past(const App& app, std::size_t past_steps) {
  return std::ranges::any_of(app.usage.cpu | std::views::take(past_steps), is_known);
}

}  // namespace

Workloads::Workloads(Stage& stage, std::string scheduler_name)
    : stage_(stage),
      scheduler_name_(std::move(scheduler_name)),
      casts_(stage.script.apps.size()),
      daemons_(stage.script.machines.size()) {
  for (const AppId id : casts_.ids()) {
    const App& app = stage.script.apps[id];
    Cast& cast = casts_[id];
    cast.owners = app.owners;
    for (Owner& owner : cast.owners) {
      if (owner.kind != "DaemonSet") owner.template_spec = ours(owner.template_spec);
    }
    if (stage.is_job(id)) unfinished_jobs_.insert(id);
    if (!app.replicas.empty()) scaled_.push_back(id);
    cast.present = app.arrives <= Seconds{0};
    if (cast.present || has_past(app, stage.script.past_steps)) put_owners(id);
    for (const Pod& pod : app.pods) {
      const auto machine = stage.machines_by_name.find(pod.node_name);
      if (!pod.belongs_to_node()) {
        introduce(id, pod, pod.pending() || stage.is_job(id) ? Duration{0} : kAgeAtStart);
      } else if (machine != stage.machines_by_name.end()) {
        daemons_[machine->second].emplace_back(id, &pod);
      }
    }
    for (const Seconds when : {app.arrives, app.departs}) {
      stage.at(when, [this, id, present = when < app.departs] {
        casts_[id].present = present;
        stage_.changed_apps.add(id);
      });
    }
  }
}

std::shared_ptr<const PodSpec> Workloads::ours(const std::shared_ptr<const PodSpec>& spec) {
  if (!spec || spec->scheduler_name == scheduler_name_) return spec;
  std::shared_ptr<const PodSpec>& known = our_specs_[spec.get()];
  if (known) return known;
  PodSpec renamed = *spec;
  renamed.scheduler_name = scheduler_name_;
  return known = std::make_shared<const PodSpec>(std::move(renamed));
}

std::int32_t Workloads::wanted_now(AppId app) const {
  const App& script = stage_.script.apps[app];
  if (!casts_[app].present || script.owners.empty()) return 0;
  if (script.replicas.empty()) return script.owners.back().replicas;
  return static_cast<std::int32_t>(script.replicas[std::min(stage_.step(), script.replicas.size() - 1)]);
}

void Workloads::put_owners(AppId app) {
  Cast& cast = casts_[app];
  cast.wanted = wanted_now(app);
  for (Owner& owner : cast.owners) {
    owner.replicas = cast.wanted;
    owner.created = stage_.script.start + stage_.script.apps[app].arrives;
    const std::string key = key_of(owner.kind, owner.space, owner.name);
    cast.controller_uid = fmt::format("{}/{}/{}", owner.kind, owner.space, owner.name);
    stage_.api.put({.kind = owner.kind, .key = key, .value = owner, .meta = {.uid = cast.controller_uid}});
  }
}

// Only a CronJob's later runs can learn from it.
void Workloads::record_success(AppId app) {
  Owner& job = casts_[app].owners.back();
  const AppState& state = stage_.apps[app];
  if (job.controller.kind != "CronJob" || state.completed == 0 || state.kills > 0) return;
  job.took = std::chrono::floor<Seconds>(stage_.instant()) - job.created;
  put_owners(app);
}

// As by ttlSecondsAfterFinished, or every decision would pass over all the Jobs that there have been.
void Workloads::expire(AppId app) {
  const Owner& job = casts_[app].owners.back();
  stage_.after(job.took ? kTimeToKeepARun : Duration{0},
               [this, &job] { stage_.api.remove(key_of(job.kind, job.space, job.name)); });
}

void Workloads::introduce(AppId app, Pod pod, Duration age) {
  const bool is_machines_own = pod.belongs_to_node();
  if (!is_machines_own) pod.spec = ours(pod.spec);
  const std::string key = key_of("Pod", pod.space, pod.name);
  const ReplicaId id = stage_.replicas.add({.key = key,
                                            .app = app,
                                            .belongs_to_machine = is_machines_own,
                                            .placed_by_script = !pod.pending(),
                                            .created = stage_.now});
  stage_.replicas_by_key[key] = id;
  stage_.apps[app].live.push_back(id);
  const Meta meta{.controller_uid = pod.controller.kind.empty() ? "" : casts_[app].controller_uid,
                  .created = std::chrono::floor<Seconds>(stage_.instant() - age)};
  pod.created = meta.created;
  if (!pod.pending()) pod.started = meta.created;
  stage_.api.put({.kind = "Pod", .key = key, .value = PodObject{std::move(pod), true}, .meta = meta});
}

void Workloads::populate(MachineId machine) {
  for (const auto& [app, pod] : daemons_[machine]) {
    if (!stage_.replicas_by_key.contains(key_of("Pod", pod->space, pod->name)))
      introduce(app, *pod, kAgeAtStart);
  }
}

// What a template does not hold in the model, such as claims, comes from a pod that was there at the start.
void Workloads::create(AppId app, const std::string& suffix) {
  const Owner& owner = casts_[app].owners.back();
  Pod pod{.space = owner.space,
          .name = owner.name + "-" + suffix,
          .labels = owner.template_labels,
          .spec = owner.template_spec,
          .controller = {owner.kind, owner.name}};
  const std::vector<Pod>& first = stage_.script.apps[app].pods;
  const auto model =
      owner.kind == "StatefulSet" ? std::ranges::find(first, pod.name, &Pod::name) : first.begin();
  if (model != first.end())
    std::tie(pod.claims, pod.consent, pod.aims) = std::tie(model->claims, model->consent, model->aims);
  if (!stage_.replicas_by_key.contains(key_of("Pod", pod.space, pod.name)))
    introduce(app, std::move(pod), Duration{0});
}

// A ReplicaSet lets go of a pod that loses its template hash, and adopts one that regains it.
std::vector<ReplicaId> Workloads::claim_pods(AppId app) {
  const Cast& cast = casts_[app];
  const Owner& owner = cast.owners.back();
  const bool selects_by_hash = owner.template_labels->contains(kTemplateHashLabel);
  std::vector<ReplicaId> members;
  for (const ReplicaId id : stage_.apps[app].live) {
    if (stage_.replicas[id].phase > Phase::running) continue;
    const Object& object = stage_.object_of(id);
    const bool selected = !selects_by_hash || pod_of(object).labels->contains(kTemplateHashLabel);
    if (selected) members.push_back(id);
    if (selected != object.meta.controller_uid.empty()) continue;
    stage_.api.edit(stage_.replicas[id].key, [&](Object& changed) {
      changed.meta.controller_uid = selected ? cast.controller_uid : "";
      pod_in(changed).controller = selected ? ControllerRef{owner.kind, owner.name} : ControllerRef{};
    });
  }
  return members;
}

void Workloads::dismiss(ReplicaId id) {
  if (stage_.replicas[id].phase > Phase::running) return;
  stage_.apps[stage_.replicas[id].app].last_loss = stage_.now;
  stage_.api.terminate(stage_.replicas[id].key);
}

// As a ReplicaSet chooses: unbound, then not ready, then most doubled up on its node, then newest.
void Workloads::remove_surplus(std::vector<ReplicaId> members, std::size_t surplus) {
  std::map<MachineId, int> beside;
  for (const ReplicaId id : members) ++beside[stage_.replicas[id].machine];
  std::ranges::sort(members, std::greater(), [&](ReplicaId id) {
    const Replica& replica = stage_.replicas[id];
    return std::tuple(replica.phase == Phase::waiting, !pod_of(stage_.object_of(id)).ready,
                      beside[replica.machine], id);
  });
  for (const ReplicaId id : members | std::views::take(surplus)) dismiss(id);
}

void Workloads::reconcile_by_ordinal(AppId app) {
  const Cast& cast = casts_[app];
  const Owner& owner = cast.owners.back();
  std::set<std::string> keys;
  for (std::int32_t ordinal = 0; ordinal < cast.wanted; ++ordinal) {
    keys.insert(key_of("Pod", owner.space, fmt::format("{}-{}", owner.name, ordinal)));
    create(app, std::to_string(ordinal));
  }
  for (const ReplicaId id : stage_.apps[app].live) {
    if (!keys.contains(stage_.replicas[id].key)) dismiss(id);
  }
}

void Workloads::reconcile(AppId app) {
  Cast& cast = casts_[app];
  const App& script = stage_.script.apps[app];
  const AppState& state = stage_.apps[app];
  if (cast.owners.empty() || !cast.owners.back().template_spec || cast.owners.back().kind == "DaemonSet") {
    if (!cast.present) std::ranges::for_each(state.live, [&](ReplicaId id) { dismiss(id); });
    return;
  }
  if (cast.wanted != wanted_now(app)) put_owners(app);
  if (cast.owners.back().kind == "StatefulSet") return reconcile_by_ordinal(app);

  auto wanted = static_cast<std::size_t>(cast.wanted);
  if (stage_.is_job(app)) {
    wanted = state.kills >= script.attempts ? 0 : wanted - std::min(wanted, state.completed);
    if (wanted == 0 && stage_.now >= script.arrives && unfinished_jobs_.erase(app) > 0) {
      record_success(app);
      expire(app);
    }
  }
  const std::vector<ReplicaId> members = claim_pods(app);
  if (members.size() > wanted) remove_surplus(members, members.size() - wanted);
  // A name that is taken is skipped, and then the app is looked at again.
  for (std::size_t count = members.size(); count < wanted; ++count) {
    create(app, fmt::format("s{:04x}", cast.made++));
    stage_.changed_apps.add(app);
  }
}

void Workloads::rescale() {
  for (const AppId app : scaled_) {
    if (casts_[app].present && casts_[app].wanted != wanted_now(app)) stage_.changed_apps.add(app);
  }
}

}  // namespace plimsoll
