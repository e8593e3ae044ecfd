// Pods and their specs, written as flow-style YAML.
#include <gmock/gmock.h>

#include "formats/cluster_testing.h"

namespace plimsoll {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct PodText {
  std::string metadata, spec, status, container;
};

Pod pod_from(const PodText& text) {
  return read_text("kind: Pod\nmetadata: {name: p, " + text.metadata + "}\nspec: {containers: [{name: app, " +
                   text.container + "}], " + text.spec + "}\nstatus: {" + text.status + "}")
      .pods.at(0);
}

PodSpec spec_from(const std::string& spec) {
  return *pod_from({.metadata = "labels: {app: web, v: '2'}", .spec = spec}).spec;
}

Requirement is(const std::string& key, const std::string& value) { return {key, Operator::in, {value}}; }

TEST(PodDecoding, ReadsIdentityAndState) {
  const Pod plain = pod_from({});
  EXPECT_EQ(plain.key(), "default/p");
  EXPECT_TRUE(plain.pending());
  EXPECT_EQ(*plain.spec, PodSpec{.containers = {{.name = "app"}}});

  const Pod pod = pod_from({
      .metadata =
          "namespace: shop, labels: {app: web}, ownerReferences: [{kind: A, name: a, controller: false},"
          "{kind: Job, name: j, controller: true}]",
      .spec =
          "nodeName: a, priority: -5, priorityClassName: low, schedulerName: x, schedulingGates: [{name: g}]",
      .status = "nominatedNodeName: b",
  });
  EXPECT_EQ(pod.key(), "shop/p");
  EXPECT_EQ(*pod.labels, (Labels{{"app", "web"}}));
  EXPECT_EQ(pod.controller, (ControllerRef{"Job", "j"}));
  EXPECT_EQ(pod.node_name, "a");
  EXPECT_EQ(pod.nominated_node_name, "b");
  EXPECT_EQ(*pod.spec, (PodSpec{.containers = {{.name = "app"}},
                                .priority = -5,
                                .priority_class = "low",
                                .scheduler_name = "x",
                                .gates = {"g"}}));
}

TEST(PodDecoding, SetsEachFlagOnlyForItsCause) {
  const auto condition = [](const std::string& fields) {
    return PodText{.status = "conditions: [{" + fields + "}]"};
  };
  const auto ended = [](const std::string& list, const std::string& state, const std::string& reason) {
    return PodText{.status = list + ": [{name: app, " + state + ": {terminated: {reason: " + reason + "}}}]"};
  };
  const struct {
    const char* name;
    bool Pod::* flag;
    PodText set, clear;
  } rows[] = {
      {"ready", &Pod::ready, condition("type: Ready, status: 'True'"),
       condition("type: Ready, status: 'False'")},
      {"only Ready counts", &Pod::ready, condition("type: Ready, status: 'True'"),
       condition("type: Initialized, status: 'True'")},
      {"terminating",
       &Pod::terminating,
       {"deletionTimestamp: 2025-01-01T00:00:00Z"},
       {"deletionTimestamp: null"}},
      {"mirror", &Pod::mirror, {"annotations: {kubernetes.io/config.mirror: ''}"}, {}},
      {"resized by a VPA", &Pod::under_vpa, {"annotations: {vpaUpdates: x}"}, {}},
      {"observed by a VPA", &Pod::under_vpa, {"annotations: {vpaObservedContainers: app}"}, {}},
      {"an infeasible resize", &Pod::resize_infeasible,
       condition("type: PodResizePending, reason: Infeasible"),
       condition("type: PodResizePending, reason: Deferred")},
      {"its older spelling",
       &Pod::resize_infeasible,
       {.status = "resize: Infeasible"},
       {.status = "resize: Deferred"}},
      {"an earlier OOM kill", &Pod::oom_killed, ended("containerStatuses", "lastState", "OOMKilled"),
       ended("containerStatuses", "lastState", "Error")},
      {"a sidecar's OOM kill", &Pod::oom_killed, ended("initContainerStatuses", "state", "OOMKilled"), {}},
  };
  for (const auto& row : rows) {
    EXPECT_TRUE(pod_from(row.set).*row.flag) << row.name;
    EXPECT_FALSE(pod_from(row.clear).*row.flag) << row.name;
  }
}

TEST(PodDecoding, DropsFinishedPodsAndTheirEarlierVersions) {
  const std::string pod = "---\nkind: Pod\nmetadata: {name: p}\nspec: {containers: [{}]}\n";
  const auto pods_after = [&](const std::string& phase) {
    return read_text(pod + pod + "status: {phase: " + phase + "}").pods.size();
  };
  EXPECT_EQ(pods_after("Succeeded"), 0);
  EXPECT_EQ(pods_after("Failed"), 0);
  EXPECT_EQ(pods_after("Unknown"), 1);
}

TEST(PodDecoding, LetsARefusalWin) {
  using enum EvictionConsent;
  const std::string safe = "cluster-autoscaler.kubernetes.io/safe-to-evict: ";
  const struct {
    std::string annotations;
    EvictionConsent consent;
  } rows[] = {
      {"", unstated},
      {safe + "'true'", given},
      {safe + "'false'", refused},
      {safe + "on-completion", refused},
      {"karpenter.sh/do-not-disrupt: 'false'", unstated},
      {"karpenter.sh/do-not-disrupt: 30m", refused},
      {"karpenter.sh/do-not-evict: 'true'", refused},
      {safe + "'true', karpenter.sh/do-not-disrupt: 'true'", refused},
  };
  for (const auto& row : rows) {
    EXPECT_EQ(pod_from({"annotations: {" + row.annotations + "}"}).consent, row.consent) << row.annotations;
  }
}

TEST(PodDecoding, ReadsContainersInOrderWithWhatTheyHold) {
  const Pod pod = pod_from({
      .spec = "initContainers: [{name: setup}, {name: proxy, restartPolicy: Always}], overhead: {cpu: 10m}",
      .status = "containerStatuses: [{name: app, resources: {requests: {cpu: 1, memory: 5}},"
                "allocatedResources: {cpu: 2, memory: 3}}],"
                "initContainerStatuses: [{name: proxy, allocatedResources: {cpu: 1}}, {name: setup, "
                "resources: {}}]",
      .container =
          "resources: {requests: {cpu: 0.25, a/b: 0}, limits: {cpu: 1, memory: 1Ki, a/b: 1, a/gpu: 2}},"
          "resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired},"
          "{resourceName: memory, restartPolicy: RestartContainer}]",
  });
  EXPECT_THAT(
      pod.spec->containers,
      ElementsAre(Container{.name = "setup", .role = ContainerRole::init},
                  Container{.name = "proxy", .role = ContainerRole::sidecar, .allocated = Resources{{1000}}},
                  Container{.name = "app",
                            .requests = {{250}, {1024}, {{"a/gpu", 2}}},
                            .limits = {{1000}, {1024}, {{"a/b", 1}, {"a/gpu", 2}}},
                            .allocated = Resources{{2000}, {5}},
                            .memory_resize_restarts = true}));
  EXPECT_EQ(pod.spec->overhead, Resources{{10}});
}

TEST(PodDecoding, DefaultsAPodLevelRequestOnlyWhereNoContainerAsks) {
  const Pod pod = pod_from(
      {.spec = "resources: {limits: {cpu: 2, memory: 8}}", .container = "resources: {requests: {cpu: 1}}"});
  EXPECT_EQ(pod.spec->pod_requests, (Resources{{0}, {8}}));
  EXPECT_EQ(pod.spec->pod_limits, (Resources{{2000}, {8}}));
  EXPECT_EQ(spec_from("resources: {requests: {cpu: 1}, limits: {cpu: 2}}").pod_requests, Resources{{1000}});
}

TEST(PodDecoding, FindsHostPorts) {
  const auto ports = [](const std::string& host_network) {
    return pod_from(
               {.spec = "hostNetwork: " + host_network +
                        ", initContainers: [{ports: [{hostPort: 1}]},"
                        "{restartPolicy: Always, ports: [{hostPort: 2, hostIP: 0.0.0.0}]}]",
                .container = "ports: [{containerPort: 3}, {hostPort: 4, protocol: UDP, hostIP: 10.0.0.1}]"})
        .spec->host_ports;
  };
  EXPECT_THAT(ports("false"), ElementsAre(HostPort{2}, HostPort{4, "UDP", "10.0.0.1"}));
  EXPECT_THAT(ports("yes"), ElementsAre(HostPort{2}, HostPort{3}, HostPort{4, "UDP", "10.0.0.1"}));
}

TEST(PodDecoding, SortsVolumes) {
  const Pod pod = pod_from({
      .metadata = "uid: u, annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: "
                  "'cache, logs'}",
      .spec = R"(volumes: [{name: host, hostPath: {path: /}}, {name: scratch, emptyDir: {}},
        {name: ram, emptyDir: {medium: Memory}}, {name: cache, emptyDir: {}}, {name: logs, hostPath: {}},
        {name: map, configMap: {}, emptyDir: null}, {name: tmp, ephemeral: {}},
        {persistentVolumeClaim: {claimName: data}}, {persistentVolumeClaim: {claimName: data}},
        {awsElasticBlockStore: {volumeID: 'aws://east/vol-1', readOnly: true}}, {gcePersistentDisk: {pdName: rw}},
        {gcePersistentDisk: {pdName: ro, readOnly: true}}, {iscsi: {iqn: q}},
        {rbd: {image: i, monitors: [a, b], readOnly: true}}])",
  });
  EXPECT_THAT(pod.spec->local_volumes, ElementsAre("host", "scratch"));
  EXPECT_THAT(pod.claims, ElementsAre("data", "p-tmp"));
  EXPECT_THAT(pod.ephemeral_claims, ElementsAre(testing::FieldsAre("p-tmp", "u")));
  EXPECT_THAT(pod.spec->inline_disks,
              ElementsAre(InlineDisk{"ebs.csi.aws.com", "vol-1", false},
                          InlineDisk{"pd.csi.storage.gke.io", "rw", false},
                          InlineDisk{"pd.csi.storage.gke.io", "ro", true}, InlineDisk{"", "iscsi:q", false},
                          InlineDisk{"", "rbd:rbd/i@a", true}, InlineDisk{"", "rbd:rbd/i@b", true}));
}

