#include "cli/config_flags.h"

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "formats/config_reader.h"
#include "model/input_error.h"

namespace plimsoll {
namespace {

constexpr const char* kConfigVariable = "PLIMSOLL_CONFIG";

// Every command's keys, so that a slip is found whichever command reads the file.
ConfigKeys config_keys() {
  ConfigKeys keys;
  for (const CommandEntry& entry : commands()) {
    if (entry.kind == CommandKind::cluster) keys[entry.name] = flag_names(DeclaredCommand(entry).flags);
  }
  return keys;
}

bool sets_aside(const FlagSpec& one, const FlagSpec& other) {
  return std::ranges::count(one.excludes, other.name) + std::ranges::count(one.rivals, other.name) > 0 ||
         one.name == "--no-" + other.name.substr(2);
}

// A path in a file starts at that file's folder, and has had no shell to expand "~".
std::string resolve_path(const FlagSpec& flag, Text text, const std::filesystem::path& folder) {
  const std::string mark = flag.takes("@FILE") && text.starts_with('@') ? "@" : "";
  if (text == "-" || (mark.empty() && !flag.takes("FILE") && !flag.takes("DIR"))) return text;
  const std::string path = text.substr(mark.size());
  const char* home = std::getenv("HOME");
  return mark +
         (path.starts_with("~/") && home != nullptr ? home + path.substr(1) : (folder / path).string());
}

class ConfigLayers {
 public:
  ConfigLayers(DeclaredCommand& command, Text path, Console& console)
      : command_(command), path_(path), console_(console) {
    for (const FlagSpec& flag : command.flags.specs) {
      if (!flag.texts.empty()) settled_.push_back(&flag);
    }
  }

  void add(const std::vector<RunSetting>& layer, bool is_shared) {
    const std::vector<const FlagSpec*> stronger = settled_;
    for (FlagSpec& flag : command_.flags.specs) {
      const auto setting = std::ranges::find(layer, flag.name.substr(2), &RunSetting::flag);
      const auto overrides = [&](const FlagSpec* other) {
        return other == &flag || (in_effect(other) && (sets_aside(*other, flag) || sets_aside(flag, *other)));
      };
      if (setting == layer.end() || std::ranges::any_of(stronger, overrides)) continue;
      if (is_shared && flag.section_only) {
        warn_of_shared(*setting);
        continue;
      }
      settled_.push_back(&flag);
      flag.place = setting->place;
      for (Text text : setting->texts) flag.texts.push_back(resolve_path(flag, text, path_.parent_path()));
    }
  }

  // Such as Prometheus' token, when --usage was typed. Returns the names of those that stay.
  std::vector<std::string> drop_unneeded() {
    std::vector<std::string> kept;
    const auto is_met = [&](Text need) { return in_effect(command_.flags.find(need)); };
    for (FlagSpec& flag : command_.flags.specs) {
      if (flag.place.empty()) continue;
      if (!std::ranges::all_of(flag.needs, is_met)) flag.texts.clear();
      if (in_effect(&flag)) kept.push_back(flag.name);
    }
    return kept;
  }

 private:
  void warn_of_shared(const RunSetting& setting) {
    if (setting.texts.empty() || switch_state(setting.texts.front()) == false) return;
    console_.warn(
        fmt::format("{0}: {1}: this shared key is ignored, since `{2}` takes it only from under \"{2}:\"",
                    path_.string(), setting.place, command_.entry.name));
  }

  DeclaredCommand& command_;
  std::filesystem::path path_;
  Console& console_;
  std::vector<const FlagSpec*> settled_;
};

}  // namespace

std::string add_config(DeclaredCommand& command, Console& console) {
  const FlagSpec* config = command.flags.find("--config");
  if (config == nullptr) return "";
  const bool typed = !config->texts.empty();
  const char* inherited = std::getenv(kConfigVariable);
  std::string path = typed ? config->texts.back() : inherited != nullptr ? inherited : "";
  if (path.empty()) return path;

  ConfigFile file;
  try {
    file = read_config(path, config_keys());
  } catch (const InputError&) {
    if (!typed) console.note(fmt::format("{} names {}.", kConfigVariable, path));
    throw;
  }
  ConfigLayers layers(command, path, console);
  layers.add(file.sections[command.entry.name], false);
  layers.add(file.shared, true);
  const std::vector<std::string> taken = layers.drop_unneeded();
  // A variable is easily forgotten, and this one can choose the cluster.
  if (!typed && !taken.empty())
    console.note(fmt::format("From {} ({}): {}", kConfigVariable, path, absl::StrJoin(taken, ", ")));
  return path;
}

}  // namespace plimsoll
