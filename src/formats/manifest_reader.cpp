#include "formats/manifest_reader.h"

#include <absl/strings/numbers.h>
#include <fmt/core.h>

#include <algorithm>

#include "formats/cluster_reader.h"
#include "formats/documents/document.h"
#include "formats/documents/dump_reader.h"
#include "formats/objects/decoders.h"
#include "model/input_error.h"
#include "model/what_if.h"

namespace plimsoll {
namespace {

// Helm prints a chart's tests and its other hooks too, though it would not install them.
bool is_idle_hook(Field object) {
  const std::string_view hook = object["metadata"]["annotations"]["helm.sh/hook"].text();
  return !hook.empty() && hook.find("install") == std::string_view::npos &&
         hook.find("upgrade") == std::string_view::npos;
}

bool is_custom(const ObjectType& type) {
  const std::string group = type.api_version.substr(0, type.api_version.find('/'));
  return group.find('.') != std::string::npos && !group.ends_with(".k8s.io");
}

std::optional<std::size_t> read_pod_count(Field count) {
  if (!count) return std::nullopt;
  if (count.int64() < 0 || std::cmp_greater(count.int64(), kMostAddedPods))
    count.fail(fmt::format("this is not a count from 0 to {}", kMostAddedPods), "ask for fewer pods");
  return static_cast<std::size_t>(count.int64());
}

PodAmount read_amount(Field field, PodAmount usual) {
  if (!field) return usual;
  std::string text = field.numeral();
  PodAmount amount{.is_percentage = text.ends_with('%')};
  if (amount.is_percentage) text.pop_back();
  if (!absl::SimpleAtoi(text, &amount.value) || amount.value < 0)
    field.fail("expected a count or a percentage", "write it like 2 or 25%");
  return amount;
}

// Of a HorizontalPodAutoscaler, or of KEDA's ScaledObject, with their defaults.
ReplicaRange read_replica_range(const RawObject& raw) {
  const bool keda = raw.type.kind == "ScaledObject";
  const std::size_t least =
      read_pod_count(raw.spec[keda ? "minReplicaCount" : "minReplicas"]).value_or(keda ? 0 : 1);
  const std::int32_t most = raw.spec[keda ? "maxReplicaCount" : "maxReplicas"].int32(keda ? 100 : 0);
  return {least, std::max(least, static_cast<std::size_t>(std::max(most, 0)))};
}

std::optional<PodAmount> read_most_unavailable(const RawObject& raw) {
  constexpr PodAmount kUsual{25, true};
  const Field strategy = raw.spec["strategy"];
  if (raw.type.kind != "Deployment" || strategy["type"].text() == "Recreate" ||
      read_amount(strategy["rollingUpdate"]["maxSurge"], kUsual).value == 0)
    return std::nullopt;
  return read_amount(strategy["rollingUpdate"]["maxUnavailable"], kUsual);
}

class ManifestReader {
 public:
  explicit ManifestReader(std::string usual_space) : usual_space_(std::move(usual_space)) {}

  // Returns how many objects were of use.
  std::size_t read(const std::string& path) {
    InputFile file(path);
    source_ = file.name();
    const std::size_t before = objects_;
    for_each_document(file, [&](Field root) { read_document(root, type_of(root)); });
    return objects_ - before;
  }

  Manifests finish() && { return std::move(manifests_); }

 private:
  void read_document(Field document, const ObjectType& type) {
    if (document.is_text())
      document.fail("this is plain text", "give what `helm template` or `kustomize build` prints");
    if (!known_kind(type).empty() && is_idle_hook(document)) return;
    if (std::optional<Object> object = decode_object(document, type, shared_, DecodeFor::plan))
      return take(document, type, std::move(object->value));
    if (type.kind == "ResourceQuota") manifests_.has_quota = true;
    const Field items = items_of(document);
    if (!items && type.kind.empty() && document.is_object() && document["metadata"])
      document.fail("the object has no kind", "add its apiVersion and kind");
    if (!items && is_custom(type)) manifests_.custom_kinds.insert(printable(type.kind));
    for (const Field item : items.items()) {
      const ObjectType own = type_of(item);
      read_document(item, own.kind.empty() ? item_type(type) : own);
    }
  }

  // A part of an object, such as its template, as if it stood alone and had never run.
  RawObject as_object(Field part, const ObjectType& type, const std::string& name) {
    return {type,         space_, name,    part, part["metadata"], part["metadata"]["annotations"],
            part["spec"], {},     shared_, false};
  }

