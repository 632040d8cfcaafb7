{{- if .Values.agentNodeRBAC.create -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: towonel-operator-agent-node-reader
  labels:
    {{- include "towonel.labels" . | nindent 4 }}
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
  labels:
    {{- include "towonel.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: towonel-operator-agent-node-reader
{{- end }}
