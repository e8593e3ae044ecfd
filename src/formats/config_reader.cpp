#include "formats/config_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "formats/documents/small_document.h"
#include "formats/documents/text_errors.h"
#include "formats/documents/yaml_events.h"
#include "formats/scenario/values.h"
#include "formats/suggestion.h"

namespace plimsoll {
namespace {

constexpr SmallDocument kConfigDocument{"config file", 1, "check that --config names the right file"};
constexpr std::size_t kLongestConfigList = 10'000;  // every node or namespace of the largest cluster

// By a key's path, such as "run.interval". What an alias brings in has no line of its own.
using KeyLines = std::map<std::string, std::size_t>;

// The JSON that values are read from has no lines, so this is a second pass, which a pipe does not allow.
KeyLines find_key_lines(const std::string& path) {
  KeyLines lines;
  if (std::error_code unseen; !std::filesystem::is_regular_file(path, unseen)) return lines;
  InputFile file(path);
  const ReadLimits limits;
  YamlEvents events(file, limits);
  std::vector<std::size_t> nodes_seen;  // in each open collection; a mapping's even ones are keys
  std::string top_key;
  for (const yaml_event_t* event = &events.next(); event->type != YAML_NO_EVENT; event = &events.next()) {
    const bool opens = event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT;
    const bool is_node = opens || event->type == YAML_SCALAR_EVENT || event->type == YAML_ALIAS_EVENT;
    const bool is_key = is_node && !nodes_seen.empty() && nodes_seen.back()++ % 2 == 0;
    if (is_key && event->type == YAML_SCALAR_EVENT && nodes_seen.size() <= 2) {
      const std::string key = printable(reinterpret_cast<const char*>(event->data.scalar.value));
      if (nodes_seen.size() == 1) top_key = key;
      lines[nodes_seen.size() == 1 ? key : absl::StrJoin({top_key, key}, ".")] = events.line();
    }
    if (opens) nodes_seen.push_back(0);
    if (event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT)
      nodes_seen.pop_back();
  }
  return lines;
}

// So that max-moves, --max-moves, maxMoves and MAX_MOVES are one key.
std::string folded_key(std::string_view key) {
  std::string folded = absl::AsciiStrToLower(std::string(key));
  std::erase_if(folded, [](char letter) { return letter == '-' || letter == '_' || letter == ' '; });
  return folded;
}

const std::string* find_key(const std::vector<std::string>& names, std::string_view key) {
  const auto found = std::ranges::find(names, folded_key(key), folded_key);
  return found == names.end() ? nullptr : &*found;
}

std::vector<std::string> config_texts(Field value) {
  const auto text = [](Field one) {
    if (one.is_object())
      one.fail("expected a value or a list", "put quotes around text that has \": \" in it");
    return scenario::text(one);
  };
  if (!value.is_array()) return {text(value)};
  std::vector<std::string> texts;
  for (const Field item : scenario::list(value, kLongestConfigList)) texts.push_back(text(item));
  // An empty list of namespaces means all of them, so a blank entry must not vanish.
  if (texts.size() != value.size()) value.fail("an entry of the list is empty", "fill it in, or remove it");
  return texts;
}

class ConfigReader {
 public:
  ConfigReader(const std::string& path, const ConfigKeys& keys, Field root)
      : keys_(keys), root_(root), lines_(find_key_lines(path)) {
    std::set<std::string> all;
    for (const auto& [command, flags] : keys) {
      commands_.push_back(command);
      all.insert(flags.begin(), flags.end());
    }
    flags_.assign(all.begin(), all.end());
  }

  ConfigFile read() const {
    const std::vector<Member> members = scenario::entries(root_);
    check_version(members);
    ConfigFile file;
    for (const auto& [key, value] : members) {
      if (folded_key(key) == "version") continue;
      // "demo" is both a command and a switch.
      const bool has_value = value.is_array() || (value.is_text() && !value.text().empty());
      const std::string* command = find_key(commands_, key);
      if (command == nullptr || (has_value && find_key(flags_, key) != nullptr)) {
        add(file.shared, flags_, key, value);
        continue;
      }
      const auto [section, is_new] = file.sections.try_emplace(*command);
      if (!is_new) value.fail("this section appears twice", "join the two");
      if (!has_value && !value.is_object()) continue;
      for (const auto& [flag, given] : scenario::entries(value))
        add(section->second, keys_.at(*command), flag, given);
    }
    return file;
  }

  [[nodiscard]] std::string place_of(Field field) const {
    const std::string path = root_.path_to(field);
    auto line = lines_.find(path.substr(0, path.find('[')));
    if (line == lines_.end()) line = lines_.find(path.substr(0, path.find('.')));
    return line == lines_.end() ? path : at_line(line->second) + ": " + path;
  }

 private:
  // Another version may have other keys, so this comes first.
  void check_version(const std::vector<Member>& members) const {
    if (root_["apiVersion"]) {
      root_.fail("this is a kubeconfig or a Kubernetes object, not plimsoll's config file",
                 "give it to --kubeconfig or --cluster");
    }
    const auto version =
        std::ranges::find(members, "version", [](const Member& each) { return folded_key(each.key); });
    if (version == members.end()) root_.fail("the key version is missing", "start the file with version: 1");
    if (scenario::text(version->value) != "1")
      version->value.fail("this plimsoll does not read that version", "write version: 1");
  }

  void add(std::vector<RunSetting>& settings, const std::vector<std::string>& names, std::string_view key,
           Field value) const {
    const std::string* name = find_key(names, key);
    if (name == nullptr) refuse_key(names, key, value);
    if (std::ranges::count(settings, *name, &RunSetting::flag) > 0)
      value.fail("this key appears twice", "keep one");
    settings.push_back({place_of(value), *name, config_texts(value)});
  }

  [[noreturn]] void refuse_key(const std::vector<std::string>& names, std::string_view key,
                               Field value) const {
    std::vector<std::string> takers;
    for (const auto& [command, flags] : keys_) {
      if (find_key(flags, key) != nullptr) takers.push_back(command);
    }
    if (!takers.empty())
      value.fail("this command has no such flag",
                 "remove it, or move it under " + absl::StrJoin(takers, " or "));
    const std::string guess = suggest(key, value.is_object() ? commands_ : names);
    value.fail("this key is unknown", guess.ends_with('?') || value.is_object()
                                          ? guess
                                          : "use a flag's long name, as `plimsoll COMMAND --help` lists it");
  }

  const ConfigKeys& keys_;
  Field root_;
  KeyLines lines_;
  std::vector<std::string> commands_;
  std::vector<std::string> flags_;  // of any command
};

}  // namespace

ConfigFile read_config(const std::string& path, const ConfigKeys& keys) {
  InputFile file(path);
  const std::string json = only_document(file, kConfigDocument);
  JsonParser parser;
  const std::optional<Field> root = parser.parse(json);
  if (!root) throw InputError(file.name(), "", "it is empty", "start the file with version: 1");
  const ConfigReader reader(path, keys, *root);
  try {
    return reader.read();
  } catch (const FieldError& error) {
    throw InputError(file.name(), reader.place_of(error.field), error.what(), error.remedy);
  }
}

}  // namespace plimsoll
