// The table of commands: what each is for, its examples, and the function that declares its flags.
#pragma once

#include <span>

#include "cli/flag_group.h"
#include "cli/plan_flags.h"

namespace plimsoll {

inline constexpr const char* kPurpose =
    "Finds how few nodes a Kubernetes cluster safely needs, and the steps that get there";

struct Example {
  const char* purpose;
  const char* words;  // after the command's name
};

enum class CommandKind : std::uint8_t { cluster, about_itself };

struct CommandEntry {
  const char* name;
  const char* summary;
  CommandAction (*declare)(CommandFlags& command, PlanFlags& flags);
  std::vector<Example> examples;
  CommandKind kind = CommandKind::cluster;  // only these read a config file
};

[[nodiscard]] std::span<const CommandEntry> commands();
[[nodiscard]] std::vector<std::string> command_names();
[[nodiscard]] const CommandEntry* find_command(std::string_view name);

// A command with its flags declared. They point into it, so it stays in place.
struct DeclaredCommand {
  explicit DeclaredCommand(const CommandEntry& listed);
  DeclaredCommand(const DeclaredCommand&) = delete;
  DeclaredCommand& operator=(const DeclaredCommand&) = delete;

  const CommandEntry& entry;
  CommandFlags flags;
  PlanFlags plan;
  CommandAction action;
};

// Takes the command's name out of the words. As in kubectl, flags may come before it. Null without one.
[[nodiscard]] const CommandEntry* take_command(std::vector<std::string>& words);

[[nodiscard]] std::string_view program_version();

}  // namespace plimsoll
