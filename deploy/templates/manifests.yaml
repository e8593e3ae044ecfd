{{- /* The kustomize manifests that the values choose, in the release's namespace. */}}
{{- $files := list "read-only/role.yaml" "base/rbac.yaml" "base/deployment.yaml" }}
{{- range include "plimsoll.features" . | fromYamlArray }}
  {{- $files = append $files (printf "%s/rbac.yaml" .) }}
{{- end }}
{{- if .Values.webhook.enabled }}
  {{- $files = append $files "base/webhook.yaml" }}
{{- end }}
{{- if .Values.monitoring.enabled }}
  {{- $files = concat $files (list "monitoring/alerts.yaml" "monitoring/pod-monitor.yaml") }}
{{- end }}

{{- $namespace := quote .Release.Namespace }}
{{- $labels := dict "app.kubernetes.io/name" .Chart.Name "app.kubernetes.io/instance" .Release.Name }}
{{- range $file := $files }}
  {{- $text := $.Files.Get $file
        | replace "namespace: plimsoll" (printf "namespace: %s" $namespace)
        | replace "NotIn, values: [plimsoll]" (printf "NotIn, values: [%s]" $namespace) }}
  {{- range regexSplit "\r?\n---\r?\n" $text -1 }}
    {{- $object := fromYaml . }}
    {{- $chosen := ternary $.Values.monitoring.labels dict (hasPrefix "monitoring/" $file) }}
    {{- $_ := set $object.metadata "labels" (merge dict $chosen $labels) }}
    {{- if eq $object.kind "Deployment" }}
      {{- include "plimsoll.adaptDeployment" (list $object $) }}
    {{- else if and (hasSuffix "Role" $object.kind) (not $.Values.webhook.enabled) }}
      {{- include "plimsoll.dropWebhookRights" $object }}
    {{- end }}
---
{{ toYaml $object }}
  {{- end }}
{{- end }}
