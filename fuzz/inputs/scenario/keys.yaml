version: 1
duration: 6h
seeds: 2
nodes:
- {name: a, count: 3, spare: 1, allocatable: {cpu: 8, memory: 32Gi}, watts: [60, 190], price: 0.4, speed: 1.5,
   failures: [{node: 0, at: 1h, lasts: 30m}]}
workloads:
- name: web
  replicas: [2, 4]
  requests: {cpu: [500m, 2], memory: 2Gi}
  limits: {memory: 150%}
  usage: {cpu: {level: 50%, daily: 60%, peakHour: [12, 16], noise: 5%}, memory: 1Gi}
  scaling: {minReplicas: 2, maxReplicas: 12, cpuTarget: 500m}
  latency: 40ms
jobs: [{name: build, perHour: 60, work: [5m, 25m], requests: {cpu: 1, memory: 1Gi}, deadline: 200%}]
flows: [{from: web, to: web, bytesPerSecond: 2M}]
fatTree: {ports: 4}
faults: {lostCommands: 1%}
policies: [default, {name: moved, policy: default, run: {rebalance: true}}]
