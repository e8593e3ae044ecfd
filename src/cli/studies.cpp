#include "cli/studies.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "cli/planning.h"
#include "cli/policy_model_flag.h"
#include "cli/policy_options.h"
#include "formats/scenario/scenario_reader.h"
#include "formats/shown.h"
#include "formats/suggestion.h"
#include "model/flows.h"
#include "model/input_error.h"
#include "planner/planner.h"
#include "report/missing_kinds.h"
#include "report/wording.h"
#include "sim/experiments/experiments.h"
#include "sim/job_streams.h"
#include "sim/replay.h"
#include "sim/scenario_check.h"
#include "sim/scenario_script.h"
#include "sim/size_limits.h"

namespace plimsoll {
namespace {

constexpr const char* kTodaysScheduler = "least-allocated";

Contender contender_for(const std::string& policy, ControlOptions options, const std::string& source,
                        const std::string& place) {
  const std::vector<std::string> known = policy_names();
  if (std::ranges::find(known, policy) == known.end())
    throw InputError(source, place, shown(policy) + " is not a policy", suggest(policy, known));
  options.plan.policy = policy;
  return {policy, std::move(options)};
}

// Each option or model that the settings give must be one of some contender's policy. The others ignore it.
void check_options_of(const std::vector<RunSetting>& settings, const std::vector<Contender>& contenders,
                      RunOptions& run, const std::string& source = "") {
  std::vector<std::string> policies;
  policies.reserve(contenders.size());
  for (const Contender& contender : contenders) policies.push_back(contender.options.plan.policy);
  for (const RunSetting& setting : settings) {
    if (setting.flag != "policy-option" && setting.flag != "policy-model") continue;
    const std::string blamed = source.empty() ? "--" + setting.flag : source;
    ControlOptions given;
    run.apply({setting}, blamed, given);
    check_policy_options(given.plan, policies, blamed, setting.place);
    check_policy_model(given.plan, policies, blamed, setting.place);
  }
}

// Lays the command line over the study's contenders. A policy that the study lacks starts from `usual`.
void choose_contenders(std::vector<Contender>& contenders, const ControlOptions& usual,
                       const StudyFlags& flags, RunOptions& run) {
  std::vector<Contender> chosen;
  for (const std::string& name : flags.policies) {
    if (std::ranges::count(flags.policies, name) > 1)
      throw InputError("--policy", "", shown(name) + " is given twice", "give each once");
    const auto found = std::ranges::find(contenders, name, &Contender::name);
    chosen.push_back(found != contenders.end() ? *found : contender_for(name, usual, "--policy", ""));
  }
  if (!chosen.empty()) contenders = std::move(chosen);
  for (Contender& contender : contenders) run.apply(flags.settings, "plimsoll simulate", contender.options);
  check_options_of(flags.settings, contenders, run);
}

Contender scenario_contender(const Scenario& scenario, const ScenarioPolicy& entry, RunOptions& run) {
  Contender contender = contender_for(entry.policy, {}, scenario.source, entry.place);
  contender.name = entry.name;
  contender.options.plan.prices = scenario_prices(scenario);
  std::vector<RunSetting> shared = scenario.run;
  for (const RunSetting& own : entry.run)
    std::erase_if(shared, [&](const RunSetting& each) { return each.flag == own.flag; });
  run.apply(shared, scenario.source, contender.options);
  run.apply(entry.run, scenario.source, contender.options);
  check_options_of(entry.run, {contender}, run, scenario.source);
  return contender;
}

void describe_traces(const Scenario& scenario, ChosenStudy& chosen) {
  for (const JobStream& stream : scenario.jobs) {
    if (!stream.trace) continue;
    const JobTrace& trace = *stream.trace;
    chosen.study.synthetic = false;
    chosen.identity += fmt::format("\n{}", static_cast<std::uint64_t>(trace_digest(trace)));
    std::string note = fmt::format("Trace of {} over {}.", counted(trace.jobs.size(), "job"),
                                   roughly(trace.jobs.back().submitted));
    if (trace.left_out > 0)
      note += fmt::format(" Left out: {} with no run, size or submit time.", counted(trace.left_out, "job"));
    chosen.notes.push_back(std::move(note));
  }
  if (chosen.study.synthetic) return;
  for (const NodeGroup& group : scenario.nodes)
    chosen.notes.push_back(fmt::format("{} of {} CPU.", counted(group.count + group.spare, "node"),
                                       roughly(group.allocatable.cpu)));
}

Seconds span_of(const Script& script, std::size_t steps) {
  return script.step * static_cast<std::int64_t>(steps);
}

Script checked_replay(const Inputs& inputs, std::optional<Seconds> asked) {
  const History& history = inputs.history;
  const Seconds known = history.step * static_cast<std::int64_t>(history.steps);
  const Seconds duration = asked.value_or(usual_replay_duration(history));
  if (!history.empty() && duration > known) {
    throw InputError("--duration", "", fmt::format("the history covers only {}", roughly(known)),
                     fmt::format("give at most {}s, or more history", known.count()));
  }
  require_within_limits({.nodes = 2 * static_cast<double>(inputs.snapshot.nodes.size()),
                         .pods = static_cast<double>(inputs.snapshot.pods.size()),
                         .steps = static_cast<double>(duration / history.step)},
                        "the replay");
  return replay_script(inputs.snapshot, history, inputs.options.prices, duration, inputs.options.power);
}

std::vector<std::string> replay_notes(const Inputs& inputs, const Script& script, const Study& study) {
  const Snapshot& snapshot = inputs.snapshot;
  const Seconds past = span_of(script, script.past_steps);
  const std::string size =
      counted(snapshot.nodes.size(), "node") + " and " + counted(snapshot.pods.size(), "pod");
  std::vector<std::string> notes{
      inputs.history.empty()
          ? fmt::format(
                "{} for {}. There is no usage, so pods use their requests; add --usage or --prometheus.",
                size, roughly(script.duration))
          : fmt::format("{} over the last {} of the history, with {} before that as the past.", size,
                        roughly(script.duration), roughly(past))};
  const auto any_contender = [&](auto test) {
    return std::ranges::any_of(study.contenders, test, &Contender::options);
  };
  if (past < std::chrono::days(6) &&
      any_contender([](const ControlOptions& options) { return options.plan.resize; }))
    notes.emplace_back("A workload is resized only once six days of its history are known.");
  if (std::ranges::any_of(snapshot.nodes,
                          [](const Node& node) { return node.labels.contains("karpenter.sh/nodepool"); }) &&
      any_contender([](const ControlOptions& options) {
        return options.rebalance && !options.moves_on_karpenter_nodes;
      })) {
    notes.emplace_back(
        "Pods on Karpenter's nodes stay; --move-on-karpenter-nodes shows plimsoll in its place.");
  }
  const Assessment none;
  std::vector<std::string> missing;
  for (const MissingKind& kind : missing_kinds({.snapshot = snapshot,
                                                .options = inputs.options,
                                                .assessment = none,
                                                .forbidden_kinds = inputs.forbidden_kinds}))
    missing.push_back(kind.resource);
  if (!missing.empty())
    notes.push_back("Not read, and so not simulated: " + absl::StrJoin(missing, ", ") + ".");
  if (std::string note = unknown_workloads_note(snapshot, snapshot.unknown_flows); !note.empty())
    notes.push_back(std::move(note));
  if (inputs.options.prices.empty())
    notes.emplace_back("Costs are estimated from the nodes' resources; --prices gives real ones.");
  return notes;
}

}  // namespace

ChosenStudy scenario_study(const std::string& path, const StudyFlags& flags, RunOptions& run) {
  const auto scenario = std::make_shared<Scenario>(read_scenario(path, flags.machine));
  scenario->duration = flags.duration.value_or(scenario->duration);
  check_scenario(*scenario);
  Study study{.name = terminal_safe(scenario->name),
              .cases = {{.script = [scenario](Seed seed) { return scenario_script(*scenario, seed); }}},
              .seeds = scenario->seeds};
  const Contender usual = scenario_contender(*scenario, {"", "default", "default"}, run);
  for (const ScenarioPolicy& entry : scenario->policies)
    study.contenders.push_back(scenario_contender(*scenario, entry, run));
  if (study.contenders.empty()) study.contenders = {usual};
  std::vector<Contender> everyone = study.contenders;
  choose_contenders(study.contenders, usual.options, flags, run);
  everyone.insert(everyone.end(), study.contenders.begin(), study.contenders.end());
  check_options_of(scenario->run, everyone, run, scenario->source);
  ChosenStudy chosen{std::move(study), scenario->first_seed, scenario->text};
  describe_traces(*scenario, chosen);
  return chosen;
}

ChosenStudy experiment_study(const std::string& name, const StudyFlags& flags, RunOptions& run) {
  std::optional<Study> study = find_experiment(name);
  if (!study)
    throw InputError("--experiment", "", shown(name) + " is not an experiment",
                     suggest(name, experiment_names()));
  choose_contenders(study->contenders, study->contenders.front().options, flags, run);
  for (Case& each : study->cases) {
    if (!each.contenders.empty())
      choose_contenders(each.contenders, each.contenders.front().options, flags, run);
    each.script = [whole = std::move(each.script), duration = flags.duration](Seed seed) {
      Script script = whole(seed);
      if (duration > script.duration)
        throw InputError("--duration", "", "the experiment lasts only " + roughly(script.duration),
                         "give a shorter one");
      script.duration = duration.value_or(script.duration);
      return script;
    };
  }
  return {.study = std::move(*study), .identity = name};
}

ChosenStudy replay_study(const PlanFlags& input, const StudyFlags& flags, RunOptions& run, Console& console) {
  // The policies are checked before the cluster is read, which may take long.
  Study study{.name = "the cluster", .synthetic = false};
  const ControlOptions usual{.rebalance = true};
  if (flags.policies.empty()) {
    for (const char* policy : {kTodaysScheduler, "default"})
      study.contenders.push_back(contender_for(policy, usual, "--policy", ""));
  }
  choose_contenders(study.contenders, usual, flags, run);
  const Inputs& inputs = read_inputs(input, console);
  if (!inputs.usage_failure.empty()) throw std::runtime_error("nothing was replayed, for lack of usage");
  for (Contender& contender : study.contenders) {
    ControlOptions& options = contender.options;
    options.plan.prices = inputs.options.prices;
    if (contender.name == kTodaysScheduler) options.rebalance = options.plan.resize = false;
    if (options.plan.resize && inputs.history.empty())
      throw InputError("--resize", "", "requests are sized from usage, and there is none",
                       "add --usage FILE or --prometheus URL");
  }
  const Script& script = console.keep(checked_replay(inputs, flags.duration));
  study.cases = {{.script = [&script](Seed seed) {
    Script seeded = script;
    seeded.seed = seed;
    return seeded;
  }}};
  return {.study = study,
          .identity = std::to_string(static_cast<std::uint64_t>(replay_digest(script))),
          .notes = replay_notes(inputs, script, study)};
}

}  // namespace plimsoll
