#include "formats/documents/dump_reader.h"

#include <fmt/core.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include "formats/documents/document.h"
#include "formats/documents/preamble.h"
#include "formats/documents/splitters.h"
#include "formats/documents/text_errors.h"
#include "formats/objects/snapshot_builder.h"

namespace plimsoll {
namespace {

// More than the one thread that cuts can keep busy.
constexpr std::size_t kBatchesInFlight = 16;

// A fragment on its way through the pipeline. Its text is dropped once it is decoded.
struct Job {
  Fragment fragment;
  bool parsed = false;
  bool counted = false;
  ObjectType type;
  std::size_t items = 0;
  bool has_next_page = false;
  std::optional<Contents> contents;  // nothing after an error, or while the list's type is unknown
  std::exception_ptr error;
};

struct ItemBatch {
  std::vector<Job> jobs;
  std::exception_ptr failure;  // of the splitter, after those jobs
};

bool is_complete(const ObjectType& type) { return !type.kind.empty() && !type.api_version.empty(); }

bool items_state_their_types(Field list) {
  return std::ranges::all_of(items_of(list).items(), [](Field item) { return is_complete(type_of(item)); });
}

// A file named as YAML is left to the YAML parser, which also reads flow style and JSON between --- lines.
bool holds_json(std::string_view name, char first) {
  if (name.ends_with(".gz")) name.remove_suffix(3);
  if (name.ends_with(".yaml") || name.ends_with(".yml")) return false;
  return first == '{' || first == '[';
}

std::unique_ptr<Splitter> splitter_for(InputFile& file, const ReadLimits& limits) {
  return holds_json(file.name(), skip_preamble(file)) ? split_json(file, limits) : split_yaml(file, limits);
}

InputError locate(const FieldError& error, const std::string& file, const Fragment& fragment, Field root,
                  std::size_t first_item) {
  std::string place = root.path_to(error.field, first_item);
  if (fragment.document_line > 1) {
    place = fmt::format("document at line {}{}{}", fragment.document_line, place.empty() ? "" : ", ", place);
  }
  if (!error.object.empty()) place += place.empty() ? error.object : " (" + error.object + ")";
  return {file, place, error.what(), error.remedy};
}

}  // namespace

void for_each_document(InputFile& file, const std::function<void(Field)>& take, const ReadLimits& limits) {
  const auto splitter = splitter_for(file, limits);
  JsonParser parser;
  std::size_t items = 0;
  while (const std::optional<Fragment> fragment = splitter->next()) {
    const std::optional<Field> root = parser.parse(fragment->json);
    if (!root) throw unparsable(file.name(), *fragment, limits);
    try {
      take(*root);
    } catch (const FieldError& error) {
      throw locate(error, file.name(), *fragment, *root, items);
    }
    items = fragment->continued ? items + items_of(*root).size() : 0;
  }
}

class DumpReader::State {
 public:
  explicit State(const ReadLimits& limits) : limits_(limits) {}

  void read(InputFile& file) {
    file_name_ = file.name();
    const auto splitter = splitter_for(file, limits_);
    // Errors travel in order with the batches, so the first in the file is the one reported.
    std::exception_ptr first_error;
    std::atomic<bool> stopped = false;
    const auto cut = [&](tbb::flow_control& flow) {
      ItemBatch batch = stopped ? ItemBatch{} : next_batch(*splitter);
      if (batch.failure) stopped = true;
      if (batch.jobs.empty() && !batch.failure) flow.stop();
      return batch;
    };
    const auto decode_all = [&](ItemBatch batch) {
      for (Job& job : batch.jobs) decode(job, nullptr, 0);
      return batch;
    };
    const auto gather_all = [&](ItemBatch batch) {
      if (first_error) return;
      try {
        for (Job& job : batch.jobs) gather(std::move(job));
        if (batch.failure) std::rethrow_exception(batch.failure);
      } catch (...) {
        first_error = std::current_exception();
        stopped = true;
      }
    };
    using tbb::filter_mode;
    tbb::parallel_pipeline(kBatchesInFlight,
                           tbb::make_filter<void, ItemBatch>(filter_mode::serial_in_order, cut),
                           tbb::make_filter<ItemBatch, ItemBatch>(filter_mode::parallel, decode_all),
                           tbb::make_filter<ItemBatch, void>(filter_mode::serial_in_order, gather_all));
    if (first_error) std::rethrow_exception(first_error);
  }

  Snapshot finish() {
    for (const auto& [kind, file] : first_pages_) {
      if (last_pages_.contains(kind)) continue;
      throw InputError(file, "metadata.continue",
                       fmt::format("the last page of this {}List is missing", kind),
                       "save the list with kubectl get, which fetches every page");
    }
    return std::move(builder_).finish();
  }

