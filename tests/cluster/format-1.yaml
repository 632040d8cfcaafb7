# What a release of stored format 1 left in a cluster. Never edit it to suit a later release.
# The words in capitals stand for what a hub and an API server assign, and the held port's time is moved ahead.
apiVersion: towonel.io/v1alpha1
kind: TowonelTunnel
metadata:
  finalizers: [towonel-operator.towonel.io/finalizer]
  name: edge
  namespace: net
spec:
  deletionPolicy: Delete
  dns: {cnameTarget: edge.example.net, defaultTTL: 300, mode: DNSEndpoint}
  region: EU
  tokenExpiry: 0
status:
  authorizedHostnames: [shop.example.com]
  conditions:
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: 'the invite is in place; routes: 3 ready, 1 held', observedGeneration: 1, reason: Ready, status: 'True', type: Ready}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the hub holds the invite, observedGeneration: 1, reason: Synced, status: 'True', type: InviteIssued}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the token never expires, observedGeneration: 1, reason: NotExpiring, status: 'False', type: TokenExpiringSoon}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the invite has the spec's regions and expiry, observedGeneration: 1, reason: Synced, status: 'True', type: InviteUpToDate}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the invite holds every hostname, observedGeneration: 1, reason: Synced, status: 'True', type: HostnamesSynced}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the hub holds every port, observedGeneration: 1, reason: Synced, status: 'True', type: PortsReserved}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: every region has an edge, observedGeneration: 1, reason: Synced, status: 'True', type: RegionEndpointsAvailable}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: 1 records are published, observedGeneration: 1, reason: Synced, status: 'True', type: DNSEndpointSynced}
  - {lastTransitionTime: '2026-12-25T18:05:53Z', message: every agent runs the current routes, observedGeneration: 1, reason: Available, status: 'True', type: AgentsAvailable}
  dnsRecords:
  - {hostname: shop.example.com, target: edge.example.net, type: CNAME}
  edges: ['203.0.113.7:51820']
  inviteId: INVITE_ID
  observedGeneration: 1
  phase: Ready
  portAllocations:
  - edge:
      addresses: ['203.0.113.7:51820']
      nodeId: 5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5
    listenPort: 10001
    name: git
    protocol: tcp
  - edge:
      addresses: ['203.0.113.7:51820']
      nodeId: 5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5a4db0c5
    listenPort: 7777
    name: play
    protocol: udp
  regionEndpoints:
  - addresses: [203.0.113.7]
    region: EU
    role: primary
  routes:
  - hostname: shop.example.com
    origin: shop.web.svc:443
    protocol: https
    sources: [Service/web/shop]
    state: Ready
  - address: 203.0.113.7
    name: git
    origin: git.web.svc:22
    port: 10001
    protocol: tcp
    sources: [Service/web/git]
    state: Ready
  - address: 203.0.113.7
    name: play
    origin: game.web.svc:7777
    port: 7777
    protocol: udp
    sources: [Service/web/game]
    state: Ready
  - address: 203.0.113.7
    name: old
    origin: old.web.svc:22
    port: 10000
    protocol: tcp
    sources: [Service/web/old]
    state: Held
    until: '2100-01-01T00:00:00Z'
  summary: 3 ready, 1 held
  tenantId: TENANT_ID
  tokenSecretRef: {name: edge-token, namespace: net}
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {towonel.io/invite-id: INVITE_ID}
  labels: {app.kubernetes.io/part-of: towonel-operator}
  name: edge-token
  namespace: net
type: Opaque
stringData: {token: THE_TOKEN}
---
apiVersion: towonel.io/v1alpha1
kind: TowonelAgent
metadata:
  annotations: {towonel.io/auto-created: 'true'}
  labels: {app.kubernetes.io/managed-by: towonel-operator, app.kubernetes.io/part-of: towonel-operator}
  name: net-edge-649f3160
  namespace: net
spec:
  mode: Managed
  services:
  - {edgeTLSMode: passthrough, hostname: shop.example.com, origin: 'shop.web.svc:443'}
  tcp:
  - {name: git, origin: 'git.web.svc:22'}
  tunnelRef: {name: edge, namespace: net}
  udp:
  - {name: play, origin: 'game.web.svc:7777', preferredPort: 7777}
  workload: {replicas: 1}
