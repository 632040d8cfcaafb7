{{/* Names and the selector are those of the Go operator's chart, so its releases upgrade in place. */}}
{{- define "towonel.name" -}}
{{- (.Values.global | default dict).nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "towonel.fullname" -}}
{{- $name := include "towonel.name" . -}}
{{- $full := ternary .Release.Name (printf "%s-%s" .Release.Name $name) (contains $name .Release.Name) -}}
{{- (.Values.global | default dict).fullnameOverride | default $full | trunc 63 | trimSuffix "-" -}}
{{- end -}}

{{- define "towonel.selector" -}}
app.kubernetes.io/name: {{ include "towonel.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/controller: main
{{- end -}}

{{- define "towonel.labels" -}}
app.kubernetes.io/name: {{ include "towonel.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Labels and annotations. Takes (list $), then optionally more labels, then more annotations. */}}
{{- define "towonel.marks" -}}
{{- $root := first . -}}
{{- $given := concat (rest .) (list dict dict) -}}
{{- $global := $root.Values.global | default dict -}}
{{- $ours := dict "labels" (include "towonel.labels" $root | fromYaml) "annotations" dict -}}
{{- $marks := dict -}}
{{- range $index, $field := list "labels" "annotations" -}}
{{- $all := dict -}}
{{- range list (get $global $field | default dict) (get $ours $field) (index $given $index | default dict) -}}
{{- range $key, $value := . }}{{ $_ := set $all $key (toString $value) }}{{ end -}}
{{- end -}}
{{- with $all }}{{ $_ := set $marks $field . }}{{ end -}}
{{- end -}}
{{- toYaml $marks -}}
{{- end -}}

{{/* Takes (list $ name), then what towonel.marks takes. */}}
{{- define "towonel.metadata" -}}
name: {{ index . 1 | quote }}
namespace: {{ (first .).Release.Namespace | quote }}
{{ include "towonel.marks" (prepend (slice . 2) (first .)) }}
{{- end -}}

{{- define "towonel.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (include "towonel.fullname" .) -}}
{{- end -}}

{{/* Two replicas with no election would both write. */}}
{{- define "towonel.replicas" -}}
{{- ternary (int .Values.replicas) (min 1 (int .Values.replicas)) .Values.leaderElection.enabled -}}
{{- end -}}

{{/* The Secret to mount, or nothing when the operator issues its own certificate. */}}
{{- define "towonel.certificateSecret" -}}
{{- $certificate := .Values.webhook.certificate -}}
{{- if not .Values.webhook.enabled -}}
{{- else if eq $certificate.source "secret" -}}
{{- required "webhook.certificate.source is secret, so set webhook.certificate.secretName" $certificate.secretName -}}
{{- else if $certificate.secretName -}}
{{- fail "webhook.certificate.secretName needs webhook.certificate.source=secret" -}}
{{- else if eq $certificate.source "cert-manager" -}}
{{- include "towonel.fullname" . }}-webhook-tls
{{- end -}}
{{- end -}}

{{- define "towonel.args" -}}
- serve
- --metrics-bind-address=:{{ .Values.ports.metrics }}
- --health-probe-bind-address=:{{ .Values.ports.health }}
- --leader-elect={{ .Values.leaderElection.enabled }}
- --zap-log-level={{ .Values.logLevel }}
- {{ print "--towonel-api-url=" .Values.towonel.apiURL | quote }}
- --enable-gateway-api={{ .Values.gatewayAPI.enabled }}
- --default-policy={{ .Values.defaultPolicy }}
{{- with .Values.defaultTunnelKind }}
- --default-tunnel-kind={{ . }}
{{- end }}
- --port-hold={{ .Values.portHold }}
{{- with .Values.tlsImage }}
- {{ print "--tls-image=" . | quote }}
{{- end }}
{{- if .Values.webhook.enabled }}
- --webhook-bind-address=:{{ .Values.ports.webhook }}
- --shutdown-delay=5
{{- else }}
- --webhook-bind-address=0
{{- end }}
{{- if include "towonel.certificateSecret" . }}
- --webhook-cert-dir=/etc/towonel/webhook
{{- end }}
{{- if or .Values.towonel.caBundle .Values.towonel.caConfigMap.name }}
- --towonel-ca-file=/etc/towonel/hub/ca.crt
{{- end }}
{{- with .Values.agentNamespace }}
- {{ print "--agent-namespace=" . | quote }}
{{- end }}
{{- with .Values.defaultAgent.replicas }}
- --default-agent-replicas={{ int . }}
{{- end }}
{{- range $name, $value := .Values.agentEnv }}
- {{ print "--agent-env=" $name "=" (ternary $value (toJson $value) (kindIs "string" $value)) | toJson }}
{{- end }}
{{- range $region, $target := .Values.dns.edgeTargets }}
- {{ print "--dns-edge-target=" $region "=" $target | quote }}
{{- end }}
{{- range .Values.findings.deny }}
- --deny={{ . }}
{{- end }}
{{- range .Values.findings.allow }}
- --allow={{ . }}
{{- end }}
{{- end -}}