  void take(Field object, const ObjectType& type, ObjectValue value) {
    if (++objects_ > kMostAddedPods)
      object.fail(fmt::format("there are more objects than the limit of {}", kMostAddedPods), "add fewer");
    if (type.kind == "Node") object.fail("a Node cannot be deployed", "describe it with --add-nodes");
    space_ = object["metadata"]["namespace"].string(usual_space_);
    const std::string name = object["metadata"]["name"].string();
    const RawObject raw = as_object(object, type, name);
    if (type.kind == "Pod" || std::holds_alternative<Owner>(value)) return take_workload(raw);
    if (type.kind == "PersistentVolumeClaim") return manifests_.claims.push_back(read_claim(object, name));
    if (auto* budget = std::get_if<Budget>(&value)) return take_budget(raw.spec, std::move(*budget));
    if (auto* range = std::get_if<LimitRange>(&value)) range->bounds.space = space_;
    if (auto* scaler = std::get_if<Autoscaler>(&value)) {
      scaler->space = space_;
      if (!scaler->vertical)
        manifests_.autoscaled[{scaler->target.kind, space_, scaler->target.name}] = read_replica_range(raw);
    }
    if (auto* service = std::get_if<Service>(&value)) service->space = space_;
    if (auto* volume = std::get_if<Volume>(&value)) volume->available = volume->claim.empty();
    manifests_.others.push_back(std::move(value));
  }

  Claim read_claim(Field source, const std::string& name) {
    Claim claim = std::get<Claim>(decode_claim(as_object(source, {}, name)));
    if (claim.storage_class.empty() && !source["spec"]["storageClassName"])
      claim.storage_class = kDefaultStorageClass;
    claim.bound = false;
    return claim;
  }

  void take_budget(Field spec, Budget budget) {
    budget.space = space_;
    BudgetManifest manifest{.budget = std::move(budget),
                            .counts_unavailable = static_cast<bool>(spec["maxUnavailable"])};
    manifest.amount = read_amount(spec[manifest.counts_unavailable ? "maxUnavailable" : "minAvailable"], {});
    manifests_.budgets.push_back(std::move(manifest));
  }

  static void read_counts(const RawObject& raw, Field spec, WorkloadManifest& manifest) {
    const std::string& kind = raw.type.kind;
    if (kind == "Job" || kind == "CronJob") {
      const std::size_t at_once = read_pod_count(spec["parallelism"]).value_or(1);
      const auto in_all = static_cast<std::size_t>(std::max(spec["completions"].int32(INT32_MAX), 0));
      manifest.pods = spec["suspend"].flag() || raw.spec["suspend"].flag() ? 0 : std::min(at_once, in_all);
    } else if (kind != "DaemonSet") {
      manifest.pods = read_pod_count(spec["replicas"]);
      manifest.first_ordinal = static_cast<std::size_t>(std::max(spec["ordinals"]["start"].int32(), 0));
    }
  }

  void take_workload(const RawObject& raw) {
    const bool bare = raw.type.kind == "Pod";
    const Field spec = raw.type.kind == "CronJob" ? raw.spec["jobTemplate"]["spec"] : raw.spec;
    const Field source = bare ? raw.root : spec["template"];
    if (source["spec"]["containers"].size() == 0)
      raw.root.fail("its pods have no containers", "give the whole manifest, and not a patch");
    WorkloadManifest manifest{
        .source = source_, .pod = std::get<PodObject>(decode_pod(as_object(source, raw.type, raw.name))).pod};
    Pod& pod = manifest.pod;
    manifest.owner = bare ? Owner{.kind = "Pod",
                                  .space = space_,
                                  .name = raw.name,
                                  .template_labels = pod.labels,
                                  .template_spec = pod.spec}
                          : std::get<Owner>(decode_owner(raw));
    manifest.owner.rolling_out = false;
    read_counts(raw, spec, manifest);
    manifest.most_unavailable = read_most_unavailable(raw);
    for (const EphemeralClaim& claim : std::exchange(pod.ephemeral_claims, {}))
      std::erase(pod.claims, claim.name);
    for (const Field volume : source["spec"]["volumes"].items()) {
      if (const Field ephemeral = volume["ephemeral"])
        manifest.ephemeral_claims.push_back(
            read_claim(ephemeral["volumeClaimTemplate"], volume["name"].string()));
    }
    for (const Field claim : spec["volumeClaimTemplates"].items())
      manifest.claim_templates.push_back(read_claim(claim, claim["metadata"]["name"].string()));
    manifests_.workloads.push_back(std::move(manifest));
  }

  std::string usual_space_;
  std::string source_;
  std::string space_;  // of the object being read
  SharedParts shared_;
  std::size_t objects_ = 0;
  Manifests manifests_;
};

}  // namespace

Manifests read_manifests(const std::vector<std::string>& paths, const std::string& usual_space) {
  ManifestReader reader(usual_space);
  for (const std::string& path : paths) {
    std::size_t objects = 0;
    for (const std::string& file : files_at(path)) objects += reader.read(file);
    if (objects == 0) {
      throw InputError(path == "-" ? "standard input" : path, "",
                       "it has no workload, or anything else that a plan reads",
                       "give what `helm template` or `kustomize build` prints");
    }
  }
  return std::move(reader).finish();
}

}  // namespace plimsoll
