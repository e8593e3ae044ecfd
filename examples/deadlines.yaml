# Synthetic Jobs with deadlines, in a rush that a fixed cluster cannot serve at once: how many are late?
#   plimsoll simulate examples/deadlines.yaml
version: 1
name: deadlines
duration: 12h
endsWithLastJob: true
seeds: 10

nodes:
  - name: general
    count: 6
    allocatable: {cpu: 8, memory: 32Gi}
  - name: fast
    count: 2
    allocatable: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 2}
    speed: 1.5

autoscaler: {enabled: false}

workloads:
  - name: search
    replicas: 4
    requests: {cpu: 1, memory: 2Gi}
    usage: {cpu: 0.5, memory: 1Gi}  # a pod that used all of its request would be slow on any full node
    latency: 40ms
    latencyTarget: 100ms

jobs:
  # Urgent, and says roughly how long it takes.
  - name: report
    perHour: 60
    until: 2h
    work: [4m, 12m]
    requests: {cpu: [1, 3], memory: [2Gi, 6Gi]}
    deadline: [150%, 250%]
    grace: 2m
    estimate: [80%, 130%]
  # Can wait, and its duration is learnt from its earlier runs.
  - name: export
    perHour: 60
    until: 2h
    work: [20m, 26m]
    requests: {cpu: 2, memory: 4Gi}
    deadline: [400%, 800%]
    recurring: true
  - name: train
    perHour: 2
    until: 2h
    work: [30m, 50m]
    requests: {cpu: 2, memory: 8Gi, nvidia.com/gpu: 1}
    deadline: 400%
    estimate: 100%

policies: [least-allocated, default]
