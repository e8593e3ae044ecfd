#include "formats/scenario/scenario_reader.h"

#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "formats/documents/small_document.h"
#include "formats/scenario/groups.h"
#include "formats/suggestion.h"
#include "formats/swf_reader.h"
#include "model/input_error.h"
#include "model/sweep.h"

namespace plimsoll {
namespace scenario {
namespace {

constexpr SmallDocument kScenarioDocument{"scenario", 8,
                                          "to replay a cluster, put --cluster or --usage before the file"};
constexpr std::size_t kMostGroups = 10'000;
constexpr std::size_t kLongestTitle = 40;

std::string title(Field value) {
  std::string written = text(value);
  if (written.size() > kLongestTitle)
    value.fail(fmt::format("the name is longer than {} bytes", kLongestTitle), "shorten it");
  return written;
}

double byte_rate(Field value) { return amount(value, Metric::memory); }

void read_delays(Field entry, Surroundings& given) {
  const auto delay = [](Field value) { return time(value, "0s", "1d"); };
  read_keys(entry, {
                       {"startUp", [&](Field value) { given.start_up = delay(value); }},
                       {"termination", [&](Field value) { given.termination = delay(value); }},
                       {"resize", [&](Field value) { given.resize = delay(value); }},
                       {"metrics", [&](Field value) { given.metrics = delay(value); }},
                       {"nodeStart", [&](Field value) { given.node_start = delay(value); }},
                       {"nodeLoss", [&](Field value) { given.node_loss = delay(value); }},
                       {"migrationPerSecond",
                        [&](Field value) { given.migration_bytes_per_second = byte_rate(value); }},
                   });
}

void read_autoscaler(Field entry, Surroundings& given) {
  read_keys(entry, {
                       {"enabled", [&](Field value) { given.autoscales = flag(value); }},
                       {"scan", [&](Field value) { given.scan = time(value, "1s", "1d"); }},
                       {"idleTime", [&](Field value) { given.idle_time = time(value); }},
                   });
}

void read_faults(Field entry, Surroundings& given) {
  read_keys(entry, {
                       {"lostCommands", [&](Field value) { given.lost_commands = share(value, 0, 0.9); }},
                       {"lateEvents", [&](Field value) { given.late_events = share(value, 0, 0.9); }},
                       {"restartsEvery", [&](Field value) { given.between_restarts = time(value, "1m"); }},
                   });
}

std::vector<RunSetting> read_run(Field entry, const std::string& place) {
  std::vector<RunSetting> settings;
  for (const auto& [key, value] : entries(entry))
    settings.push_back({place + "." + printable(key), std::string(key), texts(value)});
  return settings;
}

ScenarioPolicy read_policy(Field entry, const std::string& place) {
  ScenarioPolicy policy{.place = place};
  if (!entry.is_object()) return {place, text(entry), text(entry)};
  read_keys(entry,
            {
                {"policy", [&](Field value) { policy.name = policy.policy = text(value); }, Need::required},
                {"name", [&](Field value) { policy.name = title(value); }},
                {"run", [&](Field value) { policy.run = read_run(value, place + ".run"); }},
            });
  return policy;
}

class ScenarioReader {
 public:
  explicit ScenarioReader(std::filesystem::path folder) : folder_(std::move(folder)) {}

  Scenario read(Field root) && {
    // Another version may have other keys, so this comes first.
    if (root.is_object() && root["apiVersion"])
      root.fail("this is a Kubernetes object, not a scenario",
                "to replay a cluster, put --cluster before the file");
    if (const Field version = root.is_object() ? root["version"] : Field();
        version && text(version) != std::to_string(kScenarioVersion))
      version.fail("this plimsoll does not read that version",
                   fmt::format("write version: {}", kScenarioVersion));
    read_top_keys(root);
    if (all_.nodes.empty()) root["nodes"].fail("there is no node", "add a group of nodes");
    if (all_.workloads.empty() && all_.jobs.empty())
      root.fail("there is nothing to run", "add workloads or jobs");
    if (all_.ends_with_last_job && all_.jobs.empty())
      root["endsWithLastJob"].fail("there is no Job", "add jobs, or remove this key");
    if (!all_.jobs.empty()) read_traces(root);
    return std::move(all_);
  }

 private:
  void read_top_keys(Field root) {
    read_keys(root,
              {
                  {"version", [](Field) {}, Need::required},
                  {"name", [&](Field value) { all_.name = title(value); }},
                  {"duration", [&](Field value) { all_.duration = time(value, "1m"); }},
                  {"step", [&](Field value) { all_.step = time(value, "1s", "1h"); }},
                  {"history", [&](Field value) { all_.history = time(value, "0s", "35d"); }},
                  {"endsWithLastJob", [&](Field value) { all_.ends_with_last_job = flag(value); }},
                  {"seeds", [&](Field value) { all_.seeds = count(value, 1, kMostSeeds); }},
                  {"seed", [&](Field value) { all_.first_seed = count(value, 0, kLargestSeed); }},
                  {"nodes", [&](Field value) { read_nodes(value); }, Need::required},
                  {"workloads", [&](Field value) { read_apps(value, all_.workloads, read_workload_group); }},
                  {"jobs", [&](Field value) { read_apps(value, all_.jobs, read_job_stream); }},
                  {"flows", [&](Field value) { read_flows(value); }},
                  {"fatTree", [&](Field value) { read_fat_tree(value); }},
                  {"delays", [&](Field value) { read_delays(value, all_.surroundings); }},
                  {"autoscaler", [&](Field value) { read_autoscaler(value, all_.surroundings); }},
                  {"faults", [&](Field value) { read_faults(value, all_.surroundings); }},
                  {"policies", [&](Field value) { read_policies(value); }},
                  {"run", [&](Field value) { all_.run = read_run(value, "run"); }},
              });
  }

