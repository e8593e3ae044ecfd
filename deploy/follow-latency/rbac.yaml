apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: plimsoll-follow-latency
rules:
  # The original requests are noted on the pod, so that a resize can be undone.
  - apiGroups: [""]
    resources: [pods, pods/resize]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: plimsoll-follow-latency
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: plimsoll-follow-latency}
subjects:
  - {kind: ServiceAccount, name: plimsoll, namespace: plimsoll}
