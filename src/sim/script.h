// Everything that will happen to a simulated cluster, whatever the policy does. It is written in full before
// a run, so policies that are given the same script face the same future. Times count from the run's start.
#pragma once

#include "control/options.h"
#include "model/history.h"
#include "model/object.h"
#include "model/power.h"

namespace plimsoll {

enum class MachineId : std::uint32_t {};
enum class AppId : std::uint32_t {};

inline constexpr Seconds kNever = Seconds::max();

struct Outage {
  Seconds from{0};
  Seconds until = kNever;
};

struct Machine {
  Node node;
  double hourly_price = 0;
  PowerCurve power;
  double gpus = 0;  // that its Jobs share
  // A sleeping machine is not in the cluster and costs no rent. The autoscaler may wake it.
  bool asleep = false;
  Seconds joins{0};  // it does not exist before this
  std::vector<Outage> outages;
};

// One workload.
struct App {
  // The pods' controller is last, after its own owner if it has one. Its kind says how lost pods come back,
  // and its template and `replicas` which and how many. With none, `pods` are all that there will be.
  std::vector<Owner> owners;
  // Those that exist at the start. A DaemonSet's and static pods come and go with their machine.
  std::vector<Pod> pods;
  // What one replica would use: the script's past steps, and then those of the run. A gap in the past is
  // unknown. Where the run has a gap or outlasts the samples, the last one holds; with none, the requests.
  Usage usage;
  // For each of the same steps, if the count changes. The last entry holds.
  std::vector<std::uint32_t> replicas;
  // An app with a known past has its owners from the start, scaled to zero until it arrives. A policy knows
  // that past only under a Deployment, a StatefulSet or a CronJob.
  Seconds arrives{0};
  Seconds departs = kNever;
  // For a Job: each pod ends after this much work at full speed, and goes through `usage` at its own pace.
  Seconds work = kNever;
  double gpus = 0;           // that each pod of a Job would keep busy; it slows down when it gets fewer
  std::size_t attempts = 7;  // after which a Job's killed pod is not tried again
  std::optional<Seconds> start_up;  // instead of the script's
  double unloaded_latency = 0.1;    // seconds in which a service answers on an idle machine
};

struct Delays {
  Seconds start_up{30};  // from bound to ready
  Seconds termination{10};
  Seconds resize{2};
  Seconds metrics{60};  // from the end of a step until its usage can be queried
  Seconds node_start{120};
  Seconds node_loss{340};  // from a node's failure until its pods are deleted
  // A moved pod's replacement first copies the old one's memory at this rate. Zero means that it need not.
  double migration_bytes_per_second = 0;
  // Whatever falls due within one tick is seen together, as a busy scheduler would see it.
  Duration tick = std::chrono::seconds(1);
};

// Wakes machines for pods that fit nowhere, and puts empty ones to sleep.
struct NodeAutoscaler {
  bool enabled = true;
  Seconds scan{10};
  Seconds idle_time{600};
};

struct Faults {
  double lost_commands = 0;           // the share of writes that time out, of which half take effect
  double late_events = 0;             // the chance that the watches stall for a few seconds
  Seconds between_restarts = kNever;  // of plimsoll, on average
};

struct Script {
  Timestamp start = std::chrono::sys_days(std::chrono::year(2026) / 6 / 1);
  Seconds step{300};
  std::size_t past_steps = 0;  // of history before the start; policies are shown at most this many, or a week
  Seconds duration = std::chrono::hours(24);
  bool ends_with_last_job = false;
  IdVector<MachineId, Machine> machines;
  IdVector<AppId, App> apps;
  // The rest: budgets, namespaces, storage and so on. A budget's status is kept up to date from
  // `desired_healthy`.
  std::vector<Object> objects;
  // Between apps, named namespace/name after their first owner. Policies see them from the start. The
  // options' `network` says how they are routed and priced.
  std::vector<NamedFlow> flows;
  std::optional<PerTier<double>> link_capacity;  // instead of the options'
  Delays delays;
  NodeAutoscaler autoscaler;
  Faults faults;
  Seed seed{1};  // of the faults
};

}  // namespace plimsoll