  void read_traces(Field root) {
    std::size_t traced = 0;
    auto stream = all_.jobs.begin();
    for (const Field entry : root["jobs"].items()) {
      if (const Field path = entry["trace"]) {
        InputFile file(folder_ / text(path));
        stream->trace = std::make_shared<const JobTrace>(read_swf(file));
        traced += stream->trace->jobs.size() + stream->trace->left_out;
        if (traced > kMostTracedJobs)
          path.fail(fmt::format("the traces hold more jobs than the limit of {}", kMostTracedJobs),
                    "use fewer");
      }
      ++stream;
    }
    if (traced == 0) return;
    if (!root["duration"]) {
      all_.duration = duration_for_traces(all_.jobs);
      all_.ends_with_last_job |= !root["endsWithLastJob"];
    }
    if (!root["step"]) all_.step = step_for_traces(all_.duration);
  }

  void claim_name(Field entry, const std::string& qualified_name) {
    if (!names_.insert(qualified_name).second)
      entry.fail("an earlier entry has the same name", "give each its own name");
  }

  void read_nodes(Field groups) {
    for (const Field entry : list(groups, kMostGroups)) {
      claim_name(entry, "node " + all_.nodes.emplace_back(read_node_group(entry)).name);
    }
  }

  template <class Group>
  void read_apps(Field groups, std::vector<Group>& into, Group (*read_group)(Field)) {
    for (const Field entry : list(groups, kMostGroups)) {
      const PodRecipe& pod = into.emplace_back(read_group(entry)).pod;
      claim_name(entry, "app " + pod.space + "/" + pod.name);
    }
  }

  // namespace/name, or a name in the default namespace.
  [[nodiscard]] std::string workload_named(Field value) const {
    std::string key = text(value);
    if (key.find('/') == std::string::npos) key = PodRecipe().space + "/" + key;
    if (names_.contains("app " + key) && !names_.contains("job " + key)) return key;
    std::vector<std::string> known;
    known.reserve(all_.workloads.size());
    for (const WorkloadGroup& group : all_.workloads) known.push_back(group.pod.space + "/" + group.pod.name);
    value.fail("no workload has this name", suggest(key, known));
  }

  void read_flows(Field flows) {
    for (const JobStream& stream : all_.jobs)
      names_.insert("job " + stream.pod.space + "/" + stream.pod.name);
    for (const Field entry : list(flows, kMostGroups)) {
      FlowRecipe& flow = all_.flows.emplace_back();
      read_keys(entry,
                {
                    {"from", [&](Field value) { flow.from = workload_named(value); }, Need::required},
                    {"to", [&](Field value) { flow.to = workload_named(value); }, Need::required},
                    {"bytesPerSecond",
                     [&](Field value) { flow.bytes_per_second = between(value, byte_rate); }, Need::required},
                });
    }
  }

  void read_fat_tree(Field entry) {
    constexpr std::uint32_t kMostPorts = 128;
    FatTreeRecipe& tree = all_.fat_tree.emplace();
    read_keys(entry,
              {
                  {"ports", [&](Field value) { tree.ports = count(value, 2, kMostPorts); }, Need::required},
                  {"linkBytesPerSecond", [&](Field value) { tree.link_bytes_per_second = byte_rate(value); }},
              });
    if (tree.ports % 2 != 0)
      entry["ports"].fail("a fat-tree's switches have an even number of ports", "write 4 or 8, for instance");
    std::size_t nodes = 0;
    for (const NodeGroup& group : all_.nodes) {
      nodes += group.count + group.spare;
      if (!group.zones.empty() || group.nodes_per_rack)
        entry.fail("the tree gives each node its zone and rack",
                   "remove zones and nodesPerRack from " + group.name);
    }
    if (const std::size_t hosts = tree.ports * tree.ports * tree.ports / 4; nodes > hosts)
      entry["ports"].fail(fmt::format("this tree has room for {} nodes, and there are {}", hosts, nodes),
                          "raise ports");
  }

  void read_policies(Field policies) {
    for (const Field entry : policies.is_text() ? std::vector{policies} : list(policies, kMostContenders)) {
      all_.policies.push_back(read_policy(entry, fmt::format("policies[{}]", all_.policies.size())));
      claim_name(entry, "policy " + all_.policies.back().name);
    }
  }

  std::filesystem::path folder_;  // of the file
  Scenario all_;
  std::set<std::string> names_;
};

}  // namespace
}  // namespace scenario

Scenario read_scenario(const std::string& path, const TraceMachine& machine) {
  InputFile file(path);
  if (is_swf(file)) return scenario::scenario_of(read_swf(file), machine);
  if (machine.nodes || machine.cores)
    throw InputError(file.name(), "", "a scenario has its own nodes", "leave out --nodes and --node-cores");
  std::string json = only_document(file, scenario::kScenarioDocument);
  JsonParser parser;
  const std::optional<Field> root = parser.parse(json);
  if (!root) throw InputError(file.name(), "", "it holds no scenario", "start from one in examples/");
  try {
    Scenario read = scenario::ScenarioReader(std::filesystem::path(path).parent_path()).read(*root);
    read.source = file.name();
    read.text = std::move(json);
    if (read.name.empty()) read.name = "a scenario";
    return read;
  } catch (const FieldError& error) {
    throw InputError(file.name(), root->path_to(error.field), error.what(), error.remedy);
  }
}

}  // namespace plimsoll
