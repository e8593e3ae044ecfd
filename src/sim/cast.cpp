#include "sim/cast.h"

#include "control/store.h"
#include "cost/node_prices.h"

namespace plimsoll {
namespace {

constexpr std::int64_t kUsualPodsOnANode = 110;
constexpr const char* kCastAppLabel = "app";
constexpr const char* kCastTemplateHash = "5d8f7c";

}  // namespace

Resources cores_and_gibibytes(double cores, double gibibytes) {
  return {.cpu = {std::llround(cores * kMillicoresPerCore)},
          .memory = {std::llround(gibibytes * 1024) * kMebibyte}};
}

Machine make_machine(const std::string& name, Resources allocatable, const std::string& zone) {
  allocatable.others.try_emplace("pods", kUsualPodsOnANode);
  Machine machine{
      .node = {.name = name, .labels = {{kHostnameLabel, name}}, .allocatable = std::move(allocatable)}};
  if (!zone.empty()) machine.node.labels[kZoneLabel] = zone;
  return machine;
}

void price_machines(Script& script, const PriceList& prices) {
  Snapshot snapshot;
  for (const Machine& machine : script.machines) snapshot.nodes.add(machine.node);
  const PlanOptions options{.prices = prices};
  const NodePrices priced{Cluster(snapshot, options)};
  for (const MachineId id : script.machines.ids())
    script.machines[id].hourly_price = priced.hourly(id_at<NodeId>(index(id)));
}

PodSpec make_spec(Resources requests, Resources limits) {
  return {.containers = {{.name = "app", .requests = std::move(requests), .limits = std::move(limits)}}};
}

App make_app(const std::string& kind, const std::string& space, const std::string& name, PodSpec spec,
             std::uint32_t replicas, Labels labels) {
  labels.try_emplace(kCastAppLabel, name);
  App app{.owners = {{.kind = kind,
                      .space = space,
                      .name = name,
                      .template_labels = std::make_shared<const Labels>(labels),
                      .template_spec = std::make_shared<const PodSpec>(std::move(spec)),
                      .replicas = static_cast<std::int32_t>(replicas)}}};
  if (kind != "Deployment") return app;
  Owner set = app.owners.front();
  labels[kTemplateHashLabel] = kCastTemplateHash;
  set.kind = "ReplicaSet";
  set.name = name + "-" + kCastTemplateHash;
  set.controller = {kind, name};
  set.template_labels = std::make_shared<const Labels>(std::move(labels));
  app.owners.push_back(std::move(set));
  return app;
}

App make_deployment(const std::string& name, Resources requests, std::uint32_t replicas, Resources limits) {
  return make_app("Deployment", kSimulatedSpace, name, make_spec(std::move(requests), std::move(limits)),
                  replicas);
}

App make_job(const std::string& name, Resources requests, Seconds work, std::uint32_t pods,
             Resources limits) {
  App app = make_app("Job", kSimulatedSpace, name, make_spec(std::move(requests), std::move(limits)), pods);
  app.work = work;
  return app;
}

void set_deadline(App& job, std::optional<Seconds> due_after, std::optional<Seconds> stated_duration) {
  if (!due_after && !stated_duration) return;
  job.owners.back().aims =
      std::make_shared<const Aims>(Aims{.due_after = due_after, .duration = stated_duration});
}

void put_under_cron_job(App& job, const std::string& name) {
  Owner& run = job.owners.back();
  run.controller = {"CronJob", name};
  Owner schedule{.kind = "CronJob",
                 .space = run.space,
                 .name = name,
                 .template_labels = run.template_labels,
                 .template_spec = run.template_spec};
  job.owners.insert(job.owners.begin(), std::move(schedule));
}

void start_replica_on(App& app, const Machine& machine) {
  const Owner& owner = app.owners.back();
  app.pods.push_back({.space = owner.space,
                      .name = owner.name + "-" + std::to_string(app.pods.size()),
                      .labels = owner.template_labels,
                      .spec = owner.template_spec,
                      .controller = {owner.kind, owner.name},
                      .node_name = machine.node.name,
                      .ready = true});
}

Object make_object(std::string_view static_kind, const std::string& space, const std::string& name,
                   ObjectValue value) {
  return {.kind = static_kind,
          .key = space.empty() ? key_of(static_kind, name) : key_of(static_kind, space, name),
          .value = std::move(value)};
}

Object make_budget(const App& app, std::int32_t desired_healthy) {
  const Owner& owner = app.owners.front();
  Selector selector;
  for (const auto& [key, value] : *owner.template_labels) selector.push_back({key, Operator::in, {value}});
  return make_object("PodDisruptionBudget", owner.space, owner.name,
                     Budget{.space = owner.space,
                            .name = owner.name,
                            .selector = std::move(selector),
                            .desired_healthy = desired_healthy});
}

}  // namespace plimsoll
