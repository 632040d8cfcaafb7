global:
  # For every object of the chart but the CRDs.
  labels: {}
  annotations: {}

image:
  # The name that `just image` gives it. Set this to wherever you pushed it.
  repository: localhost/towonel-operator
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Every replica answers reviews. Only the leader writes.
replicas: 2
leaderElection:
  # When false, at most one replica runs, whatever `replicas` says.
  enabled: true

# debug, info, warn or error.
logLevel: info
# More variables for the operator, as a container lists them: HTTPS_PROXY and NO_PROXY, for example.
extraEnv: []

towonel:
  apiURL: https://hub.towonel.dev
  # For a hub with a private CA: its PEM certificates, given here or in a ConfigMap of the release's namespace.
  caBundle: ""
  caConfigMap:
    name: ""
    key: ca.crt

# The API key for tunnels that have no apiKeySecretRef: a Secret in the release's namespace.
credentials:
  existingSecret: ""
  tokenKey: token

# Who may use a tunnel that has no spec.policy: open, or same-namespace.
defaultPolicy: open
# The kind of tunnel for a source with no towonel.io/tunnel-kind: towonel, frp, cloudflare or headscale.
defaultTunnelKind: towonel
# How long a deleted source's public port stays reserved for its namespace.
portHold: 10m
# The Caddy image that ends TLS for a plain-HTTP Service. Empty means the version that the operator pins.
tlsImage: ""
# Finding codes to refuse at admission, or to stop reporting.
findings:
  deny: []
  allow: []

gatewayAPI:
  # auto and true read Gateways and routes whenever their CRDs are installed; false ignores them.
  enabled: auto
# Where generated agents run. Empty means beside their tunnel.
agentNamespace: ""
defaultAgent:
  # Replicas of a newly generated agent. 0 leaves the agent's default.
  replicas: 0
# Extra variables for every agent, as NAME: value.
agentEnv: {}
dns:
  # What records point at, as REGION: fqdn. Any entry replaces the public hub's defaults.
  edgeTargets: {}

webhook:
  # Without the webhooks the reconciler still makes every check, but kubectl gets no verdict.
  enabled: true
  # What happens to a write that uses Towonel when no replica answers: Ignore admits it, Fail refuses it.
  failurePolicy: Ignore
  # Only writes in matching namespaces are reviewed.
  namespaceSelector: {}
  certificate:
    # self-issued, cert-manager or secret.
    source: self-issued
    # For `secret`: a Secret in the release's namespace with tls.crt, tls.key and ca.crt.
    secretName: ""
    # For `cert-manager`: an issuer that fills in ca.crt, as {name, kind, group}. Empty makes a private CA.
    issuerRef: {}

# For an API server that cannot reach pod addresses. The three ports must then be free on the node.
hostNetwork: false
ports:
  webhook: 9443
  metrics: 8080
  health: 8081

resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 512Mi

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Empty prefers different nodes, then different zones.
topologySpreadConstraints: []
podDisruptionBudget:
  enabled: true
# Set runAsUser and runAsGroup to null where the platform assigns them.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

networkPolicy:
  # Closes every port but the webhook's and the metrics'. Egress is left alone.
  enabled: false
  # NetworkPolicy peers. Empty means anyone.
  webhookFrom: []
  metricsFrom: []

crds:
  install: true
  # Keep the CRDs, and so every tunnel, when the release is uninstalled.
  keep: true
rbac:
  enabled: true
  # Lets the built-in roles view, edit and admin read tunnels and agents.
  aggregateToView: true
serviceAccount:
  create: true
  # Empty means the release's full name.
  name: ""
  annotations: {}
agentNodeRBAC:
  # The ClusterRole that lets agents with connectivity.autodiscover read nodes.
  create: true

observability:
  metrics:
    serviceMonitor:
      enabled: false
      interval: 30s
      additionalLabels: {}
    agentPodMonitor:
      enabled: false
      interval: 30s
      additionalLabels: {}
    prometheusRule:
      enabled: false
      additionalLabels: {}
  dashboards:
    # ConfigMaps for Grafana's sidecar.
    enabled: false
    # Empty means the release's.
    namespace: ""
    annotations: {}
    labels: {}
    grafanaOperator:
      # Adds GrafanaDashboard objects, and drops the sidecar's label.
      enabled: false
      allowCrossNamespaceImport: true
      folder: ""
      resyncPeriod: 10m
      # Selects the Grafana instance. Required once enabled.
      matchLabels: {}
