#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>
#include <vector>

#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"
#include "formats/documents/yaml_events.h"
#include "formats/objects/field.h"

namespace plimsoll {
namespace {

std::string_view text_of(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

void append_quoted(std::string& json, std::string_view text) {
  const auto needs_escape = [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; };
  constexpr std::string_view kHex = "0123456789abcdef";
  json += '"';
  while (true) {
    const auto plain = static_cast<std::size_t>(std::ranges::find_if(text, needs_escape) - text.begin());
    json += text.substr(0, plain);
    if (plain == text.size()) break;
    json.append("\\u00").append({kHex[text[plain] >> 4], kHex[text[plain] & 15]});
    text.remove_prefix(plain + 1);
  }
  json += '"';
}

bool spells_null(std::string_view plain) {
  return plain.empty() || plain == "~" || plain == "null" || plain == "Null" || plain == "NULL";
}

// What the next node in a collection is.
enum class Expect : std::uint8_t { item, key, value, merge_source };

// An open mapping or sequence. Inside it, every entry is followed by a comma until it closes.
struct Collection {
  Expect next = Expect::item;
  std::size_t start = 0;  // of its bracket
  std::size_t height = 1;
  std::string anchor;
  bool holds_merge_sources = false;  // the sequence in "<<: [*a, *b]"
  std::vector<std::string> merged;   // the members of each mapping that "<<" named
};

struct Anchored {
  std::string json;
  std::size_t height = 0;
};

class YamlSplitter : public Splitter {
 public:
  YamlSplitter(InputFile& file, const ReadLimits& limits)
      : file_name_(file.name()), limits_(limits), events_(file, limits) {}

  std::optional<Fragment> next() override {
    while (!ready_) {
      const yaml_event_t& event = events_.next();
      if (event.type == YAML_NO_EVENT) break;
      pass(event);
      if (json_.size() > limits_.object_bytes + limits_.fragment_bytes) {
        throw object_too_large(file_name_, events_.line(), limits_);
      }
    }
    return std::exchange(ready_, std::nullopt);
  }

 private:
  void pass(const yaml_event_t& event) {
    switch (event.type) {
      case YAML_DOCUMENT_START_EVENT:
        return begin_document();
      case YAML_DOCUMENT_END_EVENT:
        return end_document();
      case YAML_MAPPING_START_EVENT:
        return open('{', text_of(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return open('[', text_of(event.data.sequence_start.anchor));
      case YAML_MAPPING_END_EVENT:
        return close('}');
      case YAML_SEQUENCE_END_EVENT:
        return close(']');
      case YAML_SCALAR_EVENT:
        return scalar(event);
      case YAML_ALIAS_EVENT:
        return alias(text_of(event.data.alias.anchor));
      default:
        return;
    }
  }

  void begin_document() {
    document_line_ = events_.line();
    json_.clear();
    anchors_.clear();
    top_keys_.clear();
  }

  void end_document() {
    // kubectl prints a list's kind after its items, and that is the only sign that YAML is complete.
    if (top_keys_.contains("apiVersion") && top_keys_.contains("items") && !top_keys_.contains("kind")) {
      fail("the list ends before its kind, so the file is truncated", kSaveWhole);
    }
    hand_out(json_, "");
  }

  void open(char bracket, std::string_view anchor) {
    if (open_.size() >= limits_.nesting) throw too_deep(file_name_, events_.line(), limits_);
    if (open_.size() == item_level_ && item_level_ > 0 &&
        json_.size() >= head_bytes_ + limits_.fragment_bytes) {
      cut_before_item();
    }
    const bool merge_sources = bracket == '[' && expects(Expect::merge_source);
    const bool items =
        bracket == '[' && anchor.empty() && json_.size() <= kLongestListHead &&
        (open_.empty() || (open_.size() == 1 && open_[0].anchor.empty() && json_.ends_with("\"items\":")));
    open_.push_back({.next = bracket == '{' ? Expect::key : Expect::item,
                     .start = json_.size(),
                     .anchor = std::string(merge_sources ? "" : anchor),
                     .holds_merge_sources = merge_sources});
    json_ += bracket;
    if (items) {
      item_level_ = open_.size();
      head_bytes_ = json_.size();
    }
  }

  void cut_before_item() {
    hand_out(std::string_view(json_).substr(0, json_.size() - 1), item_level_ == 1 ? "]" : "]}");
    ready_->continued = true;
    json_.resize(head_bytes_);
  }

  void close(char bracket) {
    if (open_.size() == item_level_) item_level_ = 0;
    const Collection closed = std::move(open_.back());
    open_.pop_back();
    // The later of two equal keys counts: a mapping's own keys, then those of its first source.
    std::string merged;
    for (const std::string& members : std::views::reverse(closed.merged)) merged += members;
    if (!merged.empty()) json_.insert(closed.start + 1, merged);
    if (json_.back() == ',') json_.pop_back();
    json_ += bracket;
    if (closed.holds_merge_sources) json_.replace(closed.start, std::string::npos, "{}");
    finish_node(closed.start, closed.height, closed.anchor);
  }

  void scalar(const yaml_event_t& event) {
    const auto& node = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(node.value), node.length);
    const bool plain = node.style == YAML_PLAIN_SCALAR_STYLE && node.tag == nullptr;
    const bool is_key = expects(Expect::key);
    if (is_key && plain && text == "<<") {
      open_.back().next = Expect::merge_source;
      return;
    }
    if (is_key && open_.size() == 1 && !top_keys_.emplace(text).second) {
      fail("a top-level key appears twice", "put a line with --- between two documents");
    }
    const std::size_t start = json_.size();
    if (plain && !is_key && spells_null(text)) {
      json_ += "null";
    } else {
      append_quoted(json_, text);
    }
    finish_node(start, 0, text_of(node.anchor));
  }

  void alias(std::string_view name) {
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) fail("an alias has no finished anchor before it", "define the anchor first");
    const auto& [json, height] = found->second;
    if (open_.size() + height > limits_.nesting) throw too_deep(file_name_, events_.line(), limits_);
    count_copy(json.size());
    json_ += json;
    finish_node(json_.size() - json.size(), height, "");
  }

  // The node's JSON runs from `start` to the end.
  void finish_node(std::size_t start, std::size_t height, std::string_view anchor) {
    if (!anchor.empty()) {
      count_copy(json_.size() - start);
      anchors_[std::string(anchor)] = {json_.substr(start), height};
    }
    if (open_.empty()) return;
    Collection& parent = open_.back();
    parent.height = std::max(parent.height, height + 1);
    if (parent.holds_merge_sources) {
      take_merge_source(start, open_[open_.size() - 2]);
    } else if (parent.next == Expect::merge_source) {
      take_merge_source(start, parent);
      parent.next = Expect::key;
    } else if (parent.next == Expect::key) {
      if (json_[start] != '"') fail("a key is not text", "render any template first, and quote the key");
      json_ += ':';
      parent.next = Expect::value;
    } else {
      json_ += ',';
      if (parent.next == Expect::value) parent.next = Expect::key;
    }
  }

  void take_merge_source(std::size_t start, Collection& target) {
    if (json_[start] != '{')
      fail("<< merges something other than a mapping", "give it a mapping or an alias of one");
    json_.back() = ',';
    count_copy(json_.size() - start);
    if (json_.size() - start > 2) target.merged.push_back(json_.substr(start + 1));
    json_.resize(start);
  }

  void count_copy(std::size_t bytes) {
    copied_bytes_ += bytes;
    if (copied_bytes_ <= limits_.alias_bytes + limits_.alias_factor * events_.bytes_read()) return;
    fail(fmt::format("aliases expand beyond the limit of {} MiB plus {} times the file",
                     limits_.alias_bytes >> 20, limits_.alias_factor),
         "write the objects out without aliases");
  }

  void hand_out(std::string_view json, std::string_view closing) {
    ready_ = {.document_line = document_line_};
    ready_->json.reserve(json.size() + closing.size() + kJsonPadding);
    ready_->json.append(json).append(closing);
  }

  [[nodiscard]] bool expects(Expect node) const { return !open_.empty() && open_.back().next == node; }

  [[noreturn]] void fail(const std::string& problem, const std::string& remedy) const {
    throw InputError(file_name_, at_line(events_.line()), problem, remedy);
  }

  const std::string& file_name_;
  const ReadLimits& limits_;
  YamlEvents events_;
  std::optional<Fragment> ready_;

  std::string json_;
  std::vector<Collection> open_;
  std::map<std::string, Anchored, std::less<>> anchors_;
  std::size_t copied_bytes_ = 0;

  std::size_t document_line_ = 1;
  std::set<std::string, std::less<>> top_keys_;
  std::size_t item_level_ = 0;  // how many collections are open around a list's items; zero outside them
  std::size_t head_bytes_ = 0;  // json_ up to the bracket that opens the items
};

}  // namespace

std::unique_ptr<Splitter> split_yaml(InputFile& file, const ReadLimits& limits) {
  return std::make_unique<YamlSplitter>(file, limits);
}

}  // namespace plimsoll
