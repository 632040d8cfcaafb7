{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "towonel.metadata" (list . (include "towonel.fullname" .)) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "towonel.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    {{- range $port := list "webhook" "metrics" }}
    - ports:
        - port: {{ get $.Values.ports $port }}
          protocol: TCP
      {{- with get $.Values.networkPolicy (print $port "From") }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    {{- end }}
{{- end }}
