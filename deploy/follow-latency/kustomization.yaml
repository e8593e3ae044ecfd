# Lets plimsoll shift CPU between its own pods by their latency targets. It needs --prometheus.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target: {kind: Deployment, name: plimsoll}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --follow-latency}
