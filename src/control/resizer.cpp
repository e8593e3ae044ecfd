#include "control/resizer.h"

#include <fmt/core.h>

#include <algorithm>

#include "control/followers.h"
#include "control/loan_note.h"

namespace plimsoll {
namespace {

// A pending pod waits no longer than this before it is bound as it is.
constexpr Duration kResizeTimeout = std::chrono::seconds(30);

std::string describe_requests(const Requests& requests) {
  std::string text;
  for (const ContainerRequests& each : requests) {
    text += (text.empty() ? "" : ", ") + each.container;
    if (each.cpu) text += " cpu " + to_quantity(*each.cpu);
    if (each.memory) text += " memory " + to_quantity(*each.memory);
  }
  return text;
}

Edits notes_before_resize(const ControlOptions& options, const Object& pod,
                          const std::optional<Requests>& baseline) {
  Edits notes;
  if (!pod.meta.notes.contains(kOriginalRequestsNote))
    notes[kOriginalRequestsNote] = requests_note(options.scheduler_name, requests_of(*pod_of(pod).spec));
  const std::optional<Requests> noted = loan_baseline(pod, options.scheduler_name);
  if (baseline && !noted) notes[kLoanBaselineNote] = requests_note(options.scheduler_name, *baseline);
  // An undo removes it last, in case the requests cannot be restored.
  if (!baseline && noted && !options.undo) notes[kLoanBaselineNote] = std::nullopt;
  return notes;
}

}  // namespace

Requests changes_to(const PodSpec& spec, const Requests& wanted) {
  Requests changes;
  for (const Container& container : spec.containers) {
    const auto found = std::ranges::find(wanted, container.name, &ContainerRequests::container);
    if (found == wanted.end()) continue;
    ContainerRequests change = *found;
    if (change.cpu == Millicores{} || change.cpu == container.requests.cpu) change.cpu.reset();
    if (change.memory == Bytes{} || change.memory == container.requests.memory) change.memory.reset();
    if (change.cpu || change.memory) changes.push_back(std::move(change));
  }
  return changes;
}

Resizer::Job* Resizer::job(const std::string& key, const std::string& uid) {
  const auto found = jobs_.find(key);
  return found != jobs_.end() && found->second.uid == uid ? &found->second : nullptr;
}

const std::string* Resizer::failure(const std::string& key) const {
  const auto found = failures_.find(key);
  return found == failures_.end() ? nullptr : &found->second.reason;
}

void Resizer::begin(const Object& pod, Requests requests, const std::optional<Requests>& baseline) {
  const PodSpec& spec = *pod_of(pod).spec;
  requests = changes_to(spec, requests);
  if (requests.empty() || is_busy_with(pod.key)) return;
  context_.log(fmt::format("resizing {}: {}", pod_of(pod).key(), describe_requests(requests)));
  jobs_[pod.key] = {.uid = pod.meta.uid, .deadline = context_.now + kResizeTimeout};
  context_.wake_at(context_.now + kResizeTimeout);
  context_.intentions.resizing[pod.key] = std::move(requests);
  Edits notes = notes_before_resize(context_.options, pod, baseline);
  if (notes.empty()) return send_resize(ref_to(pod), pod.key);

  context_.send(EditPod{.pod = ref_to(pod), .notes = std::move(notes)},
                [this, ref = ref_to(pod), key = pod.key](const Reply& reply) {
                  if (job(key, ref.uid) == nullptr) return;
                  reply.result == Result::done ? send_resize(ref, key) : end(key, reply.message);
                });
}

void Resizer::send_resize(const PodRef& pod, const std::string& key) {
  const Requests& requests = context_.intentions.resizing.at(key);
  context_.send(Resize{pod, requests},
                [this, pod, key, text = describe_requests(requests)](const Reply& reply) {
                  if (reply.result == Result::done) {
                    ++context_.stats.resizes;
                    context_.send(Announce{pod, false, "Resized", "Requests set to " + text});
                  } else if (reply.result != Result::unanswered && job(key, pod.uid) != nullptr) {
                    end(key, reply.message);
                  }
                });
}

bool Resizer::prepare(const Object& pod) {
  if (context_.options.dry_run || pod.meta.notes.contains(kOriginalRequestsNote) ||
      !context_.in_scope(pod_of(pod).space))
    return true;
  // A move that has begun reserved room for the resized pod.
  if (!context_.may_disturb() && !context_.is_replacement(pod.key)) return false;
  std::vector<const Object*> models;
  for (const auto& [key, reservation] : context_.intentions.reserved) {
    if (reservation.replacement == pod.key) models.push_back(&reservation.model);
  }
  // What a sibling has borrowed or lent is a matter of its own node.
  if (!pod.meta.controller_uid.empty() && !follows_target(context_, pod_of(pod)))
    std::ranges::copy(context_.store.pods_of(pod.meta.controller_uid), std::back_inserter(models));

  // A model whose original requests are not this pod's was made from another template.
  const Requests own = requests_of(*pod_of(pod).spec);
  const auto model = std::ranges::find_if(models, [&](const Object* other) {
    return original_requests(*other, context_.options.scheduler_name) == own;
  });
  if (model == models.end()) return true;
  Requests requests = requests_of(*pod_of(**model).spec);
  const bool oom_killed =
      std::ranges::any_of(models, [](const Object* other) { return pod_of(*other).oom_killed; });
  for (std::size_t position = 0; oom_killed && position < std::min(requests.size(), own.size()); ++position) {
    requests[position].memory = std::max(requests[position].memory, own[position].memory);
  }
  // A size that was lent or borrowed stays so.
  begin(pod, std::move(requests), loan_baseline(**model, context_.options.scheduler_name));
  return true;
}

void Resizer::end(const std::string& key, const std::string& failure) {
  if (!failure.empty()) {
    context_.warn(fmt::format("could not resize {}: {}", key, failure));
    failures_[key] = {failure, context_.now + context_.options.cooldown};
  }
  context_.intentions.resizing.erase(key);
  jobs_.erase(key);
}

void Resizer::step() {
  std::erase_if(failures_, [&](const auto& entry) { return context_.now > entry.second.until; });
  for (auto next = jobs_.begin(); next != jobs_.end();) {
    const auto [key, own] = *next++;
    const Object* pod = context_.store.find(key, own.uid);
    if (pod == nullptr || changes_to(*pod_of(*pod).spec, context_.intentions.resizing.at(key)).empty()) {
      end(key, "");
    } else if (context_.now >= own.deadline) {
      end(key, "the change was not seen in time");
    } else {
      context_.wake_at(own.deadline);
    }
  }
}

}  // namespace plimsoll
