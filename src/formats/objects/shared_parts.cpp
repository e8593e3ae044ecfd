#include "formats/objects/shared_parts.h"

#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

namespace plimsoll {

// Debian's Abseil does not know std::optional.
template <class H, class T>
H AbslHashValue(H state, const std::optional<T>& value) {
  return value ? H::combine(std::move(state), *value) : std::move(state);
}

// Equality decides what is shared, so a field that a hash leaves out can only cost time.
template <class H>
H AbslHashValue(H state, const Resources& value) {
  return H::combine(std::move(state), value.cpu.value, value.memory.value, value.others);
}

template <class H>
H AbslHashValue(H state, const Container& value) {
  return H::combine(std::move(state), value.name, value.requests, value.limits, value.allocated);
}

template <class H>
H AbslHashValue(H state, const Requirement& value) {
  return H::combine(std::move(state), value.key, value.op, value.values);
}

template <class H>
H AbslHashValue(H state, const NodeTerm& value) {
  return H::combine(std::move(state), value.labels, value.fields);
}

template <class H>
H AbslHashValue(H state, const PodTerm& value) {
  return H::combine(std::move(state), value.selector, value.topology_key, value.namespaces,
                    value.namespace_selector);
}

template <class H, class Term>
H AbslHashValue(H state, const Preferred<Term>& value) {
  return H::combine(std::move(state), value.weight, value.term);
}

template <class H>
H AbslHashValue(H state, const PodSpec& spec) {
  for (const Toleration& entry : spec.tolerations)
    state = H::combine(std::move(state), entry.key, entry.value);
  for (const HostPort& entry : spec.host_ports) state = H::combine(std::move(state), entry.port, entry.ip);
  for (const InlineDisk& entry : spec.inline_disks) state = H::combine(std::move(state), entry.handle);
  for (const SpreadConstraint& entry : spec.spread) {
    state =
        H::combine(std::move(state), entry.selector, entry.topology_key, entry.max_skew, entry.min_domains);
  }
  return H::combine(std::move(state), spec.containers, spec.pod_requests, spec.pod_limits, spec.overhead,
                    spec.node_selector, spec.node_affinity, spec.preferred_nodes, spec.affinity,
                    spec.anti_affinity, spec.preferred_affinity, spec.preferred_anti_affinity,
                    spec.local_volumes, spec.priority, spec.priority_class, spec.scheduler_name, spec.gates);
}

namespace {

template <class T>
class Interner {
 public:
  std::shared_ptr<const T> share(T&& value) {
    const std::size_t hash = absl::HashOf(value);
    Shard& shard = shards_[(hash >> 32) % shards_.size()];
    const std::scoped_lock lock(shard.mutex);
    if (shard.entries.size() >= shard.sweep_at) sweep(shard);
    const auto add = [&](const auto& construct) {
      auto owner = std::make_shared<const T>(std::move(value));
      construct(Entry{hash, owner.get(), owner});
    };
    return shard.entries.lazy_emplace(Entry{hash, &value}, add)->owner;
  }

 private:
  static constexpr std::size_t kFewestToSweep = 8;

  struct Entry {
    std::size_t hash;
    const T* value;
    std::shared_ptr<const T> owner;

    bool operator==(const Entry& other) const { return hash == other.hash && *value == *other.value; }
  };
  struct StoredHash {
    std::size_t operator()(const Entry& entry) const { return entry.hash; }
  };
  struct Shard {
    std::mutex mutex;
    absl::flat_hash_set<Entry, StoredHash> entries;
    std::size_t sweep_at = kFewestToSweep;
  };

  // A count of one cannot rise while the shard is locked. Doubling makes the cost constant for each value.
  static void sweep(Shard& shard) {
    absl::erase_if(shard.entries, [](const Entry& entry) { return entry.owner.use_count() == 1; });
    shard.sweep_at = std::max(kFewestToSweep, 2 * shard.entries.size());
  }

  std::array<Shard, 64> shards_;  // so that threads seldom wait for each other
};

}  // namespace

struct SharedParts::Pools {
  Interner<PodSpec> specs;
  Interner<Labels> labels;
  std::atomic<Timestamp> latest_time;
};

SharedParts::SharedParts() : pools_(std::make_unique<Pools>()) {}
SharedParts::~SharedParts() = default;

std::shared_ptr<const PodSpec> SharedParts::share(PodSpec&& spec) {
  return pools_->specs.share(std::move(spec));
}
std::shared_ptr<const Labels> SharedParts::share(Labels&& labels) {
  return pools_->labels.share(std::move(labels));
}

Timestamp SharedParts::note_time(Timestamp time) {
  Timestamp latest = pools_->latest_time;
  while (latest < time && !pools_->latest_time.compare_exchange_weak(latest, time)) {
  }
  return time;
}

Timestamp SharedParts::latest_time() const { return pools_->latest_time; }

}  // namespace plimsoll
