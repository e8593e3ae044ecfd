// Every kind but Pod, and what needs several objects.
#include "formats/objects/object.h"

#include <gmock/gmock.h>

#include "formats/cluster_testing.h"

namespace plimsoll {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::IsEmpty;

// A YAML document for shop/<name>. `type` is such as "apps/v1 Deployment".
std::string object(const std::string& type, const std::string& fields, const std::string& metadata = "",
                   const std::string& name = "x") {
  const std::size_t space = type.find(' ');
  return "---\n{apiVersion: " + type.substr(0, space) + ", kind:" + type.substr(space) +
         ", metadata: {name: " + name + ", namespace: shop, " + metadata + "}, " + fields + "}\n";
}

std::string owned_by(const std::string& kind) {
  return "ownerReferences: [{kind: " + kind + ", name: x, controller: true}]";
}

const Selector kWeb{{"app", Operator::in, {"web"}}};

TEST(ObjectDecoding, WorksOnOneObjectWithoutAFile) {
  JsonParser parser;
  SharedParts shared;
  const Field event = *parser.parse(R"({"type":"ADDED","object":{"metadata":{"name":"a"},
      "status":{"allocatable":{"cpu":0.007,"memory":1e9,"pods":110}}}})");
  const Object decoded = decode_object(event["object"], {"v1", "Node"}, shared).value();
  EXPECT_EQ(decoded.key, "Node a");
  EXPECT_EQ(std::get<Node>(decoded.value).allocatable, (Resources{{7}, {1'000'000'000}, {{"pods", 110}}}));
}

TEST(ObjectDecoding, ReadsNodes) {
  const auto node = [](const std::string& fields, const std::string& metadata = "") {
    return read_text(object("v1 Node", fields, metadata)).nodes.at(0);
  };
  const Node full =
      node(R"(spec: {taints: [{key: a, value: v, effect: NoExecute}, {key: b, effect: PreferNoSchedule},
      {key: c, effect: NoAdmit}, {key: d}]},
      status: {allocatable: {cpu: 1}, capacity: {cpu: 2}, conditions: [{type: Ready, status: 'True'}]})",
           "labels: {failure-domain.beta.kubernetes.io/zone: east}");
  EXPECT_THAT(full,
              FieldsAre("x", _,
                        ElementsAre(Taint{"a", "v", TaintEffect::no_execute},
                                    Taint{"b", "", TaintEffect::prefer_no_schedule}, Taint{"c"}, Taint{"d"}),
                        Resources{{1000}}, true, false, false, 1));
  EXPECT_EQ(full.zone(), "east");
  EXPECT_EQ(node("status: {capacity: {cpu: 2}}").allocatable, Resources{{2000}});
  EXPECT_FALSE(node("status: {conditions: [{type: Ready, status: Unknown}]}").ready);
  EXPECT_FALSE(node("").ready);
  EXPECT_TRUE(node("spec: {unschedulable: true}").cordoned);
  EXPECT_TRUE(node("", "deletionTimestamp: 2025-01-01T00:00:00Z").cordoned);
  for (const std::string key : {"karpenter.sh/do-not-disrupt", "karpenter.sh/do-not-consolidate",
                                "cluster-autoscaler.kubernetes.io/scale-down-disabled"}) {
    EXPECT_TRUE(node("", "annotations: {" + key + ": 'true'}").asks_to_stay) << key;
    EXPECT_FALSE(node("", "annotations: {" + key + ": 'false'}").asks_to_stay) << key;
  }
}

TEST(ObjectDecoding, GivesANamespaceItsNameLabel) {
  EXPECT_EQ(read_text(object("v1 Namespace", "", "labels: {team: a}")).namespaces.at("x"),
            (Labels{{"team", "a"}, {"kubernetes.io/metadata.name", "x"}}));
}

TEST(ObjectDecoding, ReadsTemplatesOfOldAndNewOwners) {
  const std::string spec =
      "spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{resources: {limits: {cpu: "
      "1}}}]}}}";
  for (const std::string type :
       {"apps/v1 Deployment", "apps/v1beta1 Deployment", "extensions/v1beta1 Deployment",
        "apps/v1beta2 ReplicaSet", "apps/v1 StatefulSet", "extensions/v1beta1 DaemonSet",
        "v1 ReplicationController", "batch/v1 Job", "batch/v1beta1 CronJob"}) {
    SCOPED_TRACE(type);
    const Owner owner =
        read_text(object(type, type.ends_with("CronJob") ? "spec: {jobTemplate: {" + spec + "}}" : spec))
            .owners.at(0);
    EXPECT_THAT(owner, FieldsAre(type.substr(type.find(' ') + 1), "shop", "x", ControllerRef{}, _, _, 1,
                                 false, false, _, "", nullptr, _, std::nullopt));
    EXPECT_EQ(*owner.template_labels, (Labels{{"app", "web"}}));
    EXPECT_EQ(owner.template_spec->containers.at(0).requests, Resources{{1000}});
  }
  EXPECT_THAT(read_text(object("apps/v1 Deployment", "spec: {strategy: {type: Recreate}}")).owners,
              ElementsAre(FieldsAre(_, _, _, _, nullptr, nullptr, 1, false, true, _, "", _, _, _)));
}

