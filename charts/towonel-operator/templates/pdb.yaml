{{- if and .Values.podDisruptionBudget.enabled (gt (include "towonel.replicas" . | int) 1) -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "towonel.metadata" (list . (include "towonel.fullname" .)) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "towonel.selector" . | nindent 6 }}
{{- end }}
