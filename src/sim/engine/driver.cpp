#include "sim/engine/driver.h"

#include "control/notes.h"
#include "rules/requests.h"

namespace plimsoll {
namespace {

class Stopwatch {
 public:
  [[nodiscard]] std::chrono::nanoseconds elapsed() const {
    return std::chrono::steady_clock::now() - started_;
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

const PodRef* pod_written_by(const Command& command) {
  return std::visit(
      [](const auto& what) -> const PodRef* {
        if constexpr (requires { what.pod; }) return &what.pod;
        return nullptr;
      },
      command.what);
}

}  // namespace

Driver::Driver(Stage& stage, const ControlOptions& options, const Monitoring& monitoring,
               const Referee& referee)
    : stage_(stage),
      options_(options),
      monitoring_(monitoring),
      referee_(referee),
      random_(stage.script.seed) {}

void Driver::start() {
  controller_ = std::make_unique<Controller>(options_);
  unseen_.clear();
  std::set<std::string> replica_sets;
  for (const Object& object : stage_.api.objects().all()) {
    controller_->observe(object);
    if (object.kind == "ReplicaSet") replica_sets.insert(object.key);
  }
  controller_->retain("ReplicaSet", replica_sets);
  has_news_ = true;
  const Seconds usual = stage_.script.faults.between_restarts;
  if (usual == kNever) return;
  const double life = -std::log1p(-random_.unit()) * in_seconds(usual);
  stage_.after(std::chrono::ceil<Duration>(std::chrono::duration<double>(life)), [this] { crash(); });
}

void Driver::crash() {
  controller_.reset();
  starts_at_ = stage_.now + kRestartTime;
}

void Driver::show_events() {
  if (unseen_.empty() || stage_.now < stalled_until_) return;
  if (stage_.now > stalled_until_ && random_.chance(stage_.script.faults.late_events)) {
    stalled_until_ = stage_.agenda.tick_of(stage_.now + Duration(1 + random_.below(kLongestStall.count())));
    stage_.agenda.at(stalled_until_, [] {});
    return;
  }
  for (Object& event : unseen_) controller_->observe(std::move(event));
  unseen_.clear();
  has_news_ = true;
}

void Driver::count_move(const Object& pod) {
  const Replica& replica = stage_.replicas[stage_.replicas_by_key.at(pod.key)];
  stage_.apps[replica.app].to_migrate.push_back(replica.demand.memory);
  stage_.tally.migrated_bytes += replica.demand.memory;
}

Result Driver::carry_out(const Command& command) {
  const Store& objects = stage_.api.objects();
  const PodRef* ref = pod_written_by(command);
  const Object* found = ref == nullptr ? nullptr : objects.find(key_of("Pod", ref->space, ref->name));
  if (found == nullptr) return stage_.api.carry_out(command);
  const Object before = *found;
  const Result result = stage_.api.carry_out(command);
  if (result != Result::done) return result;

  const Object& after = *objects.find(before.key);
  const Pod& was = pod_of(before);
  const Pod& is = pod_of(after);
  if (was.pending() != is.pending() || was.spec != is.spec) {
    const Resources held = was.pending() ? Resources{} : effective_request(*was.spec);
    const Resources holds = effective_request(*is.spec);
    referee_.check_room(is.node_name, {holds.cpu - held.cpu, holds.memory - held.memory});
    ++(was.spec == is.spec ? stage_.tally.binds : stage_.tally.resizes);
  }
  const bool was_released = before.meta.notes.contains(kReleasedNote);
  if (!was_released && after.meta.notes.contains(kReleasedNote)) count_move(before);
  if (was.terminating == is.terminating) return result;
  ++stage_.tally.evictions;
  if (std::holds_alternative<Preempt>(command.what)) {
    stage_.apps[stage_.replicas[stage_.replicas_by_key.at(before.key)].app].last_loss = stage_.now;
  } else {
    referee_.check_eviction(before);
    if (!was_released) count_move(before);
  }
  return result;
}

Result Driver::send(const Command& command) {
  if (!random_.chance(stage_.script.faults.lost_commands)) return carry_out(command);
  if (random_.chance(0.5)) std::ignore = carry_out(command);
  return Result::unanswered;
}

bool Driver::survey() {
  const Stopwatch stopwatch;
  const std::optional<SurveyRequest> request = controller_->begin_survey(stage_.instant());
  if (!request) return false;
  controller_->finish_survey(
      run_survey(*request, monitoring_.history_for(*request->snapshot), monitoring_.latency_period()));
  stage_.tally.surveying += stopwatch.elapsed();
  ++stage_.tally.surveys;
  return true;
}

bool Driver::act(Probe* probe) {
  if (!controller_ && stage_.now >= starts_at_) start();
  if (!controller_) return false;
  show_events();
  // The first pods already know their flows, as they would under a scheduler that was there before them.
  if (options_.expects_traffic && stage_.tally.surveys == 0 && !stage_.api.objects().pods_on("").empty())
    survey();
  if (!std::exchange(has_news_, false) && stage_.instant() < controller_->next_step()) return false;

  const Stopwatch stopwatch;
  const std::vector<Command> commands = controller_->step(stage_.instant());
  const std::chrono::nanoseconds deciding = stopwatch.elapsed();
  const std::size_t binds = stage_.tally.binds;
  for (const Command& command : commands) {
    const Log* log = std::get_if<Log>(&command.what);
    if (log != nullptr && log->message.find("internal error") != std::string::npos)
      throw std::logic_error(log->message);
    const bool is_write = log == nullptr && !std::holds_alternative<Announce>(command.what);
    const Result result = is_write ? send(command) : Result::done;
    if (probe != nullptr) probe->overhear(stage_, command, result);
    if (!is_write) continue;
    controller_->reply({command.id, result, "simulated"});
    has_news_ = true;
  }
  if (stage_.tally.binds > binds) stage_.tally.deciding += deciding;
  has_news_ |= survey();
  return has_news_;
}

Duration Driver::next_step() const {
  if (!controller_) return stage_.agenda.tick_of(starts_at_);
  return stage_.agenda.tick_of(
      std::max(controller_->next_step() - stage_.script.start, stage_.now + Duration{1}));
}

}  // namespace plimsoll
