{{- with .Values.observability.metrics.serviceMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "towonel.metadata" (list $ (include "towonel.fullname" $) .additionalLabels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- omit (include "towonel.selector" $ | fromYaml) "app.kubernetes.io/controller" | toYaml | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ quote .interval }}
{{- end }}
{{- end }}
{{- with .Values.observability.metrics.agentPodMonitor }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "towonel.metadata" (list $ "towonel-operator-agents" .additionalLabels) | nindent 2 }}
spec:
  jobLabel: app.kubernetes.io/name
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      app.kubernetes.io/name: towonel-agent
      app.kubernetes.io/part-of: towonel-operator
  podMetricsEndpoints:
    - port: metrics
      interval: {{ quote .interval }}
{{- end }}
{{- end }}
