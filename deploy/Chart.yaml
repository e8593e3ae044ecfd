# This folder is also a Helm chart. Its templates read the kustomize manifests beside them, so each is written once.
apiVersion: v2
name: plimsoll
description: A second Kubernetes scheduler that packs pods by forecast usage and, when asked, moves and resizes them
type: application
version: 0.1.0
appVersion: 0.1.0
