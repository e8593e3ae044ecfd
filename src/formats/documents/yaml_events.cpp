#include "formats/documents/yaml_events.h"

#include <algorithm>

#include "formats/documents/text_errors.h"
#include "formats/utf8.h"

namespace plimsoll {
namespace {

// libyaml compares each with all before it. Kubernetes uses none.
constexpr std::ptrdiff_t kMostTagDirectives = 100;

// Where files were joined, libyaml would count a mark as indentation. Returns the size without them.
std::size_t drop_byte_order_marks(char* text, std::size_t size) {
  std::size_t kept = 0;
  for (std::string_view rest(text, size); !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find(kByteOrderMark));
    std::char_traits<char>::move(text + kept, part.data(), part.size());
    kept += part.size();
    rest.remove_prefix(std::min(part.size() + kByteOrderMark.size(), rest.size()));
  }
  // To libyaml, nothing means the end of the file.
  return kept > 0 ? kept : size;
}

}  // namespace

YamlEvents::YamlEvents(InputFile& file, const ReadLimits& limits) : file_(file), limits_(limits) {
  if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
  yaml_parser_set_input(&parser_, read, this);
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

const yaml_event_t& YamlEvents::next() {
  yaml_event_delete(&event_);
  bytes_at_event_ = bytes_read_;
  if (yaml_parser_parse(&parser_, &event_) == 0) fail();
  return event_;
}

int YamlEvents::read(void* self, unsigned char* buffer, std::size_t size, std::size_t* filled) noexcept {
  auto& events = *static_cast<YamlEvents*>(self);
  try {
    // libyaml holds a whole scalar before it reports it.
    if (events.bytes_read_ - events.bytes_at_event_ > events.limits_.object_bytes + size) {
      throw object_too_large(events.file_.name(), events.parser_.mark.line + 1, events.limits_);
    }
    if (const auto& tags = events.parser_.tag_directives; tags.top - tags.start > kMostTagDirectives) {
      throw InputError(events.file_.name(), at_line(events.parser_.mark.line + 1),
                       "there are more %TAG lines than the limit of " + std::to_string(kMostTagDirectives),
                       "remove them");
    }
    const std::span<char> text(reinterpret_cast<char*>(buffer), size);
    const std::size_t added = events.file_.read(text);
    events.bytes_read_ += added;
    *filled = drop_byte_order_marks(text.data(), added);
    if (events.bytes_read_ > events.limits_.file_bytes)
      throw file_too_large(events.file_.name(), events.limits_);
    return 1;
  } catch (...) {
    events.read_failure_ = std::current_exception();
    return 0;
  }
}

// libyaml's descriptions are fixed phrases that quote nothing.
void YamlEvents::fail() const {
  if (read_failure_) std::rethrow_exception(read_failure_);
  if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
  const std::string place = parser_.error == YAML_READER_ERROR
                                ? "byte " + std::to_string(parser_.problem_offset)
                                : at_line(parser_.problem_mark.line + 1);
  throw InputError(file_.name(), place, std::string("this is not valid YAML: ") + parser_.problem,
                   "save only what kubectl prints, as UTF-8, without editing it or wrapping its lines");
}

}  // namespace plimsoll
