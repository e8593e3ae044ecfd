#include "cli/plan_command.h"

#include <fmt/core.h>

#include "cli/namespace_flags.h"
#include "cli/new_folder.h"
#include "cli/planning.h"
#include "cli/report_flag.h"
#include "cli/shared_flags.h"
#include "cli/what_if_flags.h"
#include "model/input_error.h"
#include "report/html/html_report.h"
#include "report/missing_kinds.h"
#include "report/patches.h"
#include "report/plan_document.h"
#include "report/plan_table.h"
#include "report/wording.h"

namespace plimsoll {
namespace {

// Lower requests raise utilisation, so an autoscaler that plimsoll cannot see would add replicas.
void require_autoscalers(const Snapshot& snapshot) {
  if (read_autoscalers(snapshot)) return;
  throw InputError("-o patch", "",
                   "no HorizontalPodAutoscaler was read, and new requests would change how one scales",
                   "run `kubectl get hpa -A -o json > hpa.json` and add --cluster hpa.json;\n"
                   "       if it lists none, pass --assume-no-autoscalers");
}

void print_patches(const Report& report, const std::optional<std::string>& patch_dir, Console& console) {
  if (!patch_dir) return console.print(patch_stream(report));

  const std::vector<PatchFile> files = patch_files(report);
  write_new_folder(*patch_dir, files);
  console.print(
      fmt::format("Wrote {} to {}, as a kustomize Component{}.\nApplying a patch rolls its workload.\n",
                  counted(files.size() - 1, "patch file"), terminal_safe(*patch_dir),
                  report.synthetic ? " for a synthetic cluster" : ""));
}

void run_patch(PlanFlags flags, const std::optional<std::string>& patch_dir, Console& console) {
  if (flags.what_if.any()) {
    throw InputError("-o patch", "",
                     "patches are for the real cluster, and a what-if question supposes another",
                     "leave out --lose-node, --lose-zone, --add-nodes and --add");
  }
  if (!flags.demo && !flags.usage && !flags.prometheus.url) {
    throw InputError("-o patch", "", "requests cannot be sized without usage",
                     "add --usage FILE or --prometheus URL");
  }
  if (patch_dir) {
    require_new_folder("--patch-dir", *patch_dir,
                       "name a new folder; replacing patches that were applied would undo them");
  }
  flags.options.resize = true;
  const Inputs& inputs = read_inputs(flags, console);
  if (!inputs.usage_failure.empty()) throw std::runtime_error("no patch was made, for lack of usage");
  if (!flags.assume_no_autoscalers) require_autoscalers(inputs.snapshot);
  const Report report = assess(inputs, flags, console);
  deliver(
      flags, console, [&] { return plan_html(report); }, [&] { print_patches(report, patch_dir, console); });
}

void run_plan(PlanFlags flags, const std::optional<std::string>& patch_dir, Console& console) {
  require_place_for_html(flags);
  const std::string output = flags.output.value_or(patch_dir ? "patch" : "table");
  if (output == "patch") return run_patch(std::move(flags), patch_dir, console);
  if (patch_dir) throw InputError("--patch-dir", "", "it cannot go with -o " + output, "leave out -o");
  const Report report = assess(read_inputs(flags, console), flags, console);
  deliver(
      flags, console, [&] { return plan_html(report); },
      [&] { console.print(output == "table" ? plan_table(report) : plan_document(report, flags.syntax())); });
}

CommandAction add_plan_flags(CommandFlags& command, PlanFlags& flags) {
  add_planning_flags(command, flags);
  add_what_if_flags(command, flags.what_if);
  add_namespace_flags({command, "Plan"}, kNamespaceScopeHelp, flags.namespaces);
  add_output_flag(command, flags, {"table", "json", "yaml", "html", "patch"});
  add_report_flag(command, flags);
  const auto patch_dir = std::make_shared<std::optional<std::string>>();
  FlagGroup(command, "Output")
      .text("--patch-dir", "DIR", "Write the patches into this new folder, as a kustomize Component",
            *patch_dir);
  return [&flags, patch_dir](Console& console) { run_plan(flags, *patch_dir, console); };
}

}  // namespace

CommandAction declare_plan(CommandFlags& command, PlanFlags& flags) {
  add_file_flags(command, flags);
  return add_plan_flags(command, flags);
}

CommandAction declare_demo(CommandFlags& command, PlanFlags& flags) {
  return [&flags, plan = add_plan_flags(command, flags)](Console& console) {
    flags.demo = true;
    plan(console);
  };
}

}  // namespace plimsoll
