{{- if .Values.rbac.enabled -}}
{{- $name := include "towonel.fullname" . -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  {{- include "towonel.marks" (list .) | nindent 2 }}
rules:
  # Sources, which get a status annotation, and what they refer to.
  - apiGroups: [gateway.networking.k8s.io]
    resources: [gateways, httproutes, grpcroutes, tlsroutes, tcproutes, udproutes]
    verbs: [get, list, watch, patch]
  - apiGroups: [gateway.networking.k8s.io]
    resources: [listenersets]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, patch]
  - apiGroups: [networking.k8s.io]
    resources: [ingressclasses]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [services, services/status]
    verbs: [patch]
  # Our own resources.
  - apiGroups: [towonel.io]
    resources: [towoneltunnels, frptunnels, cloudflaretunnels, headscaletunnels, headscaleusers, octaviatunnels]
    verbs: [get, list, watch, patch]
  - apiGroups: [towonel.io]
    resources: [frpservers, frpvisitors]
    verbs: [get, list, watch]
  - apiGroups: [towonel.io]
    resources: [towonelagents]
    verbs: [get, list, watch, create, patch, update, delete]
  - apiGroups: [towonel.io]
    resources:
      - towoneltunnels/status
      - towonelagents/status
      - frptunnels/status
      - frpservers/status
      - frpvisitors/status
      - cloudflaretunnels/status
      - headscaletunnels/status
      - headscaleusers/status
      - octaviatunnels/status
    verbs: [update]
  # Some clusters ask for this before an agent may own its Deployment.
  - apiGroups: [towonel.io]
    resources: [towonelagents/finalizers]
    verbs: [update]
  # What tunnels and agents are made of.
  - apiGroups: [""]
    resources: [secrets, serviceaccounts, services]
    verbs: [get, list, watch, create, update, delete]
  # A tailscale node patches the Secret with its state, and the operator can grant only what it has.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, create, update, delete]
  - apiGroups: [cert-manager.io]
    resources: [certificates]
    verbs: [get, create, update, delete]
  - apiGroups: [externaldns.k8s.io]
    resources: [dnsendpoints]
    verbs: [get, list, watch, create, update, delete]
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
  # Finds the frpc pods that a route change is pushed to, and the cloudflared pods that confirm one.
  # Annotating a tailscale pod has its kubelet bring the change at once.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, patch]
  # The members of an OctaviaTunnel's load balancers. They are watched only while there is one.
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  # Lets autodiscovering agents read nodes.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterrolebindings]
    resourceNames: [towonel-operator-agent-node-reader]
    verbs: [get, update]
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [towonel-operator-agent-node-reader]
    verbs: [bind]
  {{- if .Values.webhook.enabled }}
  # Keeps caBundle current.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [towonel-operator]
    verbs: [get, list, watch, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  {{- include "towonel.marks" (list .) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "towonel.serviceAccount" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- if .Values.leaderElection.enabled }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- include "towonel.metadata" (list . (print $name "-lease")) | nindent 2 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [towonel-operator.towonel.io]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "towonel.metadata" (list . (print $name "-lease")) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}-lease
subjects:
  - kind: ServiceAccount
    name: {{ include "towonel.serviceAccount" . | quote }}
    namespace: {{ .Release.Namespace | quote }}
{{- end }}
{{- end }}
