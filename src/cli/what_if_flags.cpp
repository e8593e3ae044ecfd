#include "cli/what_if_flags.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/new_nodes_flag.h"
#include "formats/cluster_reader.h"
#include "formats/manifest_reader.h"
#include "model/input_error.h"
#include "planner/what_if/what_if.h"

namespace plimsoll {

void add_what_if_flags(CommandFlags& command, WhatIfFlags& flags) {
  FlagGroup add(command, "What if");
  add.repeated("--lose-node", "NODE", "Suppose that this node is lost; repeatable", flags.lost_nodes)
      .comma_separated();
  add.repeated("--lose-zone", "ZONE", "Suppose that this zone is lost; repeatable", flags.lost_zones)
      .comma_separated();
  add.repeated("--add-nodes", "N,SHAPE", "Such as 3,like=NODE|TYPE or 3,cpu=8,memory=32Gi; repeatable",
               flags.new_nodes);
  add.repeated("--add", "FILE|DIR|-", "Suppose that these manifests are applied; repeatable",
               flags.manifests);
}

void suppose_what_is_asked(const PlanFlags& flags, Inputs& inputs) {
  const WhatIfFlags& asked = flags.what_if;
  if (!asked.any()) return;
  const Snapshot& snapshot = inputs.snapshot;
  const std::string& zone_key = inputs.options.network.zone_key;
  WhatIf question;
  for (const std::string& name : asked.lost_nodes)
    question.lost_nodes.push_back(find_node(snapshot, name, "--lose-node"));
  for (const std::string& zone : std::set(asked.lost_zones.begin(), asked.lost_zones.end())) {
    require_zone(snapshot, zone_key, zone, "--lose-zone");
    question.lost_zones.push_back(zone);
  }
  std::size_t nodes = 0;
  for (const std::string& text : asked.new_nodes)
    nodes +=
        question.new_nodes.emplace_back(parse_new_nodes(text, snapshot, zone_key, question.lost_zones)).count;
  if (nodes > kMostAddedNodes)
    throw InputError("--add-nodes", "",
                     fmt::format("they come to more nodes than the limit of {}", kMostAddedNodes),
                     "add fewer");
  // As for kubectl, the last --namespace counts.
  question.manifests =
      read_manifests(asked.manifests, flags.namespaces.empty() ? "default" : flags.namespaces.back());
  inputs.what_if =
      std::make_shared<const WhatIfFindings>(suppose(question, zone_key, inputs.snapshot, inputs.history));
  require_sums_fit(snapshot, "--add and --add-nodes");
}

}  // namespace plimsoll
