#include "control/undoer.h"

#include <algorithm>

#include "control/loan_note.h"
#include "control/scope.h"
#include "planner/setting.h"
#include "search/refusals.h"

namespace plimsoll {
namespace {

constexpr Duration kBetweenUndoRounds = std::chrono::milliseconds(500);
// Budgets and readiness take a moment to catch up, so a hold is not taken as final at once.
constexpr Duration kPatience = std::chrono::seconds(20);

}  // namespace

std::vector<PodId> Undoer::restore_in_place(View& view) {
  std::vector<PodId> to_replace;
  for (const PodId id : view.snapshot.pods.ids()) {
    const Object* object = view.objects[id];
    if (object == nullptr || pod_of(*object).terminating) continue;
    const std::optional<Requests> baseline = loan_baseline(*object, context_.options.scheduler_name);
    const std::optional<Requests> original = object->meta.notes.contains(kOriginalRequestsNote)
                                                 ? original_requests(*object, context_.options.scheduler_name)
                                                 : baseline;
    if (!original) continue;
    const std::string& key = object->key;
    remaining_[key] = "its requests are still to be restored";
    if (resizer_.is_busy_with(key) || mover_.is_moving(key)) continue;

    const PodSpec& spec = *pod_of(*object).spec;
    const bool restored = requests_of(spec) == *original;
    if (restored && !pod_of(*object).resize_infeasible) {
      if (!being_cleared_.insert(key).second) continue;
      last_progress_ = context_.now;
      Edits notes = {{kOriginalRequestsNote, std::nullopt}};
      if (baseline) notes[kLoanBaselineNote] = std::nullopt;
      context_.send(EditPod{.pod = ref_to(*object), .notes = std::move(notes)},
                    [this, key](const Reply& reply) {
                      if (reply.result == Result::unanswered) being_cleared_.erase(key);
                    });
    } else if (!changes_to(spec, *original).empty() && resizer_.failure(key) == nullptr &&
               has_room_to_resize(view, id, *original)) {
      last_progress_ = context_.now;
      resizer_.begin(*object, *original);
      count_resize(view.snapshot.pods[id], *original);
    } else {
      to_replace.push_back(id);
    }
  }
  return to_replace;
}

void Undoer::replace(View& view, const std::vector<PodId>& pods) {
  restrict_to_scope(context_, view, Cooldowns::ignore);
  const Demand no_usage;
  const Setting setting(view.snapshot, context_.options.plan, no_usage);
  const Holds& holds = setting.cluster.holds();
  Placement placement(setting.problem);
  for (const PodId id : pods) {
    const Object& pod = *view.objects[id];
    std::string& why = remaining_[pod.key] = "it has no room to grow back, and ";
    if (given_up_.contains(pod.meta.controller_uid)) {
      why += "a replacement in its workload failed";
    } else if (holds.is_held(id)) {
      why += holds.why(id).cause;
    } else if (pod_of(pod).pending() || mover_.in_flight() >= context_.options.most_moves_at_once ||
               mover_.is_moving_one_of(pod.meta.controller_uid)) {
      why += "its turn did not come";
    } else if (const PodExplanation options =
                   survey(placement, id, setting.cluster.nodes().all(), Strictness::promises, Room::counted);
               options.admitted_by.empty()) {
      why += "no other node admits it: " + describe(options.refusals);
    } else {
      why += "it could not be evicted";
      const NodeId to = options.admitted_by.front();
      const NodeId from = placement.lift(id);
      placement.put(id, to);
      placement.finish_move(id, from);
      mover_.begin(pod, view.snapshot.nodes[to].name, holds.starts_first(id), "it has no room to grow back");
    }
  }
}

void Undoer::step(const std::vector<EndedMove>& ended) {
  if (!last_progress_) last_progress_ = context_.now;
  for (const EndedMove& move : ended) {
    if (move.result == MoveResult::abandoned) given_up_.insert(move.controller_uid);
    if (move.result != MoveResult::not_begun) last_progress_ = context_.now;
  }
  if (context_.now >= next_round_) {
    next_round_ = context_.now + kBetweenUndoRounds;
    remaining_.clear();
    View view =
        make_view(context_, [](const Object& pod) { return pod.meta.notes.contains(kOriginalRequestsNote); });
    const std::vector<PodId> to_replace = restore_in_place(view);
    if (!to_replace.empty() && context_.every_kind_is_current) replace(view, to_replace);
  }
  context_.wake_at(next_round_);
}

std::vector<std::string> Undoer::still_naming_us() const {
  std::vector<std::string> names;
  for (const Object& object : context_.store.all()) {
    const auto* owner = std::get_if<Owner>(&object.value);
    const auto* space = std::get_if<NamespaceObject>(&object.value);
    const bool is_top =
        owner != nullptr && owner->controller.kind != "Deployment" && owner->controller.kind != "CronJob";
    if ((is_top && owner->template_spec &&
         owner->template_spec->scheduler_name == context_.options.scheduler_name) ||
        (space != nullptr && says_true(space->labels, kScheduleLabel))) {
      names.push_back(object.key);
    }
  }
  return names;
}

UndoProgress Undoer::progress() const {
  if (!last_progress_) return {};
  std::map<std::string, std::string> left = janitor_.marks();
  left.insert(remaining_.begin(), remaining_.end());
  // A dry run changes nothing, so it ends after saying what it would do.
  const bool stalled = mover_.in_flight() == 0 && context_.now >= *last_progress_ + kPatience;
  UndoProgress progress{.finished =
                            context_.options.dry_run || stalled || (left.empty() && mover_.in_flight() == 0)};
  if (!progress.finished) return progress;
  progress.naming = still_naming_us();
  if (context_.options.dry_run) return progress;
  for (const auto& [key, why] : left)
    progress.stuck.push_back(key + ": " + (why.empty() ? "it still carries plimsoll's mark" : why));
  return progress;
}

}  // namespace plimsoll
