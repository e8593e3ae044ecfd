apiVersion: v1
items:
- kind: Node
  metadata: {name: a, labels: {plimsoll.io/speed: "1.5"}}
  spec: {taints: [{key: spot, effect: NoSchedule}]}
  status: {allocatable: {cpu: 4, memory: 16Gi}}
- kind: Deployment
  metadata: {name: web, annotations: {plimsoll.io/depends-on: cart=2M}}
  spec: {replicas: 2, strategy: {type: Recreate}, template: {spec: {containers: [{name: app}]}}}
- kind: Job
  metadata: {name: night-1, ownerReferences: [{kind: CronJob, name: night, controller: true}]}
  spec: {completions: 2, parallelism: 1}
  status: {startTime: "2026-01-05T00:00:00Z", completionTime: "2026-01-05T01:00:00Z"}
- kind: PodDisruptionBudget
  metadata: {name: web}
  spec: {selector: {matchLabels: {app: web}}}
  status: {disruptionsAllowed: 1, currentHealthy: 2, desiredHealthy: 1}
- kind: LimitRange
  metadata: {name: usual}
  spec: {limits: [{type: Container, default: {cpu: 1}, maxLimitRequestRatio: {cpu: 2}}]}
- kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {scaleTargetRef: {kind: Deployment, name: web}, metrics: [{resource: {target: {type: Utilization}}}]}
- {kind: Service, metadata: {name: web}, spec: {selector: {app: web}, trafficDistribution: PreferClose}}
- {kind: PriorityClass, metadata: {name: high}, value: 1000, globalDefault: true}
- {kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: v, resources: {requests: {storage: 1Gi}}}}
- {kind: PersistentVolume, metadata: {name: v}, spec: {csi: {driver: d, volumeHandle: h}, capacity: {storage: 1Gi}}}
- {kind: StorageClass, metadata: {name: s}, provisioner: d, volumeBindingMode: WaitForFirstConsumer}
- {kind: CSINode, metadata: {name: a}, spec: {drivers: [{name: d, allocatable: {count: 25}}]}}
kind: List
