{{- if .Values.agentNodeRBAC.create -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: towonel-operator-agent-node-reader
  {{- include "towonel.marks" (list .) | nindent 2 }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
---
# The operator keeps the subjects. Even an empty list here would make each upgrade conflict with it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: towonel-operator-agent-node-reader
  {{- include "towonel.marks" (list .) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: towonel-operator-agent-node-reader
{{- end }}
