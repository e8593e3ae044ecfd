#include "cli/snapshot_command.h"

#include <fmt/format.h>

#include "cli/new_folder.h"
#include "cli/planning.h"
#include "cli/prometheus_usage.h"
#include "cli/shared_flags.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

void run_snapshot(const PlanFlags& flags, Console& console) {
  const std::string& folder = flags.output.value();
  require_new_folder("--output", folder, "name a new folder");
  std::optional<PrometheusUsage> source;
  std::optional<PrometheusTraffic> traffic;
  if (flags.prometheus.url) {
    source.emplace(flags.prometheus);
    traffic.emplace(flags.prometheus);
  }
  LiveCluster cluster = read_connected(find_connection(flags.connection), KeepJson::yes, console);
  if (!cluster.forbidden_kinds.empty()) {
    console.warn(fmt::format("forbidden, so not saved: {}", fmt::join(cluster.forbidden_kinds, ", ")));
  }
  std::vector<PatchFile> files;
  files.push_back({"cluster.json", std::move(cluster.json)});
  std::vector<StreamedFile> tables;
  std::string table_flags;
  const auto add_table = [&](const std::string& name, std::function<void(std::ostream&)> write) {
    tables.push_back({name + ".csv", std::move(write)});
    table_flags += fmt::format(" --{} {}.csv", name, (std::filesystem::path(folder) / name).string());
  };
  std::vector<NamedFlow> flows;
  if (source && traffic) {
    const FetchedUsage usage = fetch_usage(*source, cluster.snapshot, console);
    if (usage.failure.empty()) {
      add_table("usage", [&](std::ostream& out) { source->write_csv(cluster.snapshot, out); });
    } else {
      console.warn("no usage is saved. " + usage.failure);
    }
    if (usage.answered) flows = fetch_traffic(*traffic, console);
  }
  if (!flows.empty()) add_table("traffic", [&](std::ostream& out) { write_traffic_csv(flows, out); });
  write_new_folder(folder, files, tables);
  console.print(fmt::format("Saved {} and {}. Plan them with:\n  plimsoll plan --cluster {}\n",
                            counted(cluster.snapshot.nodes.size(), "node"),
                            counted(cluster.snapshot.pods.size(), "pod"),
                            terminal_safe(folder + table_flags)));
}

}  // namespace

CommandAction declare_snapshot(CommandFlags& command, PlanFlags& flags) {
  add_connection_flags(command, flags.connection);
  add_prometheus_flags(command, flags.prometheus);
  FlagGroup(command, "Output")
      .text("-o,--output", "DIR", "A new folder to save into", flags.output)
      .required()
      .section_only();
  return [&flags](Console& console) { run_snapshot(flags, console); };
}

}  // namespace plimsoll
