#include "kube/kind_watch.h"

#include <fmt/core.h>

namespace plimsoll {
namespace {

// The server is asked to end each watch after this long. One that outlasts that is dead, even if a proxy
// keeps its connection open.
constexpr std::chrono::seconds kWatchTime{60};
constexpr std::chrono::seconds kWatchOvertime{15};
// A watch from an expired version begins like a good one, and a resumed one begins with what was missed.
constexpr std::chrono::milliseconds kTimeToCatchUp{250};
constexpr std::chrono::seconds kShortestGoodWatch{1};
constexpr std::chrono::seconds kTimeBetweenProbes{60};
// A server that is starting forbids everything for a moment.
constexpr int kQuickTriesWhenForbidden = 6;
constexpr std::size_t kLongestEvent = std::size_t{32} << 20;

}  // namespace

KindWatch::KindWatch(WatchTools& tools, const ApiKind& kind)
    : tools_(tools),
      kind_(kind),
      lister_(tools.api, kind, {.timeout = std::chrono::seconds(75), .attempts = 3},
              {.begin = [this] { listed_keys_.clear(); },
               .item = [this](Field item) { take_listed(item); },
               .end = [this](const ListOutcome& outcome) { end_list(outcome); }}),
      gap_(KindGap{.kind = kind.name, .required = kind.need == Need::scheduling}) {
  lister_.start();
}

KindWatch::~KindWatch() {
  if (watch_) tools_.api.cancel(*watch_);
  tools_.api.cancel(timer_);
}

void KindWatch::take_listed(Field item) {
  std::optional<Object> object = tools_.reader.read(item, type_);
  if (!object) return;
  listed_keys_.insert(listed_keys_.end(), object->key);
  tools_.sink.observe(std::move(*object));
}

void KindWatch::end_list(const ListOutcome& outcome) {
  using enum ListOutcome::Is;
  const std::set<std::string> keys = std::exchange(listed_keys_, {});
  if (outcome.is == forbidden || outcome.is == failed) {
    mark_broken(outcome.problem, outcome.is == forbidden);
    return try_again(Then::list);
  }
  tools_.sink.retain(kind_.name, keys);
  // After a failure, a list does not show that watching works again.
  if (failures_ == 0 || outcome.is == absent) mark_current();
  if (outcome.is == absent) {
    failures_ = 0;
    timer_ = tools_.api.after(kTimeBetweenProbes, [this] { lister_.start(); });
    return;
  }
  version_ = outcome.version;
  watch();
}

void KindWatch::watch() {
  line_.clear();
  watch_began_.reset();
  watch_ = tools_.api.send(
      {.path = fmt::format("{}watch=true&allowWatchBookmarks=true&timeoutSeconds={}&resourceVersion={}",
                           kind_.query(), kWatchTime.count(), url_escaped(version_)),
       .lane = kind_.name == "Pod" ? Lane::pod_watch : Lane::watches,
       .timeout = kWatchTime + kWatchOvertime,
       .attempts = 1},
      [this](const ApiResponse& response) { end_watch(response); },
      [this](std::string_view bytes) { take_bytes(bytes); });
}

void KindWatch::take_bytes(std::string_view bytes) {
  if (!watch_began_) {
    watch_began_ = std::chrono::steady_clock::now();
    if (gap_) timer_ = tools_.api.after(kTimeToCatchUp, [this] { mark_current(); });
  }
  while (watch_ && !bytes.empty()) {
    const std::size_t end = bytes.find('\n');
    line_.append(bytes.substr(0, end));
    if (line_.size() > kLongestEvent) {
      mark_broken("an event is longer than 32 MiB", false);
      return try_again(Then::list);
    }
    if (end == std::string_view::npos) return;
    bytes.remove_prefix(end + 1);
    line_.reserve(line_.size() + kJsonPadding);
    if (!line_.empty()) take_event(line_);
    line_.clear();
  }
}

void KindWatch::take_event(const std::string& line) {
  const Field event = tools_.parser.parse(line).value_or(Field());
  std::string_view type;
  Field item;
  try {
    type = event["type"].text();
    item = event["object"];
    if (type == "ERROR") {
      mark_broken("the server ended the watch: " + printable(item["message"].text()), false);
      return try_again(item["code"].int32() == 429 ? Then::watch : Then::list);
    }
    version_ = item["metadata"]["resourceVersion"].string(version_);
  } catch (const FieldError&) {
    type = {};
  }
  if (type == "ADDED" || type == "MODIFIED") {
    if (auto object = tools_.reader.read(item, type_)) tools_.sink.observe(std::move(*object));
  } else if (type == "DELETED") {
    tools_.sink.forget(key_of(item, kind_.name));
  } else if (type != "BOOKMARK") {
    mark_broken("an event cannot be read", false);
    try_again(Then::list);
  }
}

void KindWatch::end_watch(const ApiResponse& response) {
  watch_.reset();
  const bool ran_well =
      watch_began_ && std::chrono::steady_clock::now() - *watch_began_ >= kShortestGoodWatch;
  if (ran_well && response.ok()) {
    failures_ = 0;
    return watch();
  }
  mark_broken(response.ok() ? "the watch ended at once" : response.message, response.status == 403);
  // A 504 can mean that the version is newer than the server's, as after a restore of etcd.
  const bool needs_list = response.status == 404 || response.status == 410 || response.status == 504;
  try_again(needs_list ? Then::list : Then::watch, response.retry_after);
}

void KindWatch::mark_current() {
  gap_.reset();
  if (std::exchange(was_reported_, false))
    tools_.sink.warn(fmt::format("{} can be read again", kind_.resource));
}

void KindWatch::mark_broken(const std::string& problem, bool forbidden) {
  gap_ = {kind_.name, kind_.need == Need::scheduling, forbidden, problem};
  if (!std::exchange(was_reported_, true))
    tools_.sink.warn(fmt::format("cannot read {}: {}", kind_.resource, problem));
}

void KindWatch::try_again(Then then, std::chrono::seconds at_least) {
  if (watch_) tools_.api.cancel(*std::exchange(watch_, std::nullopt));
  tools_.api.cancel(timer_);
  const auto began = std::exchange(watch_began_, std::nullopt);
  if (began && std::chrono::steady_clock::now() - *began >= kShortestGoodWatch) failures_ = 0;
  ++failures_;
  const bool is_settled = gap_->forbidden && !gap_->required && failures_ > kQuickTriesWhenForbidden;
  const auto pause = is_settled ? kTimeBetweenProbes : at_least + tools_.api.backoff(failures_);
  timer_ = tools_.api.after(pause, [this, then] { then == Then::list ? lister_.start() : watch(); });
}

}  // namespace plimsoll
