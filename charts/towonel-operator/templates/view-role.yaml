{{- if and .Values.rbac.enabled .Values.rbac.aggregateToView -}}
# Whoever may view a namespace may read our resources in it. They name Secrets, and hold none.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "towonel.fullname" . }}-view
  {{- include "towonel.marks" (list . (dict "rbac.authorization.k8s.io/aggregate-to-view" "true")) | nindent 2 }}
rules:
  - apiGroups: [towonel.io]
    resources:
      - towoneltunnels
      - towonelagents
      - frptunnels
      - frpservers
      - frpvisitors
      - cloudflaretunnels
      - headscaletunnels
      - headscaleusers
      - octaviatunnels
    verbs: [get, list, watch]
{{- end }}
