# With these defaults plimsoll binds the pods that name it, and preempts by priority. It moves and resizes nothing.

image:
  # Required. No image is published: build the Dockerfile of this folder, and push it to your own registry.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# As in a pod: [{name: my-registry}]
imagePullSecrets: []

# Log each write instead of making it. Pods that name plimsoll then stay pending.
dryRun: false

prometheus:
  # Where to read past usage and traffic. Without it, pods are charged their requests.
  url: ""
  # A Secret of yours, in plimsoll's namespace, that holds a bearer token.
  tokenSecret:
    name: ""
    key: token

# Move pods, and cordon the nodes that they leave.
rebalance:
  enabled: false
# Change the requests of plimsoll's own pods in place. Needs prometheus.url.
resize:
  enabled: false
# Shift CPU between those pods by their latency targets. Needs prometheus.url.
followLatency:
  enabled: false
# Move and resize only in these namespaces. Empty means all.
namespaces: []

# Give plimsoll the new pods of namespaces labelled plimsoll.io/schedule=true.
webhook:
  enabled: false

# A PodMonitor and alerts, for the Prometheus Operator.
monitoring:
  enabled: false
  # By which your Prometheus selects them.
  labels: {}

# More flags of `plimsoll run`, such as --risk=0.05%. They arrive as written: $(NAME) is not expanded.
extraArgs: []

replicas: 2
# Merged over requests of 100m and 256Mi, with no limits.
resources: {}
# These are added to the pod as they are.
env: []
volumes: []
volumeMounts: []
nodeSelector: {}
tolerations: []
affinity: {}
podAnnotations: {}
podLabels: {}
