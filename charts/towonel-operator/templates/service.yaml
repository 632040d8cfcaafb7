apiVersion: v1
kind: Service
metadata:
  {{- include "towonel.metadata" (list . (include "towonel.fullname" .)) | nindent 2 }}
spec:
  selector:
    {{- include "towonel.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
      protocol: TCP
    {{- if .Values.webhook.enabled }}
    - name: webhook
      port: 443
      targetPort: webhook
      protocol: TCP
    {{- end }}
