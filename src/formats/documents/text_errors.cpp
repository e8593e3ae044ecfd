#include "formats/documents/text_errors.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/csv/chunks.h"
#include "formats/suggestion.h"
#include "formats/utf8.h"

namespace plimsoll {
namespace {

// simdjson does not say where a text goes wrong, so a slower parser reads the one fragment again.
class FaultFinder : public nlohmann::json_sax<nlohmann::json> {
 public:
  std::optional<std::size_t> offset;

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    offset = bytes_read - 1;
    return false;
  }
};

std::string at_position(TextPosition at) { return fmt::format("line {}, byte {}", at.line, at.byte); }

InputError invalid_json(const std::string& file, TextPosition at, std::string_view json, std::size_t fault) {
  // The parser stops at a wrong byte, or at the one after it.
  const bool near_accent = ((json[fault] | json[fault - std::min<std::size_t>(fault, 1)]) & 0x80) != 0;
  if (near_accent && !is_utf8(json)) {
    return {file, at_position(at), "this is not valid JSON: the text is not UTF-8",
            "save it as UTF-8; in PowerShell, use > or Set-Content -Encoding utf8"};
  }
  if (json[fault] == '\n' || json[fault] == '\r') {
    return {file, at_position(at),
            "this is not valid JSON: the line ends inside a value, as when long lines are wrapped",
            "save it again straight from kubectl; in PowerShell, use Set-Content -Encoding utf8"};
  }
  return {file, at_position(at), "this is not valid JSON", kSaveAgain};
}

}  // namespace

TextPosition position_after(TextPosition start, std::string_view text) {
  return {start.line + count_line_feeds(text), start.byte + text.size()};
}

InputError text_outside_json(const std::string& file, TextPosition at) {
  return {file, at_position(at),
          "this is not valid JSON: it stands outside the documents, as a prompt or a message would",
          "remove it, or save only the standard output of kubectl get ... -o json"};
}

std::optional<std::size_t> json_fault_offset(const std::string& json) {
  FaultFinder finder;
  nlohmann::json::sax_parse(json, &finder);
  return finder.offset;
}

InputError unparsable(const std::string& file, const Fragment& fragment, const ReadLimits& limits) {
  // A mistake that hides the end of an object lies within it, and real ones are short. Looking further would
  // take many times the fragment's memory.
  constexpr std::size_t kSearchedWhenOversized = std::size_t{4} << 20;
  const std::string json =
      fragment.json.substr(0, fragment.oversized ? kSearchedWhenOversized : std::string::npos);
  const std::optional<std::size_t> offset = json_fault_offset(json);
  if (!offset) {
    return {file, "after " + at_position(fragment.start), "a number does not fit in 64 bits",
            "put it in quotes"};
  }
  const std::string_view before = std::string_view(json).substr(0, *offset);
  const TextPosition at =
      position_after(fragment.start, before.substr(std::min(before.size(), fragment.repeated_bytes)));
  if (before.size() < json.size()) return invalid_json(file, at, json, before.size());
  if (fragment.oversized) return object_too_large(file, at.line, limits);
  return {file, at_position(at), "the JSON ends early, so the file is truncated", kSaveWhole};
}

InputError too_deep(const std::string& file, std::size_t line, const ReadLimits& limits) {
  return {file, at_line(line), fmt::format("values nest deeper than the limit of {} levels", limits.nesting),
          "leave this object out"};
}

InputError object_too_large(const std::string& file, std::size_t line, const ReadLimits& limits) {
  return {file, at_line(line),
          fmt::format("one object is larger than the limit of {} MiB", limits.object_bytes >> 20),
          "leave this object out; if it is a list inside a list, give it as a file of its own"};
}

InputError file_too_large(const std::string& file, const ReadLimits& limits) {
  const std::size_t gibibytes = limits.file_bytes >> 30;
  const std::string limit =
      gibibytes > 0 ? fmt::format("{} GiB", gibibytes) : fmt::format("{} MiB", limits.file_bytes >> 20);
  return {file, "", "its text is larger than the limit of " + limit,
          "save each kind to a file of its own, and pass their folder"};
}

std::optional<Fragment> next_fragment(Splitter& splitter, const std::string& file,
                                      const std::string& remedy) {
  try {
    return splitter.next();
  } catch (const InputError& error) {
    throw InputError(file, "", complaint_of(error, file).problem, remedy);
  }
}

}  // namespace plimsoll