TEST(PodDecoding, ReadsNodeRules) {
  const PodSpec spec = spec_from(R"(nodeSelector: {pool: a},
    tolerations: [{operator: Exists}, {key: k, value: v, effect: NoExecute}],
    affinity: {nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{},
        {matchExpressions: [{key: g, operator: Gt, values: ['5']}, {key: h, operator: Lt, values: ['9']}],
         matchFields: [{key: metadata.name, operator: NotIn, values: [a]}]}]},
      preferredDuringSchedulingIgnoredDuringExecution: [
        {weight: 7, preference: {matchExpressions: [{key: ssd, operator: Exists}]}}]}})");
  EXPECT_EQ(spec.node_selector, (Labels{{"pool", "a"}}));
  EXPECT_THAT(spec.tolerations, ElementsAre(Toleration{.any_value = true},
                                            Toleration{"k", false, "v", TaintEffect::no_execute}));
  const NodeTerm term{{{"g", Operator::greater_than, {"5"}}, {"h", Operator::less_than, {"9"}}},
                      {{"metadata.name", Operator::not_in, {"a"}}}};
  EXPECT_EQ(spec.node_affinity, (NodeSelector{{}, term}));
  EXPECT_THAT(spec.preferred_nodes, ElementsAre(Preferred<NodeTerm>{7, {{{"ssd", Operator::exists}}}}));
  EXPECT_EQ(spec.unsupported, "");
}

