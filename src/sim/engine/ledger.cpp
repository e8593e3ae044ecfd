#include "sim/engine/ledger.h"

#include "sim/engine/figures.h"
#include "sim/engine/job_measures.h"

namespace plimsoll {
namespace {

constexpr double kSecondsInHour = 3600;

}  // namespace

void Ledger::set(MachineId machine, const Rates& rates) {
  Account& account = accounts_[machine];
  const double seconds = in_seconds(stage_.now - account.since);
  for (double Rates::* rate :
       {&Rates::nodes, &Rates::hourly_price, &Rates::watts, &Rates::nodes_awake, &Rates::nodes_overloaded,
        &Rates::cores, &Rates::cores_busy, &Rates::pods, &Rates::services, &Rates::latency_factors})
    totals_.*rate += account.rates.*rate * seconds;
  account = {rates, stage_.now};
}

void Ledger::take_reading() {
  Reading& reading = series_.emplace_back(Reading{.time = std::chrono::floor<Seconds>(stage_.now),
                                                  .oom_kills = stage_.tally.oom_kills,
                                                  .evictions = stage_.tally.evictions});
  for (const MachineId id : stage_.hosts.ids()) {
    const Host& host = stage_.hosts[id];
    const Rates& rates = accounts_[id].rates;
    reading.nodes += static_cast<std::size_t>(rates.nodes);
    reading.watts += rates.watts;
    if (host.condition != Condition::awake) continue;
    reading.pods_running += static_cast<std::size_t>(rates.pods);
    reading.nodes_overloaded += static_cast<std::size_t>(rates.nodes_overloaded);
    reading.cpu_used += host.demand.cpu;
    reading.cpu_requested += host.requested.cpu;
    reading.cpu_allocatable += host.capacity.cpu;
    reading.memory_used += host.demand.memory;
    reading.memory_requested += host.requested.memory;
    reading.memory_allocatable += host.capacity.memory;
  }
  reading.pods_waiting = stage_.api.objects().pods_on("").size();
}

Outcome Ledger::close() {
  using figures::ratio;
  for (const MachineId id : accounts_.ids()) set(id, {});
  std::vector<double> waits;
  double left_waiting = 0;
  for (const Replica& replica : stage_.replicas) {
    if (!replica.placed_by_script)
      waits.push_back(
          in_seconds(replica.bound.value_or(replica.ended.value_or(stage_.now)) - replica.created));
    left_waiting += replica.phase == Phase::waiting ? 1 : 0;
  }
  const Tally& tally = stage_.tally;
  const auto evictions = static_cast<double>(tally.evictions);
  const auto milliseconds_each = [](std::chrono::nanoseconds time, std::size_t count) {
    return ratio(std::chrono::duration<double, std::milli>(time).count(), static_cast<double>(count));
  };
  std::vector<Measure> measures{
      {"nodeHours", "Node-hours", totals_.nodes / kSecondsInHour},
      {"cost", "Cost", totals_.hourly_price / kSecondsInHour},
      {"energyKwh", "Energy (kWh)", totals_.watts / kSecondsInHour / 1000},
      {"overloadPercent", "Overload (%)", 100 * ratio(totals_.nodes_overloaded, totals_.nodes_awake)},
      {"oomKills", "OOM kills", static_cast<double>(tally.oom_kills)},
      {"meanWaitSeconds", "Mean wait (s)", figures::mean(waits)},
      {"p99WaitSeconds", "p99 wait (s)", figures::percentile(waits, 0.99)},
      {"podsLeftWaiting", "Pods left waiting", left_waiting},
      {"evictions", "Evictions", evictions},
      {"movesPerPodDay", "Moves a pod a day", ratio(evictions, totals_.pods / kSecondsInHour / 24)},
      {"migratedGiB", "Memory moved (GiB)", tally.migrated_bytes / kGibibyte},
      {"resizes", "Resizes", static_cast<double>(tally.resizes), Better::neither},
      {"cpuUtilisationPercent", "CPU in use (%)", 100 * ratio(totals_.cores_busy, totals_.cores),
       Better::higher},
      {"meanLatencyFactor", "Latency factor", ratio(totals_.latency_factors, totals_.services)}};
  std::ranges::move(job_measures(stage_, figures::percentile(waits, 1)), std::back_inserter(measures));
  measures.push_back({"decisionMilliseconds", "Decision (ms)", milliseconds_each(tally.deciding, tally.binds),
                      Better::lower, true});
  measures.push_back({"surveyMilliseconds", "Forecast and plan (ms)",
                      milliseconds_each(tally.surveying, tally.surveys), Better::lower, true});
  return {std::move(measures), std::move(series_)};
}

}  // namespace plimsoll