TEST(ObjectDecoding, LinksAPodToItsCronJob) {
  const Snapshot snapshot = read_text(object("v1 Pod", "spec: {containers: [{}]}", owned_by("Job")) +
                                      object("batch/v1 Job", "", owned_by("CronJob")));
  EXPECT_EQ(snapshot.workloads[snapshot.pods.at(0).workload].kind, "CronJob");
}

TEST(ObjectDecoding, HoldsARunningPodWhoseReplacementCannotBeSteered) {
  const auto reason = [](const std::string& template_spec) {
    return read_text(object("v1 Pod", "spec: {nodeName: a, containers: [{}]}", owned_by("ReplicaSet")) +
                     object("apps/v1 ReplicaSet", "spec: {template: {spec: {" + template_spec + "}}}"))
        .pods.at(0)
        .spec->unsupported;
  };
  EXPECT_EQ(reason(""), "");
  EXPECT_EQ(reason("nodeName: a"), "its template sets nodeName");
}

TEST(ObjectDecoding, TakesAnAbsentPriorityFromItsClass) {
  const std::string type = "scheduling.k8s.io/v1 PriorityClass";
  const std::string high = object(type, "value: 9", "", "high");
  const std::string usual = object(type, "value: 3, globalDefault: true", "", "usual");
  const struct {
    const char* name;
    std::string spec, classes;
    std::int32_t priority;
  } rows[] = {
      {"the class gives it", "priorityClassName: high", high + usual, 9},
      {"a stated zero stands", "priorityClassName: high, priority: 0", high, 0},
      {"no class means the default one", "", high + usual, 3},
      {"no default means zero", "", high, 0},
      {"system classes are built in", "priorityClassName: system-node-critical", "", 2'000'001'000},
  };
  for (const auto& row : rows) {
    const std::string pod = object("v1 Pod", "spec: {containers: [{}], " + row.spec + "}");
    EXPECT_EQ(read_text(pod + row.classes).pods.at(0).spec->priority, row.priority) << row.name;
  }
}

TEST(ObjectDecoding, ReadsLimitRangesAndAppliesTheirDefaultsToTemplates) {
  const Snapshot snapshot =
      read_text(object("apps/v1 Deployment",
                       "spec: {template: {spec: {containers: [{resources: {requests: {cpu: 2}}}]}}}") +
                object("v1 LimitRange",
                       R"(spec: {limits: [{type: Pod, min: {cpu: 9}}, {type: Container, min: {cpu: 50m},
          default: {cpu: 1, memory: 8}, defaultRequest: {memory: 4}, maxLimitRequestRatio: {cpu: 1500m, memory: 2}}]})"));
  EXPECT_THAT(snapshot.container_bounds, ElementsAre(FieldsAre("shop", Resources{{50}}, 1.5, 2.0)));
  EXPECT_EQ(snapshot.owners.at(0).template_spec->containers.at(0).requests, (Resources{{2000}, {4}}));
}

TEST(ObjectDecoding, ReadsBudgets) {
  const auto budget = [](const std::string& fields, const std::string& version = "v1") {
    return read_text(object("policy/" + version + " PodDisruptionBudget", fields, "generation: 2"))
        .budgets.at(0);
  };
  const std::string current =
      "status: {observedGeneration: 2, disruptionsAllowed: 1, currentHealthy: 5, desiredHealthy: 4}";
  EXPECT_THAT(
      budget("spec: {selector: {matchLabels: {app: web}}, unhealthyPodEvictionPolicy: AlwaysAllow}, " +
             current),
      FieldsAre("shop", "x", kWeb, 1, 5, 4, false, true));
  EXPECT_TRUE(budget("").stale);
  EXPECT_TRUE(budget("status: {observedGeneration: 1, disruptionsAllowed: 1}").stale);
  EXPECT_EQ(budget("").selector, std::nullopt);
  EXPECT_EQ(budget("spec: {selector: {}}").selector, Selector{});
  EXPECT_EQ(budget("spec: {selector: {}}", "v1beta1").selector, std::nullopt);
  EXPECT_THAT(
      budget("spec: {selector: {matchExpressions: [{key: a, operator: Near}]}}, " + current, "v1beta1"),
      FieldsAre(_, _, Selector{}, _, _, _, true, false));
}