TEST(PodDecoding, ReadsPodAffinityAndSpread) {
  const PodSpec spec = spec_from(R"(affinity: {
      podAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, namespaces: [x], namespaceSelector: {}}],
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 2, podAffinityTerm: {topologyKey: b}}]},
      podAntiAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: c, labelSelector: {}}],
        preferredDuringSchedulingIgnoredDuringExecution: [{weight: 3, podAffinityTerm: {topologyKey: d}}]}},
    topologySpreadConstraints: [
      {topologyKey: e, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [v]},
      {topologyKey: f, maxSkew: 2, minDomains: 3, whenUnsatisfiable: ScheduleAnyway,
       nodeAffinityPolicy: Ignore, nodeTaintsPolicy: Honor}])");
  EXPECT_THAT(spec.affinity, ElementsAre(PodTerm{std::nullopt, "a", {"x"}, Selector{}}));
  EXPECT_THAT(spec.preferred_affinity, ElementsAre(Preferred<PodTerm>{2, {.topology_key = "b"}}));
  EXPECT_THAT(spec.anti_affinity, ElementsAre(PodTerm{Selector{}, "c"}));
  EXPECT_THAT(spec.preferred_anti_affinity, ElementsAre(Preferred<PodTerm>{3, {.topology_key = "d"}}));
  EXPECT_THAT(spec.spread, ElementsAre(SpreadConstraint{Selector{is("v", "2")}, "e"},
                                       SpreadConstraint{std::nullopt, "f", 2, 3, false, false, true}));
}

