{{- /* How the values change the manifests. They go into parsed objects, never into YAML text, so they stay text. */}}

{{- /* The features that are on. Each is both a flag and a folder with its rights. */}}
{{- define "plimsoll.features" }}
  {{- $features := list }}
  {{- range $value, $feature := dict "rebalance" "rebalance" "resize" "resize" "followLatency" "follow-latency" }}
    {{- if (get $.Values $value).enabled }}
      {{- if and (ne $value "rebalance") (not $.Values.prometheus.url) }}
        {{- fail (printf "%s.enabled needs prometheus.url" $value) }}
      {{- end }}
      {{- $features = append $features $feature }}
    {{- end }}
  {{- end }}
  {{- toYaml $features }}
{{- end }}

{{- /* The flags that the values add. */}}
{{- define "plimsoll.flags" }}
  {{- $flags := list }}
  {{- range include "plimsoll.features" . | fromYamlArray }}
    {{- $flags = append $flags (printf "--%s" .) }}
  {{- end }}
  {{- range .Values.namespaces }}
    {{- $flags = append $flags (printf "--namespace=%s" .) }}
  {{- end }}
  {{- with .Values.prometheus.url }}
    {{- $flags = append $flags (printf "--prometheus=%s" .) }}
  {{- end }}
  {{- if .Values.dryRun }}
    {{- $flags = append $flags "--dry-run" }}
  {{- end }}
  {{- range .Values.extraArgs }}
    {{- if regexMatch "^--(scheduler-name|home-namespace|listen|webhook-listen)(=|$)" . }}
      {{- fail (printf "extraArgs may not hold %s: the chart's rights and probes depend on it" .) }}
    {{- end }}
    {{- $flags = append $flags . }}
  {{- end }}
  {{- /* The kubelet would expand $(NAME), and reads $$ as one $. */}}
  {{- toJson $flags | replace "$" "$$" }}
{{- end }}

{{- define "plimsoll.adaptDeployment" }}
  {{- $spec := (first .).spec }}
  {{- $root := last . }}
  {{- $values := $root.Values }}
  {{- $pod := $spec.template }}
  {{- $container := first $pod.spec.containers }}

  {{- $_ := set $spec "replicas" $values.replicas }}
  {{- $repository := required "set image.repository to your own build of deploy/Dockerfile" $values.image.repository }}
  {{- $_ = set $container "image" (printf "%s:%s" $repository (default $root.Chart.AppVersion $values.image.tag)) }}
  {{- $_ = set $container "imagePullPolicy" $values.image.pullPolicy }}

  {{- $args := list }}
  {{- range $container.args }}
    {{- if or $values.webhook.enabled (not (hasPrefix "--webhook-" .)) }}
      {{- $args = append $args . }}
    {{- end }}
  {{- end }}
  {{- $_ = set $container "args" (concat $args (include "plimsoll.flags" $root | fromJsonArray)) }}

  {{- $env := $values.env }}
  {{- if $values.prometheus.tokenSecret.name }}
    {{- $source := dict "secretKeyRef" $values.prometheus.tokenSecret }}
    {{- $env = append (default list $env) (dict "name" "PLIMSOLL_PROMETHEUS_TOKEN" "valueFrom" $source) }}
  {{- end }}

  {{- $_ = mergeOverwrite $container (pick $values "resources" "volumeMounts") (dict "env" $env) }}
  {{- $_ = mergeOverwrite $pod.spec (pick $values "imagePullSecrets" "volumes" "nodeSelector" "tolerations" "affinity") }}
  {{- /* The selector's label wins. */}}
  {{- $_ = merge $pod.metadata (dict "labels" $values.podLabels "annotations" $values.podAnnotations) }}
{{- end }}

{{- define "plimsoll.dropWebhookRights" }}
  {{- $rules := list }}
  {{- range .rules }}
    {{- if without .resources "mutatingwebhookconfigurations" "secrets" }}
      {{- $rules = append $rules . }}
    {{- end }}
  {{- end }}
  {{- $_ := set . "rules" $rules }}
{{- end }}