TEST(ObjectDecoding, KnowsWhichAutoscalersTargetUtilisation) {
  const auto hpa = [](const std::string& version, const std::string& spec,
                      const std::string& annotated = "") {
    return object("autoscaling/" + version + " HorizontalPodAutoscaler",
                  "spec: {scaleTargetRef: {kind: Deployment, name: web}, " + spec + "}",
                  annotated.empty()
                      ? ""
                      : "annotations: {autoscaling.alpha.kubernetes.io/metrics: '" + annotated + "'}");
  };
  const auto keda = [](const std::string& trigger) {
    return object("keda.sh/v1alpha1 ScaledObject",
                  "spec: {scaleTargetRef: {name: web}, triggers: [{" + trigger + "}]}");
  };
  const std::string external = R"([{"type":"External","external":{}}])";
  const struct {
    const char* name;
    std::string text;
    bool utilisation;
  } rows[] = {
      {"no metrics mean 80% of CPU", hpa("v2", "metrics: []"), true},
      {"also in v1", hpa("v1", ""), true},
      {"v1's CPU target beside others", hpa("v1", "targetCPUUtilizationPercentage: 50", external), true},
      {"v1's external metric alone", hpa("v1", "", external), false},
      {"v1's memory target", hpa("v1", "", R"([{"resource":{"targetAverageUtilization":70}}])"), true},
      {"v1's broken annotation", hpa("v1", "", "[1]"), true},
      {"v2beta1's utilisation", hpa("v2beta1", "metrics: [{resource: {targetAverageUtilization: 5}}]"), true},
      {"v2beta1's value", hpa("v2beta1", "metrics: [{resource: {targetAverageValue: 5}}]"), false},
      {"a container's utilisation",
       hpa("v2", "metrics: [{pods: {}}, {containerResource: {target: {type: Utilization}}}]"), true},
      {"v2beta2's value", hpa("v2beta2", "metrics: [{resource: {target: {type: AverageValue}}}]"), false},
      {"KEDA's CPU trigger", keda("type: cpu, metricType: Utilization"), true},
      {"KEDA's value, as it was spelt", keda("type: memory, metadata: {type: AverageValue}"), false},
      {"KEDA's queue", keda("type: kafka"), false},
  };
  for (const auto& row : rows) {
    EXPECT_THAT(read_text(row.text).autoscalers,
                ElementsAre(FieldsAre("shop", ControllerRef{"Deployment", "web"}, false, row.utilisation)))
        << row.name;
  }
}

TEST(ObjectDecoding, SkipsAVerticalAutoscalerThatIsOff) {
  const auto vpa = [](const std::string& mode) {
    return read_text(
        object("autoscaling.k8s.io/v1 VerticalPodAutoscaler",
               "spec: {targetRef: {kind: Job, name: j}, updatePolicy: {updateMode: " + mode + "}}"));
  };
  EXPECT_THAT(vpa("null").autoscalers,
              ElementsAre(FieldsAre("shop", ControllerRef{"Job", "j"}, true, false)));
  EXPECT_THAT(vpa("Off").autoscalers, IsEmpty());
  EXPECT_THAT(vpa("Off").kinds_read, ElementsAre("VerticalPodAutoscaler"));
}

TEST(ObjectDecoding, ReadsClaims) {
  const auto claim = [](const std::string& spec, const std::string& metadata = "",
                        const std::string& phase = "Bound") {
    return read_text(object("v1 PersistentVolumeClaim",
                            "spec: {" + spec + "}, status: {phase: " + phase + "}", metadata))
        .storage.claims.at(0);
  };
  const std::string completed = "annotations: {pv.kubernetes.io/bind-completed: 'yes'}";
  EXPECT_THAT(
      claim(
          R"(volumeName: v, storageClassName: new, accessModes: [ReadWriteOncePod, ReadOnlyMany], volumeMode: Block,
                       volumeAttributesClassName: gold, resources: {requests: {storage: 1Ki}}, selector: {matchLabels: {app: web}})",
          R"(deletionTimestamp: t, annotations: {volume.beta.kubernetes.io/storage-class: old,
                       volume.kubernetes.io/selected-node: a}, ownerReferences: [{controller: true, uid: u}])"),
      FieldsAre("shop", "x", "v", false, "old", AccessModes{.write_once_pod = true, .read_many = true},
                Bytes{1024}, true, kWeb, "a", true, "gold", "u"));
  EXPECT_TRUE(claim("volumeName: v", completed).bound);
  EXPECT_FALSE(claim("", completed).bound);
  EXPECT_FALSE(claim("volumeName: v", completed, "Lost").bound);
}

