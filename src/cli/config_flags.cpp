#include "cli/config_flags.h"

#include <absl/strings/str_join.h>
#include <absl/strings/strip.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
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

using Layer = std::vector<RunSetting>;

// What is meant for one Prometheus, and no other.
constexpr std::array kKeysOfOneServer = {"prometheus-token-file",    "prometheus-user",
                                         "prometheus-password-file", "prometheus-header",
                                         "prometheus-tenant",        "prometheus-selector"};

// Null when the layer does not set the key, or clears it.
const RunSetting* setting_in(const Layer& layer, std::string_view key) {
  const auto setting = std::ranges::find(layer, key, &RunSetting::flag);
  return setting == layer.end() || setting->texts.empty() ? nullptr : &*setting;
}

// Whether the layer's keys were written for `url`. One that names no server is for those that `others` name.
bool is_meant_for(Text url, const Layer& layer, const std::vector<const Layer*>& others) {
  const auto is_url = [&](const RunSetting* server) {
    return absl::StripSuffix(server->texts.back(), "/") == absl::StripSuffix(url, "/");
  };
  if (const RunSetting* own = setting_in(layer, "prometheus")) return is_url(own);
  std::vector<const RunSetting*> servers;
  for (const Layer* other : others) {
    if (const RunSetting* server = setting_in(*other, "prometheus")) servers.push_back(server);
  }
  return servers.empty() || std::ranges::any_of(servers, is_url);
}

class ConfigLayers {
 public:
  ConfigLayers(DeclaredCommand& command, Text path, Console& console)
      : command_(command), path_(path), console_(console) {
    for (const FlagSpec& flag : command.flags.specs) {
      if (!flag.texts.empty()) settled_.push_back(&flag);
    }
  }

  void add(const Layer& layer, bool is_shared) {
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

  // Credentials follow their server, and not the flag that names another.
  void drop_keys_of_another_server(const Layer& layer, const std::vector<const Layer*>& others) {
    const FlagSpec* server = command_.flags.find("--prometheus");
    if (!in_effect(server) || is_meant_for(server->texts.back(), layer, others)) return;
    std::vector<std::string> dropped;
    for (FlagSpec& flag : command_.flags.specs) {
      if (!came_from(layer, flag) || std::ranges::count(kKeysOfOneServer, flag.name.substr(2)) == 0) continue;
      flag.texts.clear();
      dropped.push_back(flag.name);
    }
    if (!dropped.empty())
      console_.note(fmt::format("Not taken from {}, which sets them for another Prometheus: {}",
                                path_.string(), absl::StrJoin(dropped, ", ")));
  }

  // One cluster must not be sized by the usage of another that has the same workloads.
  void refuse_usage_of_another_cluster(const Layer& layer, const Layer& other) const {
    const FlagSpec* server = command_.flags.find("--prometheus");
    if (server == nullptr || !came_from(layer, *server)) return;
    const auto stated = [&](std::string_view key) {
      const RunSetting* own = setting_in(layer, key);
      return own != nullptr ? own : setting_in(other, key);
    };
    if (std::ranges::none_of(std::array{"context", "kubeconfig", "cluster"}, stated)) return;
    for (Text name : {std::string("--context"), std::string("--kubeconfig")}) {
      const FlagSpec* flag = command_.flags.find(name);
      if (!in_effect(flag) || agrees(*flag, stated(name.substr(2)))) continue;
      throw InputError(
          path_.string(), server->place,
          fmt::format("this Prometheus goes with the file's cluster, and {} may name another", name),
          R"(give that cluster's own with --prometheus URL, or leave the file out with --config "")");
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
  static bool came_from(const Layer& layer, const FlagSpec& flag) {
    if (flag.place.empty() || flag.texts.empty()) return false;
    const RunSetting* setting = setting_in(layer, flag.name.substr(2));
    return setting != nullptr && setting->place == flag.place;
  }

  [[nodiscard]] bool agrees(const FlagSpec& flag, const RunSetting* setting) const {
    if (setting == nullptr) return false;
    const std::string stated = resolve_path(flag, setting->texts.back(), path_.parent_path());
    std::error_code absent;
    return stated == flag.texts.back() ||
           (flag.takes("FILE") && std::filesystem::equivalent(stated, flag.texts.back(), absent));
  }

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
  const Layer& section = file.sections[command.entry.name];
  layers.add(section, false);
  layers.add(file.shared, true);
  std::vector<const Layer*> sections;
  sections.reserve(file.sections.size());
  for (const auto& [name, layer] : file.sections) sections.push_back(&layer);
  layers.drop_keys_of_another_server(section, {&file.shared});
  layers.drop_keys_of_another_server(file.shared, sections);
  layers.refuse_usage_of_another_cluster(section, file.shared);
  layers.refuse_usage_of_another_cluster(file.shared, section);
  const std::vector<std::string> taken = layers.drop_unneeded();
  // A variable is easily forgotten, and this one can choose the cluster.
  if (!typed && !taken.empty())
    console.note(fmt::format("From {} ({}): {}", kConfigVariable, path, absl::StrJoin(taken, ", ")));
  return path;
}

}  // namespace plimsoll