TEST(PodDecoding, MergesLabelKeysOnce) {
  const auto expression = [](const std::string& op, const std::string& value) {
    return "labelSelector: {matchExpressions: [{key: v, operator: " + op + ", values: ['" + value + "']}]}, ";
  };
  const Requirement other_version{"v", Operator::not_in, {"2"}};
  const struct {
    const char* name;
    std::string term;
    std::optional<Selector> selector;
  } rows[] = {
      {"a key takes the pod's value",
       "labelSelector: {matchLabels: {z: y}}, matchLabelKeys: [v]",
       {{is("v", "2"), is("z", "y")}}},
      {"a key that the pod lacks is skipped", "labelSelector: {}, matchLabelKeys: [absent]", Selector{}},
      {"a null selector stays null", "matchLabelKeys: [v]", std::nullopt},
      {"a merged key is not repeated", expression("In", "2") + "matchLabelKeys: [v]", Selector{is("v", "2")}},
      {"a merged key keeps its old value", expression("In", "1") + "matchLabelKeys: [v]",
       Selector{is("v", "1")}},
      {"a mismatch excludes the pod's value", "labelSelector: {}, mismatchLabelKeys: [v]",
       Selector{other_version}},
      {"a merged mismatch is not repeated", expression("NotIn", "2") + "mismatchLabelKeys: [v]",
       Selector{other_version}},
  };
  for (const auto& row : rows) {
    const PodSpec spec = spec_from(
        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{" + row.term + "}]}}");
    EXPECT_EQ(spec.affinity.at(0).selector, row.selector) << row.name;
  }
}

TEST(PodDecoding, SaysWhatItCannotEvaluate) {
  const struct {
    const char* spec;
    const char* reason;
  } rows[] = {
      {"resourceClaims: [{name: gpu}]", "dynamic resource claims"},
      {"tolerations: [{key: sla, operator: Gt, value: '9'}]", "toleration operator"},
      {"tolerations: [{operator: Exists, effect: NoAdmit}]", "taint effect"},
      {"topologySpreadConstraints: [{labelSelector: {matchExpressions: [{key: a, operator: Gt}]}}]",
       "selector operator"},
      {"affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: ["
       "{matchExpressions: [{key: a, operator: SemverGt}]}]}}}",
       "selector operator"},
  };
  for (const auto& row : rows)
    EXPECT_THAT(spec_from(row.spec).unsupported, HasSubstr(row.reason)) << row.spec;
  EXPECT_EQ(spec_from("resourceClaims: []").unsupported, "");
  const auto spread = [](std::size_t count) {
    return spec_from("topologySpreadConstraints: [" + repeat("{},", count) + "]");
  };
  EXPECT_EQ(spread(100).unsupported, "");
  EXPECT_THAT(spread(101).unsupported, HasSubstr("over 100 topology spread constraints"));
}

}  // namespace
}  // namespace plimsoll
