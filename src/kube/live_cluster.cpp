#include "kube/live_cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "formats/cluster_reader.h"
#include "formats/objects/snapshot_builder.h"
#include "kube/lister.h"
#include "kube/object_reader.h"

namespace plimsoll {
namespace {

// Kinds arrive in any order, so each is held apart until all have come.
struct ListedKind {
  const ApiKind& kind;
  std::deque<Object> objects;
  std::string json;  // each item after ",\n"
  std::optional<ListOutcome> outcome;
  std::optional<Lister> lister;

  void take(Field item, ObjectReader& reader, KeepJson keep_json) {
    std::string fields;
    auto object = reader.read(item, kind.type(), keep_json == KeepJson::yes ? &fields : nullptr);
    if (object) objects.push_back(std::move(*object));
    if (fields.empty()) return;
    json += fmt::format(",\n{{\"apiVersion\":\"{}\",\"kind\":\"{}\",{}", kind.api_version, kind.name,
                        fields.substr(1));
  }
};

void require_usable(const ApiKind& kind, const ListOutcome& outcome, const std::string& origin) {
  const bool is_forbidden = outcome.is == ListOutcome::Is::forbidden;
  if (outcome.is != ListOutcome::Is::failed && !(is_forbidden && (kind.name == "Node" || kind.name == "Pod")))
    return;
  const char* remedy = is_forbidden
                           ? "ask for the rights in deploy/read-only/role.yaml"
                           : "check that `kubectl get nodes` works with the same kubeconfig and context";
  throw std::runtime_error(
      fmt::format("{}: cannot list {}: {}\n  fix: {}", origin, kind.resource, outcome.problem, remedy));
}

void add_json(ListedKind& listed, std::string& items) {
  // An empty typed list tells a kind with no objects from one that was not read.
  if (listed.json.empty()) {
    items += fmt::format(",\n{{\"apiVersion\":\"{}\",\"kind\":\"{}List\",\"items\":[]}}",
                         listed.kind.api_version, listed.kind.name);
  }
  items += std::exchange(listed.json, {});
}

}  // namespace

LiveCluster read_live_cluster(ApiClient& api, KeepJson keep_json) {
  LiveCluster cluster;
  SnapshotBuilder builder;
  ObjectReader reader(builder.shared(), DecodeFor::plan,
                      [&](const std::string& warning) { cluster.warnings.push_back(warning); });
  std::list<ListedKind> kinds;
  for (const ApiKind& kind : api_kinds()) {
    if (kind.need == Need::moving) continue;
    ListedKind& listed = kinds.emplace_back(kind);
    const auto begin = [&listed] {
      listed.objects.clear();
      listed.json.clear();
    };
    listed.lister.emplace(
        api, kind, ApiRequest{.timeout = std::chrono::seconds(75), .attempts = 4, .compressed = true},
        ListSink{begin, [&, keep_json](Field item) { listed.take(item, reader, keep_json); },
                 [&listed](ListOutcome outcome) { listed.outcome = std::move(outcome); }});
    listed.lister->start();
  }

  std::string items;
  for (ListedKind& listed : kinds) {
    while (!listed.outcome) api.poll(std::chrono::hours(1));
    require_usable(listed.kind, *listed.outcome, api.origin());
    if (listed.outcome->is == ListOutcome::Is::forbidden)
      cluster.forbidden_kinds.emplace_back(listed.kind.name);
    if (listed.outcome->is != ListOutcome::Is::listed) continue;
    builder.add_kind(listed.kind.name);
    for (; !listed.objects.empty(); listed.objects.pop_front())
      builder.add(std::move(listed.objects.front()));
    if (keep_json == KeepJson::yes) add_json(listed, items);
  }
  if (keep_json == KeepJson::yes) {
    cluster.json =
        std::move(items.replace(0, 1, R"({"apiVersion":"v1","kind":"List","items":[)").append("\n]}\n"));
  }
  cluster.snapshot = std::move(builder).finish();
  if (cluster.snapshot.nodes.empty()) throw std::runtime_error(api.origin() + ": the cluster has no nodes");
  require_sums_fit(cluster.snapshot, api.origin());
  return cluster;
}

}  // namespace plimsoll