status:
  conditions:
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the tunnel's token is there, observedGeneration: 2, reason: Ready, status: 'True', type: TunnelReady}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: every TCP and UDP route has its public port, observedGeneration: 2, reason: Synced, status: 'True', type: PortsAllocated}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the Deployment has the current routes, observedGeneration: 2, reason: Rendered, status: 'True', type: ConfigRendered}
  - {lastTransitionTime: '2026-12-25T18:05:51Z', message: the Deployment is available, observedGeneration: 2, reason: Available, status: 'True', type: WorkloadAvailable}
  observedConfigHash: a14c639355e68d09f82f4293aa88fc8be9d2ddc2a11066e8422ce865e34f3de0
  observedGeneration: 2
  phase: Ready
  renderedSecretRef: {name: net-edge-649f3160-token, namespace: net}
---
apiVersion: v1
kind: Secret
metadata:
  annotations: {towonel.io/invite-id: INVITE_ID}
  labels: {app.kubernetes.io/part-of: towonel-operator}
  name: net-edge-649f3160-token
  namespace: net
  ownerReferences:
  - {apiVersion: towonel.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: TowonelAgent, name: net-edge-649f3160, uid: AGENT_UID}
type: Opaque
stringData: {token: THE_TOKEN}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  labels: {app.kubernetes.io/instance: net-edge-649f3160, app.kubernetes.io/name: towonel-agent, app.kubernetes.io/part-of: towonel-operator}
  name: net-edge-649f3160
  namespace: net
  ownerReferences:
  - {apiVersion: towonel.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: TowonelAgent, name: net-edge-649f3160, uid: AGENT_UID}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations: {deployment.kubernetes.io/revision: '2', towonel.io/owner-tunnel-ref: net/edge, towonel.io/rendered: e2356637d1587449/2}
  labels: {app.kubernetes.io/instance: net-edge-649f3160, app.kubernetes.io/name: towonel-agent, app.kubernetes.io/part-of: towonel-operator}
  name: net-edge-649f3160
  namespace: net
  ownerReferences:
  - {apiVersion: towonel.io/v1alpha1, blockOwnerDeletion: true, controller: true, kind: TowonelAgent, name: net-edge-649f3160, uid: AGENT_UID}
