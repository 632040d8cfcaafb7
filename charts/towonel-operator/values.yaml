global:
  # -- Labels for every object of the chart but the CRDs.
  labels: {}
  # -- Annotations for every object of the chart but the CRDs.
  annotations: {}

image:
  # -- The name that `just image` gives the image. Set this to wherever you pushed it.
  repository: localhost/towonel-operator
  # -- The image's tag. Empty means the chart's appVersion.
  tag: ""
  # -- Always, IfNotPresent or Never.
  pullPolicy: IfNotPresent
# -- Secrets for pulling the operator's image.
imagePullSecrets: []

# -- The operator's pods. Every replica answers reviews. Only the leader writes.
replicas: 2
leaderElection:
  # -- Elects the one replica that writes. When false, at most one replica runs, whatever `replicas` says.
  enabled: true

# -- debug, info, warn or error.
logLevel: info
# -- More variables for the operator, as a container lists them: HTTPS_PROXY and NO_PROXY, for example.
extraEnv: []

towonel:
  # -- The Towonel hub.
  apiURL: https://hub.towonel.dev
  # -- The PEM certificates of a hub with a private CA.
  caBundle: ""
  caConfigMap:
    # -- A ConfigMap in the release's namespace that holds those certificates instead.
    name: ""
    # -- Their key in that ConfigMap.
    key: ca.crt

credentials:
  # -- A Secret in the release's namespace, with the API key for Towonel tunnels that have no apiKeySecretRef.
  existingSecret: ""
  # -- The API key's name in that Secret.
  tokenKey: token

# -- Who may use a tunnel that has no spec.policy: open, or same-namespace.
defaultPolicy: open
# -- The kind of tunnel for a source with no towonel.io/tunnel-kind: towonel, frp, cloudflare or headscale.
defaultTunnelKind: towonel
# -- How long a deleted source's public port stays reserved for its namespace.
portHold: 10m
# -- The Caddy image that ends TLS for a plain-HTTP Service. Empty means the version that the operator pins.
tlsImage: ""
findings:
  # -- Finding codes to refuse at admission.
  deny: []
  # -- Finding codes to stop reporting.
  allow: []

gatewayAPI:
  # -- auto and true read Gateways and routes whenever their CRDs are installed; false ignores them.
  enabled: auto
# -- Where generated agents run. Empty means beside their tunnel.
agentNamespace: ""
defaultAgent:
  # -- Replicas of a newly generated agent. 0 leaves the agent's default.
  replicas: 0
# -- Extra variables for every agent, as NAME: value.
agentEnv: {}
dns:
  # -- What records point at, as REGION: fqdn. Any entry replaces the public hub's defaults.
  edgeTargets: {}

webhook:
  # -- Installs the admission webhooks. Without them the reconciler still makes every check, but kubectl gets no verdict.
  enabled: true
  # -- What happens to a write that concerns us when no replica answers: Ignore admits it, Fail refuses it.
  failurePolicy: Ignore
  # -- Only writes in matching namespaces are reviewed.
  namespaceSelector: {}
  certificate:
    # -- Where the webhooks' certificate comes from: self-issued, cert-manager or secret.
    source: self-issued
    # -- For `secret`: a Secret in the release's namespace with tls.crt, tls.key and ca.crt.
    secretName: ""
    # -- For `cert-manager`: an issuer that fills in ca.crt, as {name, kind, group}. Empty makes a private CA.
    issuerRef: {}

# -- Runs on the node's network, for an API server that cannot reach pod addresses. The three ports must then be free on the node.
hostNetwork: false
ports:
  # -- Where reviews are answered.
  webhook: 9443
  # -- Where /metrics is served.
  metrics: 8080
  # -- Where the probes are served.
  health: 8081

# -- Requests and limits of the operator's container.
resources:
  requests:
    cpu: 10m
    memory: 32Mi
  limits:
    memory: 512Mi

# -- Annotations for the operator's pods.
podAnnotations: {}
# -- Labels for the operator's pods.
podLabels: {}
# -- The pods' priority class.
priorityClassName: ""
# -- The pods' node selector.
nodeSelector: {}
# -- The pods' tolerations.
tolerations: []
# -- The pods' affinity.
affinity: {}
# -- How the pods are spread. Empty prefers different nodes, then different zones.
topologySpreadConstraints: []
podDisruptionBudget:
  # -- Adds a PodDisruptionBudget when there are several replicas.
  enabled: true
# -- The pods' security context. Set runAsUser and runAsGroup to null where the platform assigns them.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
# -- The container's security context.
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

networkPolicy:
  # -- Closes every port but the webhook's and the metrics'. Egress is left alone.
  enabled: false
  # -- NetworkPolicy peers that may reach the webhook. Empty means anyone.
  webhookFrom: []
  # -- NetworkPolicy peers that may reach the metrics. Empty means anyone.
  metricsFrom: []

crds:
  # -- Installs and upgrades the CRDs with the release.
  install: true
  # -- Keep the CRDs, and so every tunnel, when the release is uninstalled.
  keep: true
rbac:
  # -- Creates the operator's roles and their bindings.
  enabled: true
  # -- Lets the built-in roles view, edit and admin read our resources.
  aggregateToView: true
serviceAccount:
  # -- Creates the operator's ServiceAccount.
  create: true
  # -- Its name. Empty means the release's full name.
  name: ""
  # -- Its annotations.
  annotations: {}
agentNodeRBAC:
  # -- The ClusterRole that lets agents with connectivity.autodiscover read nodes.
  create: true

observability:
  metrics:
    serviceMonitor:
      # -- Adds a ServiceMonitor for the operator.
      enabled: false
      # -- How often to scrape.
      interval: 30s
      # -- Labels by which Prometheus selects it.
      additionalLabels: {}
    agentPodMonitor:
      # -- Adds a PodMonitor for Towonel's agents, in every namespace.
      enabled: false
      # -- How often to scrape.
      interval: 30s
      # -- Labels by which Prometheus selects it.
      additionalLabels: {}
    prometheusRule:
      # -- Adds a PrometheusRule with the alerts.
      enabled: false
      # -- Labels by which Prometheus selects it.
      additionalLabels: {}
  dashboards:
    # -- Adds the dashboards, as ConfigMaps for Grafana's sidecar.
    enabled: false
    # -- Their namespace. Empty means the release's.
    namespace: ""
    # -- Their annotations.
    annotations: {}
    # -- Their labels.
    labels: {}
    grafanaOperator:
      # -- Adds GrafanaDashboard objects, and drops the sidecar's label.
      enabled: false
      # -- Lets a Grafana in another namespace import them.
      allowCrossNamespaceImport: true
      # -- Their folder in Grafana.
      folder: ""
      # -- How often they are imported again.
      resyncPeriod: 10m
      # -- Selects the Grafana instance. Required once enabled.
      matchLabels: {}
