{{- with .Values.observability.dashboards }}
{{- $dashboards := . }}
{{- $operator := .grafanaOperator }}
{{- $namespace := .namespace | default $.Release.Namespace }}
{{- if .enabled }}
{{- range $name, $file := dict "towonel-operator-agent-dashboard" "towonel-agent.json" "towonel-operator-dashboard" "towonel-operator.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  {{- $labels := merge dict $dashboards.labels (ternary dict (dict "grafana_dashboard" "1") $operator.enabled) }}
  {{- include "towonel.marks" (list $ $labels $dashboards.annotations) | nindent 2 }}
data:
  {{ $file }}: |
    {{- $.Files.Get (print "dashboards/" $file) | trim | nindent 4 }}
{{- if $operator.enabled }}
{{- if not $operator.matchLabels }}
{{- fail "set observability.dashboards.grafanaOperator.matchLabels to the labels of your Grafana" }}
{{- end }}
---
apiVersion: grafana.integreatly.org/v1beta1
kind: GrafanaDashboard
metadata:
  name: {{ $name }}
  namespace: {{ quote $namespace }}
  {{- include "towonel.marks" (list $ $dashboards.labels) | nindent 2 }}
spec:
  allowCrossNamespaceImport: {{ $operator.allowCrossNamespaceImport }}
  resyncPeriod: {{ quote $operator.resyncPeriod }}
  {{- with $operator.folder }}
  folder: {{ quote . }}
  {{- end }}
  instanceSelector:
    matchLabels:
      {{- toYaml $operator.matchLabels | nindent 6 }}
  configMapRef:
    name: {{ $name }}
    key: {{ $file }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