spec:
  progressDeadlineSeconds: 300
  replicas: 1
  revisionHistoryLimit: 2
  selector:
    matchLabels: {app.kubernetes.io/instance: net-edge-649f3160, app.kubernetes.io/name: towonel-agent}
  strategy:
    rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}
    type: RollingUpdate
  template:
    metadata:
      annotations: {towonel.io/config-hash: a14c639355e68d09f82f4293aa88fc8be9d2ddc2a11066e8422ce865e34f3de0}
      labels: {app.kubernetes.io/instance: net-edge-649f3160, app.kubernetes.io/name: towonel-agent, app.kubernetes.io/part-of: towonel-operator}
    spec:
      automountServiceAccountToken: false
      containers:
      - env:
        - {name: TOWONEL_AGENT_SERVICES, value: '[{"hostname":"shop.example.com","origin":"shop.web.svc:443"}]'}
        - {name: TOWONEL_AGENT_TCP_SERVICES, value: '[{"name":"git","listen_port":10001,"origin":"git.web.svc:22"}]'}
        - {name: TOWONEL_AGENT_UDP_SERVICES, value: '[{"name":"play","listen_port":7777,"origin":"game.web.svc:7777"}]'}
        - {name: TOWONEL_AGENT_HEALTH_LISTEN_ADDR, value: '0.0.0.0:9090'}
        - name: TOWONEL_INVITE_TOKEN
          valueFrom:
            secretKeyRef: {key: token, name: net-edge-649f3160-token}
        image: codeberg.org/towonel/towonel-agent:1.13.4
        imagePullPolicy: IfNotPresent
        livenessProbe:
          failureThreshold: 3
          httpGet: {path: /healthz, port: 9090, scheme: HTTP}
          periodSeconds: 10
          successThreshold: 1
          timeoutSeconds: 1
        name: towonel-agent
        ports:
        - {containerPort: 9090, name: metrics, protocol: TCP}
        readinessProbe:
          failureThreshold: 10
          httpGet: {path: /readyz, port: 9090, scheme: HTTP}
          periodSeconds: 3
          successThreshold: 1
          timeoutSeconds: 1
        resources:
          limits: {memory: 512Mi}
          requests: {memory: 128Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          readOnlyRootFilesystem: true
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      enableServiceLinks: false
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext:
        fsGroup: 10001
        runAsGroup: 10001
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      serviceAccount: net-edge-649f3160
      serviceAccountName: net-edge-649f3160
      terminationGracePeriodSeconds: 30
---
apiVersion: externaldns.k8s.io/v1alpha1
kind: DNSEndpoint
metadata:
  annotations: {towonel.io/owner-tunnel-ref: net/edge}
  labels: {app.kubernetes.io/managed-by: towonel-operator, towonel.io/owner-tunnel: 649f3160c0c9c481}
  name: towonel.net.edge
  namespace: net
spec:
  endpoints:
  - dnsName: shop.example.com
    recordTTL: 300
    recordType: CNAME
    targets: [edge.example.net]
---
apiVersion: v1
kind: Service
metadata:
  annotations: {towonel.io/generated-agent: '{"apiVersion":"towonel.io/v1alpha1","kind":"TowonelAgent","metadata":{"annotations":{"towonel.io/auto-created":"true"},"labels":{"app.kubernetes.io/managed-by":"towonel-operator","app.kubernetes.io/part-of":"towonel-operator"},"name":"net-edge-649f3160","namespace":"net"},"spec":{"tunnelRef":{"name":"edge","namespace":"net"},"mode":"Managed","services":[{"hostname":"shop.example.com","origin":"shop.web.svc:443","edgeTLSMode":"passthrough"}]}}',
    towonel.io/hostname: shop.example.com, towonel.io/status: Ready, towonel.io/tunnel: 'true'}
  name: shop
  namespace: web
spec:
  ports:
  - {name: https, port: 443, protocol: TCP, targetPort: 443}
  selector: {app: web}
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  annotations: {towonel.io/generated-agent: '{"apiVersion":"towonel.io/v1alpha1","kind":"TowonelAgent","metadata":{"annotations":{"towonel.io/auto-created":"true"},"labels":{"app.kubernetes.io/managed-by":"towonel-operator","app.kubernetes.io/part-of":"towonel-operator"},"name":"net-edge-649f3160","namespace":"net"},"spec":{"tunnelRef":{"name":"edge","namespace":"net"},"mode":"Managed","tcp":[{"name":"git","origin":"git.web.svc:22"}]}}',
    towonel.io/protocol: tcp, towonel.io/status: Ready, towonel.io/tunnel: 'true'}
  name: git
  namespace: web
spec:
  ports:
  - {port: 22, protocol: TCP, targetPort: 22}
  selector: {app: git}
  type: ClusterIP
---
apiVersion: v1
kind: Service
metadata:
  annotations: {towonel.io/generated-agent: '{"apiVersion":"towonel.io/v1alpha1","kind":"TowonelAgent","metadata":{"annotations":{"towonel.io/auto-created":"true"},"labels":{"app.kubernetes.io/managed-by":"towonel-operator","app.kubernetes.io/part-of":"towonel-operator"},"name":"net-edge-649f3160","namespace":"net"},"spec":{"tunnelRef":{"name":"edge","namespace":"net"},"mode":"Managed","udp":[{"name":"play","origin":"game.web.svc:7777","preferredPort":7777}]}}',
    towonel.io/status: Ready}
  name: game
  namespace: web
spec:
  allocateLoadBalancerNodePorts: false
  loadBalancerClass: towonel.io/tunnel
  ports:
  - {name: play, port: 7777, protocol: UDP, targetPort: 7777}
  selector: {app: game}
  type: LoadBalancer
status:
  loadBalancer:
    ingress:
    - {ip: 203.0.113.7, ipMode: Proxy}
