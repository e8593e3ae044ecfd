#include "control/notes.h"

#include <fmt/core.h>

#include <sstream>

#include "control/loan_note.h"

namespace plimsoll {
namespace {

// A stream at the note's fields, which has failed already if the note is not one to act on.
std::istringstream fields_of(const Object& object, const char* note, const std::string& scheduler) {
  const std::string* text = find_label(object.meta.notes, note);
  std::istringstream fields(text == nullptr ? "" : *text);
  std::string version;
  std::string owner;
  if (fields >> version >> owner && (version != "v1" || owner != scheduler))
    fields.setstate(std::ios::failbit);
  return fields;
}

// Far above any real amount or date, and far below overflow in later sums.
bool is_plausible(std::int64_t number, std::int64_t most) { return number >= 0 && number <= most; }
constexpr std::int64_t kMostAmount = std::int64_t{1} << 50;
constexpr std::int64_t kLatestSecond = std::int64_t{1} << 40;

std::optional<Requests> requests_in_note(const Object& pod, const char* note, const std::string& scheduler) {
  if (!pod.meta.notes.contains(note)) return std::nullopt;
  std::istringstream fields = fields_of(pod, note, scheduler);
  Requests requests;
  for (std::string container; fields >> container;) {
    std::int64_t cpu = 0;
    std::int64_t memory = 0;
    if (!(fields >> cpu >> memory) || !is_plausible(cpu, kMostAmount) || !is_plausible(memory, kMostAmount))
      return std::nullopt;
    requests.push_back({container, Millicores{cpu}, Bytes{memory}});
  }
  return requests.empty() ? std::nullopt : std::optional(std::move(requests));
}

}  // namespace

bool says_true(const Labels& labels, std::string_view key) {
  const std::string* value = find_label(labels, key);
  return value != nullptr && *value == "true";
}

std::string cordon_note(const std::string& scheduler, Timestamp since) {
  return fmt::format("v1 {} {}", scheduler, since.time_since_epoch().count());
}

std::optional<Timestamp> cordoned_since(const Object& node, const std::string& scheduler) {
  std::int64_t seconds = 0;
  if (!(fields_of(node, kCordonedNote, scheduler) >> seconds) || !is_plausible(seconds, kLatestSecond))
    return std::nullopt;
  return Timestamp(Seconds(seconds));
}

std::string release_note(const std::string& scheduler, const Release& release) {
  return fmt::format("v1 {} {} {} {}", scheduler, release.hash, release.owner, release.owner_uid);
}

std::optional<Release> release_of(const Object& pod, const std::string& scheduler) {
  Release release;
  if (!(fields_of(pod, kReleasedNote, scheduler) >> release.hash >> release.owner >> release.owner_uid))
    return std::nullopt;
  return release;
}

std::string requests_note(const std::string& scheduler, const Requests& requests) {
  std::string text = "v1 " + scheduler;
  for (const ContainerRequests& each : requests)
    text += fmt::format(" {} {} {}", each.container, each.cpu->value, each.memory->value);
  return text;
}

std::optional<Requests> original_requests(const Object& pod, const std::string& scheduler) {
  return requests_in_note(pod, kOriginalRequestsNote, scheduler);
}

std::optional<Requests> loan_baseline(const Object& pod, const std::string& scheduler) {
  return requests_in_note(pod, kLoanBaselineNote, scheduler);
}

Requests requests_of(const PodSpec& spec) {
  Requests requests;
  for (const Container& container : spec.containers) {
    if (container.role == ContainerRole::app)
      requests.push_back({container.name, container.requests.cpu, container.requests.memory});
  }
  return requests;
}

}  // namespace plimsoll
