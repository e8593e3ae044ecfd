#include "formats/documents/bracket_scanner.h"
#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"
#include "formats/objects/field.h"
#include "formats/utf8.h"

namespace plimsoll {
namespace {

constexpr std::string_view kSpace = " \t\r\n";
constexpr std::size_t kReadBytes = 1024 * BracketScanner::kBlockBytes;
constexpr std::int32_t kItemDepth = 3;  // in {"items": [{

// Takes `ending`, and any space after it, off the end of `text`.
bool drop_ending(std::string_view& text, std::string_view ending) {
  text = text.substr(0, text.find_last_not_of(kSpace) + 1);
  if (!text.ends_with(ending)) return false;
  text.remove_suffix(ending.size());
  return true;
}

class JsonSplitter : public Splitter {
 public:
  JsonSplitter(InputFile& file, const ReadLimits& limits)
      : file_(file), limits_(limits), scanner_(kItemDepth, static_cast<std::int32_t>(limits.nesting)) {}

  std::optional<Fragment> next() override {
    while (true) {
      while (next_bracket_ < brackets_.size()) {
        const auto [offset, depth] = brackets_[next_bracket_++];
        if (auto fragment = pass_bracket(scanned_from_ + offset, depth)) return fragment;
      }
      if (!in_document_) skip_space(text_.size());
      const bool oversized = text_.size() - start_ > limits_.object_bytes + limits_.fragment_bytes;
      if (!oversized && read_more()) continue;
      if (!in_document_) return std::nullopt;
      // It cannot parse, and the parser's error will say whether a mistake or the end came first.
      Fragment rest = cut(text_.size(), "");
      rest.oversized = oversized;
      in_document_ = false;
      ended_ = true;
      return rest;
    }
  }

 private:
  bool read_more() {
    if (ended_) return false;
    text_.erase(0, start_);
    start_ = 0;
    scanned_from_ = text_.size();
    text_.resize(scanned_from_ + kReadBytes);
    const std::size_t added = file_.read(std::span(text_).subspan(scanned_from_));
    text_.resize(scanned_from_ + added);
    ended_ = added < kReadBytes;
    if (position_.byte + text_.size() > limits_.file_bytes) throw file_too_large(file_.name(), limits_);
    brackets_ = scanner_.scan(std::string_view(text_).substr(scanned_from_));
    next_bracket_ = 0;
    return true;
  }

  std::optional<Fragment> pass_bracket(std::size_t at, std::int32_t depth) {
    const bool opens = text_[at] == '{' || text_[at] == '[';
    if (!in_document_) {
      skip_space(opens ? at : at + 1);
      begin_document();
    } else if (depth > kItemDepth) {
      throw too_deep(file_.name(), position_after(position_, pending(at)).line, limits_);
    } else if (depth == 1) {
      in_document_ = false;
      return cut(at + 1, "");
    } else if (depth == item_depth_) {
      if (opens && at - start_ >= limits_.fragment_bytes) return cut_before_item(at);
    } else if (depth == 2) {
      item_depth_ = 0;
      if (text_[at] == '[' && head_.empty()) look_for_items(at);
    }
    return std::nullopt;
  }

  void begin_document() {
    in_document_ = true;
    document_line_ = position_.line;
    repeats_head_ = false;
    const bool bare_array = text_[start_] == '[';
    head_ = bare_array ? "[" : "";
    item_depth_ = bare_array ? 2 : 0;
  }

  void look_for_items(std::size_t at) {
    std::string_view before = pending(at);
    if (before.size() > kLongestListHead || !drop_ending(before, ":") || !drop_ending(before, "\"items\""))
      return;
    head_ = pending(at + 1);
    item_depth_ = kItemDepth;
  }

  std::optional<Fragment> cut_before_item(std::size_t at) {
    std::string_view items = pending(at);
    if (!drop_ending(items, ",")) return std::nullopt;
    Fragment fragment = cut(start_ + items.size(), item_depth_ == kItemDepth ? "]}" : "]");
    fragment.continued = true;
    repeats_head_ = true;
    advance(at);
    return fragment;
  }

  Fragment cut(std::size_t end, std::string_view closing) {
    const std::string_view head = repeats_head_ ? std::string_view(head_) : "";
    Fragment fragment{.document_line = document_line_, .repeated_bytes = head.size(), .start = position_};
    fragment.json.reserve(head.size() + (end - start_) + closing.size() + kJsonPadding);
    fragment.json.append(head).append(pending(end)).append(closing);
    advance(end);
    return fragment;
  }

  void skip_space(std::size_t end) {
    std::string_view rest = pending(end);
    while (true) {
      rest.remove_prefix(std::min(rest.find_first_not_of(kSpace), rest.size()));
      if (!rest.starts_with(kByteOrderMark)) break;
      rest.remove_prefix(kByteOrderMark.size());
    }
    advance(end - rest.size());
    const bool mark_goes_on = end == text_.size() && !ended_ && kByteOrderMark.starts_with(rest);
    if (!rest.empty() && !mark_goes_on) throw text_outside_json(file_.name(), position_);
  }

  void advance(std::size_t end) {
    position_ = position_after(position_, pending(end));
    start_ = end;
  }

  [[nodiscard]] std::string_view pending(std::size_t end) const {
    return std::string_view(text_).substr(start_, end - start_);
  }

  InputFile& file_;
  const ReadLimits& limits_;
  bool ended_ = false;
  std::string text_;
  std::size_t start_ = 0;  // text_ before this has been handed out
  TextPosition position_;  // of start_

  BracketScanner scanner_;
  std::vector<BracketScanner::Bracket> brackets_;
  std::size_t next_bracket_ = 0;
  std::size_t scanned_from_ = 0;

  bool in_document_ = false;
  std::size_t document_line_ = 1;
  std::string head_;  // the document up to the bracket that opens its items
  bool repeats_head_ = false;
  std::int32_t item_depth_ = 0;  // zero outside the items
};

}  // namespace

std::unique_ptr<Splitter> split_json(InputFile& file, const ReadLimits& limits) {
  return std::make_unique<JsonSplitter>(file, limits);
}

}  // namespace plimsoll
