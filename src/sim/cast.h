// Makes the machines and apps of a script from the few values that an experiment cares about.
#pragma once

#include "sim/script.h"

namespace plimsoll {

inline constexpr const char* kSimulatedSpace = "default";

[[nodiscard]] Resources cores_and_gibibytes(double cores, double gibibytes);

// With its hostname label, and room for 110 pods unless `allocatable` says otherwise.
[[nodiscard]] Machine make_machine(const std::string& name, Resources allocatable,
                                   const std::string& zone = "");

// Sets each machine's price as a plan would: from the list, or else estimated from its resources.
void price_machines(Script& script, const PriceList& prices);

// A spec with one container, named "app".
[[nodiscard]] PodSpec make_spec(Resources requests, Resources limits = {});

// The owners of a Deployment (with its ReplicaSet), StatefulSet, DaemonSet or Job. Its pods have the label
// app=NAME unless `labels` gives another, and none of them exists yet.
[[nodiscard]] App make_app(const std::string& kind, const std::string& space, const std::string& name,
                           PodSpec spec, std::uint32_t replicas, Labels labels = {});

[[nodiscard]] App make_deployment(const std::string& name, Resources requests, std::uint32_t replicas,
                                  Resources limits = {});
[[nodiscard]] App make_job(const std::string& name, Resources requests, Seconds work, std::uint32_t pods = 1,
                           Resources limits = {});

// What a Job's annotations say: how long after its arrival it is due, and how long it expects to take.
void set_deadline(App& job, std::optional<Seconds> due_after, std::optional<Seconds> stated_duration = {});

// Makes the Job a run of the CronJob of this name, so that policies may learn from its earlier runs.
void put_under_cron_job(App& job, const std::string& name);

// Adds a replica that is ready on the machine from the start.
void start_replica_on(App& app, const Machine& machine);

// For Script::objects.
[[nodiscard]] Object make_object(std::string_view static_kind, const std::string& space,
                                 const std::string& name, ObjectValue value);

// A disruption budget over the app's pods.
[[nodiscard]] Object make_budget(const App& app, std::int32_t desired_healthy);

}  // namespace plimsoll
