#include "cli/explain_command.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <utility>

#include "cli/namespace_flags.h"
#include "cli/planning.h"
#include "cli/shared_flags.h"
#include "cli/what_if_flags.h"
#include "control/namespace_scope.h"
#include "model/input_error.h"
#include "planner/planner.h"
#include "report/explanation.h"

namespace plimsoll {
namespace {

// No `spaces` stand for any namespace. Of several pods of that name, the one in `preferred` wins.
PodId find_pod(const Snapshot& snapshot, const std::vector<std::string>& spaces, const std::string& preferred,
               const std::string& name) {
  std::vector<PodId> matches;
  const Pod* similar = nullptr;
  for (const PodId id : snapshot.pods.ids()) {
    const Pod& pod = snapshot.pods[id];
    const bool in_space = in_namespaces(spaces, pod.space);
    if (in_space && pod.name == name) {
      if (pod.space == preferred) return id;
      matches.push_back(id);
    }
    if (pod.name.starts_with(name) &&
        (similar == nullptr || (in_space && !in_namespaces(spaces, similar->space))))
      similar = &pod;
  }
  if (matches.size() == 1) return matches.front();
  const std::string given = spaces.size() == 1 ? spaces[0] + "/" + name : name;
  throw InputError("explain", "",
                   matches.empty() ? fmt::format("the cluster has no live pod \"{}\"", given)
                                   : fmt::format("{} namespaces have a pod \"{}\"", matches.size(), given),
                   "give NAMESPACE/NAME in full" + (similar != nullptr ? ", such as " + similar->key() : ""));
}

void run_explain(PlanFlags flags, const std::vector<std::string>& subject, bool everywhere,
                 Console& console) {
  const std::vector<std::string> parts = absl::StrSplit(absl::StrJoin(subject, "/"), '/');
  const bool is_node = parts[0] == "node" && parts.size() == 2;
  const bool is_pod = parts[0] == "pod" && (parts.size() == 2 || parts.size() == 3);
  if (!is_node && !is_pod) {
    throw InputError("explain", "", fmt::format("\"{}\" names no pod or node", absl::StrJoin(subject, " ")),
                     "write `plimsoll explain pod NAMESPACE/NAME` or `plimsoll explain node NAME`");
  }

  // For a pod, --namespace says where it is, and does not narrow the plan. Manifests need it, though.
  std::vector<std::string> spaces = is_pod ? flags.namespaces : std::vector<std::string>();
  if (is_pod && flags.what_if.manifests.empty()) flags.namespaces.clear();
  if (parts.size() == 3) spaces = {parts[1]};
  const Inputs& inputs = read_inputs(flags, console);
  const bool as_table = flags.output.value_or("table") == "table";
  if (is_node) {
    const NodeId node = find_node(inputs.snapshot, parts[1], "explain");
    const Report report = assess(inputs, flags, console);
    return console.print(as_table ? node_table(report, node) : node_document(report, node, flags.syntax()));
  }
  const bool asks_context = spaces.empty() && !everywhere && flags.cluster.empty() && !flags.demo;
  const PodId pod =
      find_pod(inputs.snapshot, spaces, asks_context ? usual_namespace(flags.connection) : "", parts.back());
  const PodExplanation options = explain_pod(inputs.snapshot, inputs.options, pod);
  const Report report = assess(inputs, flags, console);
  console.print(as_table ? pod_table(report, pod, options)
                         : pod_document(report, pod, options, flags.syntax()));
}

}  // namespace

CommandAction declare_explain(CommandFlags& command, PlanFlags& flags) {
  // {"pod", "shop/web-1"} or {"pod/shop/web-1"}, and likewise for a node.
  const auto subject = std::make_shared<std::vector<std::string>>();
  add_arguments(command, "SUBJECT", "pod NAME, pod NAMESPACE/NAME, or node NAME", *subject)
      .required()
      .offers({"pod", "node"});
  add_file_flags(command, flags);
  add_namespace_flags({command, "Cluster"},
                      "The pod's namespace (default: the context's); for a node, as in `plan`",
                      flags.namespaces);
  FlagGroup(command, "Input")
      .toggle("--demo", "Use the synthetic cluster of `plimsoll demo`", flags.demo)
      .rivals({"--cluster", "--kubeconfig", "--context", "--usage", "--prometheus"});
  add_planning_flags(command, flags);
  add_what_if_flags(command, flags.what_if);
  add_output_flag(command, flags, {"table", "json", "yaml"});
  return [&command, &flags, subject](Console& console) {
    run_explain(flags, *subject, in_effect(command.find("--all-namespaces")), console);
  };
}

}  // namespace plimsoll