TEST(ObjectDecoding, ReadsVolumes) {
  const auto volume = [](const std::string& spec, const std::string& metadata = "") {
    return read_text(
               object("v1 PersistentVolume", "spec: {" + spec + "}, status: {phase: Available}", metadata))
        .storage.volumes.at(0);
  };
  EXPECT_THAT(volume(R"(csi: {driver: d, volumeHandle: h}, storageClassName: c, capacity: {storage: 8Ei},
      accessModes: [ReadWriteOnce, ReadWriteMany], claimRef: {namespace: shop, name: data}, volumeAttributesClassName: gold,
      nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: app, operator: In, values: [web]}]},
        {matchExpressions: [{key: a, operator: Exists}, {key: b, operator: Near}]}]}})",
                     "labels: {k: v}"),
              FieldsAre("x", Labels{{"k", "v"}}, NodeSelector{{kWeb}, {}}, "d", "h", "c",
                        AccessModes{.write_once = true, .write_many = true}, Bytes{INT64_MAX}, false,
                        "shop/data", true, false, "gold"));
  EXPECT_TRUE(volume("", "deletionTimestamp: t").terminating);
  EXPECT_EQ(volume("awsElasticBlockStore: {volumeID: vol-1}").driver, "ebs.csi.aws.com");
  EXPECT_EQ(volume("azureDisk: {diskURI: u}").handle, "u");
  EXPECT_EQ(volume("rbd: {image: i, monitors: [m]}").handle, "");
}

TEST(ObjectDecoding, ReadsWhatLimitsStorage) {
  const std::string group = "storage.k8s.io/v1 ";
  const Storage storage =
      read_text(object(group + "StorageClass",
                       R"(provisioner: kubernetes.io/gce-pd, volumeBindingMode: WaitForFirstConsumer,
          allowedTopologies: [{matchLabelExpressions: [{key: app, values: [web]}]}])") +
                object(group + "StorageClass",
                       "provisioner: kubernetes.io/no-provisioner, allowedTopologies: []", "", "local") +
                object(group + "CSINode",
                       "spec: {drivers: [{name: d, allocatable: {count: 0}}, {name: unlimited}]}") +
                object(group + "CSIDriver", "spec: {storageCapacity: true}") +
                object(group + "CSIDriver", "", "", "untracked") +
                object(group + "VolumeAttachment", "spec: {nodeName: a, source: {persistentVolumeName: v}}") +
                object(group + "CSIStorageCapacity",
                       "storageClassName: c, capacity: 9, maximumVolumeSize: 5, nodeTopology: {}") +
                object(group + "CSIStorageCapacity", "storageClassName: c, capacity: 9", "", "nowhere"))
          .storage;
  EXPECT_THAT(storage.classes,
              ElementsAre(FieldsAre("x", "pd.csi.storage.gke.io", true, NodeSelector{{kWeb}}, false),
                          FieldsAre("local", "", false, std::nullopt, false)));
  EXPECT_THAT(storage.attach_limits, ElementsAre(FieldsAre("x", "d", 0)));
  EXPECT_THAT(storage.capacity_tracking_drivers, ElementsAre("x"));
  EXPECT_THAT(storage.attachments, ElementsAre(FieldsAre("a", "v")));
  EXPECT_THAT(storage.capacities,
              ElementsAre(FieldsAre("c", Selector{}, Bytes{5}), FieldsAre("c", std::nullopt, Bytes{9})));
}

TEST(SharedParts, ForgetsOnlyWhatNothingUses) {
  SharedParts shared;
  const auto held = shared.share(Labels{{"app", "held"}});
  std::vector<std::weak_ptr<const Labels>> dropped;
  dropped.reserve(20'000);
  for (int number = 0; number < 20'000; ++number)
    dropped.push_back(shared.share(Labels{{"app", std::to_string(number)}}));
  EXPECT_GT(std::ranges::count_if(dropped, &std::weak_ptr<const Labels>::expired), 19'000);
  EXPECT_EQ(shared.share(Labels{{"app", "held"}}), held);
}

}  // namespace
}  // namespace plimsoll
