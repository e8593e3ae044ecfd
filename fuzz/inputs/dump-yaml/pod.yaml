apiVersion: v1
kind: Pod
metadata:
  name: web-5c4b-k9
  namespace: shop
  creationTimestamp: "2026-01-05T00:00:00Z"
  labels: &labels {app: web, pod-template-hash: 5c4b}
  annotations: {plimsoll.io/deadline: 90m, plimsoll.io/cpu-bounds: 250m-2}
  ownerReferences: [{kind: ReplicaSet, name: web-5c4b, controller: true}]
spec:
  nodeName: a
  initContainers: [{name: proxy, restartPolicy: Always, ports: [{hostPort: 80}]}]
  containers: [{name: app, resources: {limits: &size {cpu: 500m, memory: 1Gi}, requests: {<<: *size, cpu: 0.25}}}]
  tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}]
    podAntiAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - {topologyKey: zone, labelSelector: {matchLabels: *labels}, matchLabelKeys: [app]}
  topologySpreadConstraints: [{topologyKey: zone, maxSkew: 1, labelSelector: {}}]
  volumes: [{name: a, emptyDir: {}}, {name: b, persistentVolumeClaim: {claimName: data}}]
status:
  conditions: [{type: Ready, status: "True"}]
  containerStatuses: [{name: app, allocatedResources: {cpu: 1}}]
