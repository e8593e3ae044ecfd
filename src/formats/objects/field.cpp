#include "formats/objects/field.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <simdjson.h>

#include <bit>
#include <utility>

#include "formats/objects/field_trace.h"
#include "formats/objects/guards.h"

namespace plimsoll {

namespace dom = simdjson::dom;

static_assert(kJsonPadding >= simdjson::SIMDJSON_PADDING);

struct FieldAccess {
  static dom::element element(Field field) { return std::bit_cast<dom::element>(field.handle_); }
  static bool same(Field left, Field right) { return left.handle_ == right.handle_; }

  static Field field(dom::element element) {
    Field result;
    if (!element.is_null()) result.handle_ = std::bit_cast<decltype(result.handle_)>(element);
    return result;
  }
};

namespace {

[[noreturn]] void fail_type(Field field, const char* expected) {
  field.fail(fmt::format("expected {}", expected),
             "correct the value, or save the object again with kubectl");
}

template <class T>
T expect(Field field, const char* expected) {
  FieldTrace::note(field);
  T value;
  if (FieldAccess::element(field).get(value) == simdjson::SUCCESS) return value;
  if constexpr (std::is_same_v<T, dom::object> || std::is_same_v<T, dom::array>) refuse_if_cut_off(field);
  fail_type(field, expected);
}

std::optional<std::string> find_path(Field from, Field target, std::size_t first_index) {
  if (FieldAccess::same(from, target)) return "";
  if (from.is_object()) {
    for (const auto& [key, value] : from.members()) {
      if (const auto rest = find_path(value, target, first_index)) return "." + printable(key) + *rest;
    }
  } else if (from.is_array()) {
    std::size_t position = first_index;
    for (const dom::element item : expect<dom::array>(from, "a list")) {
      const auto rest = find_path(FieldAccess::field(item), target, 0);
      if (rest) return fmt::format("[{}]{}", position, *rest);
      ++position;
    }
  }
  return std::nullopt;
}

}  // namespace

bool Field::is_object() const { return *this && FieldAccess::element(*this).is_object(); }
bool Field::is_array() const { return *this && FieldAccess::element(*this).is_array(); }
bool Field::is_text() const { return *this && FieldAccess::element(*this).is_string(); }

Field Field::operator[](std::string_view key) const {
  Field found;
  if (!*this) return found;
  const auto object = expect<dom::object>(*this, "an object");
  for (auto member = object.begin(), end = object.end(); member != end; ++member) {
    if (member.key_equals(key)) found = FieldAccess::field(member.value());
  }
  FieldTrace::note(found);
  return found;
}

std::vector<Member> Field::members() const {
  std::vector<Member> members;
  if (!*this) return members;
  const auto object = expect<dom::object>(*this, "an object");
  members.reserve(object.size());
  for (const auto [key, value] : object) {
    if (!value.is_null()) members.push_back({key, FieldAccess::field(value)});
  }
  return members;
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (!*this) return items;
  items.reserve(size());
  for (const dom::element item : expect<dom::array>(*this, "a list")) {
    if (!item.is_null()) items.push_back(FieldAccess::field(item));
  }
  return items;
}

std::size_t Field::size() const { return *this ? expect<dom::array>(*this, "a list").size() : 0; }

std::string_view Field::text(std::string_view fallback) const {
  if (!*this) return fallback;
  if (FieldAccess::element(*this).is_bool()) return flag() ? "true" : "false";
  const auto value = expect<std::string_view>(*this, "text in quotes");
  return value.empty() ? fallback : value;
}

std::string Field::string(std::string_view fallback) const {
  const std::string_view value = text(fallback);
  if (value.size() > kLongestString) {
    fail(fmt::format("the text is longer than the limit of {} bytes", kLongestString), "shorten it");
  }
  return std::string(value);
}

std::vector<std::string> Field::strings() const {
  std::vector<std::string> values;
  for (const Field item : items()) values.push_back(item.string());
  return values;
}

std::string Field::numeral() const {
  if (!*this || is_text()) return string();
  if (FieldAccess::element(*this).is_int64()) return std::to_string(int64());
  // The shortest text that gives the same double, which is what was written, up to 15 digits.
  return fmt::format("{}", expect<double>(*this, "a number"));
}

std::int64_t Field::int64(std::int64_t fallback) const {
  if (!*this) return fallback;
  if (FieldAccess::element(*this).is_int64()) return expect<std::int64_t>(*this, "a whole number");
  std::int64_t value = 0;
  if (!absl::SimpleAtoi(numeral(), &value)) fail_type(*this, "a whole number");
  return value;
}

std::int32_t Field::int32(std::int32_t fallback) const {
  const std::int64_t value = int64(fallback);
  if (!std::in_range<std::int32_t>(value)) fail_type(*this, "a whole number that fits in 32 bits");
  return static_cast<std::int32_t>(value);
}

bool Field::flag() const {
  if (!is_text()) return *this && expect<bool>(*this, "true or false");
  // Kubernetes reads YAML 1.1, which has these spellings too.
  const std::string word = absl::AsciiStrToLower(string());
  if (word == "true" || word == "yes" || word == "y" || word == "on") return true;
  if (word == "false" || word == "no" || word == "n" || word == "off") return false;
  fail_type(*this, "true or false");
}

std::string Field::json() const { return *this ? simdjson::minify(FieldAccess::element(*this)) : "null"; }

void Field::fail(const std::string& problem, const std::string& remedy) const {
  throw FieldError(*this, problem, remedy);
}

std::string Field::path_to(Field descendant, std::size_t first_index) const {
  const std::string path = find_path(*this, descendant, first_index).value_or("");
  return path.starts_with('.') ? path.substr(1) : path;
}

struct JsonParser::State {
  dom::parser parser;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {}
JsonParser::~JsonParser() = default;

std::optional<Field> JsonParser::parse(const std::string& json) {
  dom::element root;
  if (state_->parser.parse(json).get(root) != simdjson::SUCCESS) return std::nullopt;
  return FieldAccess::field(root);
}

std::string printable(std::string_view name) {
  constexpr std::size_t kLongestShown = 253;
  return absl::CHexEscape(std::string(name.substr(0, kLongestShown)));
}

}  // namespace plimsoll