 private:
  ItemBatch next_batch(Splitter& splitter) const {
    ItemBatch batch;
    try {
      for (std::size_t bytes = 0; bytes <= limits_.fragment_bytes / 2;) {
        std::optional<Fragment> fragment = splitter.next();
        if (!fragment) break;
        bytes += fragment->json.size() + sizeof(Job);  // or tiny documents would make a huge batch
        batch.jobs.push_back({.fragment = std::move(*fragment)});
      }
    } catch (...) {
      batch.failure = std::current_exception();
    }
    return batch;
  }

  // Without `list_type`, items that need one are left until their list has ended.
  void decode(Job& job, const ObjectType* list_type, std::size_t first_item) {
    if (job.fragment.oversized) return;  // the parser would first reserve many times its size
    const std::optional<Field> root = parsers_.local().parse(job.fragment.json);
    if (!root) return;
    job.parsed = true;
    job.type = list_type != nullptr ? *list_type : type_of(*root);
    job.items = items_of(*root).size();
    const bool type_may_follow = list_type == nullptr && job.fragment.continued && !is_complete(job.type);
    if (type_may_follow && !items_state_their_types(*root)) return;
    try {
      job.contents = decode_document(*root, job.type, builder_.shared());
      job.has_next_page = !job.contents->listed_kinds.empty() && root->is_object() &&
                          !(*root)["metadata"]["continue"].text().empty();
      std::string().swap(job.fragment.json);
    } catch (const FieldError& error) {
      job.contents.reset();
      job.error = std::make_exception_ptr(locate(error, file_name_, job.fragment, *root, first_item));
    }
  }

  void gather(Job&& job) {
    if (!job.parsed) throw unparsable(file_name_, job.fragment, limits_);
    count(job);
    const bool ends_document = !job.fragment.continued;
    const ObjectType type = job.type;
    if (ends_document) note_page(job);
    waiting_.push_back(std::move(job));
    if (ends_document || is_complete(type) || waiting_.front().contents) add_waiting(type);
    if (ends_document) items_added_ = 0;
  }

  void add_waiting(const ObjectType& list_type) {
    const auto decode_again = [&](std::size_t at) {
      if (!waiting_[at].contents) decode(waiting_[at], &list_type, 0);
    };
    while (!waiting_.empty()) {
      std::size_t wave = std::min(waiting_.size(), kBatchesInFlight);
      if (wave > 1) tbb::parallel_for(std::size_t{0}, wave, decode_again);
      for (; wave > 0; --wave, waiting_.pop_front()) add(waiting_.front(), list_type);
    }
  }

  void add(Job& job, const ObjectType& list_type) {
    // Only now is it known how many items came before, which an error's place needs.
    if (!job.contents) decode(job, &list_type, items_added_);
    if (!job.contents) std::rethrow_exception(job.error);
    count(job);
    items_added_ += job.items;
    for (Object& object : job.contents->objects) builder_.add(std::move(object));
    for (const std::string_view kind : job.contents->listed_kinds) builder_.add_kind(kind);
  }

  void count(Job& job) {
    if (!job.contents || std::exchange(job.counted, true)) return;
    objects_ += job.contents->objects.size();
    if (objects_ <= limits_.objects) return;
    throw InputError(file_name_, "",
                     fmt::format("there are more objects than the limit of {}", limits_.objects),
                     "give one dump of one cluster");
  }

  // The API serves long lists in pages, and a plan on some of them would overlook pods.
  void note_page(const Job& job) {
    const std::string_view kind = known_kind(item_type(job.type));
    if (kind.empty()) return;
    if (job.has_next_page) {
      first_pages_.try_emplace(kind, file_name_);
    } else {
      last_pages_.insert(kind);
    }
  }

  ReadLimits limits_;
  std::string file_name_;
  tbb::enumerable_thread_specific<JsonParser> parsers_;
  SnapshotBuilder builder_;
  std::size_t objects_ = 0;
  std::deque<Job> waiting_;      // for their list's type, or behind one that is
  std::size_t items_added_ = 0;  // of the current list
  std::map<std::string_view, std::string> first_pages_;
  std::set<std::string_view> last_pages_;
};

DumpReader::DumpReader(const ReadLimits& limits) : state_(std::make_unique<State>(limits)) {}
DumpReader::~DumpReader() = default;

void DumpReader::read(InputFile& file) { state_->read(file); }
Snapshot DumpReader::finish() && { return state_->finish(); }

}  // namespace plimsoll
