#include "cli/traffic_flags.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "cli/flag_values.h"
#include "formats/shown.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

std::function<void(Text, Text)> into_label_key(std::string& key) {
  return [&key](Text flag, Text text) {
    const auto allowed = [](char one) {
      return absl::ascii_isalnum(one) || one == '-' || one == '_' || one == '.' || one == '/';
    };
    if (text.empty() || !std::ranges::all_of(text, allowed))
      throw InputError(flag, "", shown(text) + " is not a label's key",
                       fmt::format("write it like {}", kZoneLabel));
    key = text;
  };
}

}  // namespace

void add_traffic_file_flag(CommandFlags& command, PlanFlags& flags) {
  FlagGroup(command, "Input")
      .text("--traffic", "FILE", "CSV of flows: source,destination,bytes_per_second", flags.traffic);
}

void add_network_flags(CommandFlags& command, NetworkOptions& network) {
  // Above any price in the smallest currency unit.
  constexpr double kHighestPrice = 1e6;
  FlagGroup add(command, "Network");
  add.choice("--routing", "MODE", "How callers pick a replica where Services do not say (default random)",
             {"random", "same-zone", "local"},
             [&](std::size_t mode, Text) { network.routing = static_cast<Routing>(mode); });
  add.value("--zone-label", "KEY", "Names a node's zone (default " + network.zone_key + ")",
            into_label_key(network.zone_key));
  add.value("--rack-label", "KEY", "Names a node's rack (default " + network.rack_key + ")",
            into_label_key(network.rack_key));
  add.value("--cross-zone-price", "PRICE", "For each GB that leaves its zone (default 0.02)",
            into_range(network.price.zone, 0, kHighestPrice, "0.02"));
  add.value("--cross-rack-price", "PRICE", "For each GB that leaves its rack (default 0)",
            into_range(network.price.rack, 0, kHighestPrice, "0.02"));
  add.value("--cross-node-price", "PRICE", "For each GB that leaves its node (default 0)",
            into_range(network.price.node, 0, kHighestPrice, "0.02"));
}

}  // namespace plimsoll
