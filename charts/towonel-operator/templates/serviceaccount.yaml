{{- if .Values.serviceAccount.create -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "towonel.metadata" (list . (include "towonel.serviceAccount" .) dict .Values.serviceAccount.annotations) | nindent 2 }}
{{- end }}
