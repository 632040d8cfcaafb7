# Made by `just generate` from charts/towonel-operator. Do not edit.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "towonel-operator"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "towonel-operator"
      app.kubernetes.io/instance: "towonel-operator"
      app.kubernetes.io/controller: main
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "towonel-operator"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: towonel-operator-agent-node-reader
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: towonel-operator
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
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
  # Keeps caBundle current.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations, mutatingwebhookconfigurations]
    resourceNames: [towonel-operator]
    verbs: [get, list, watch, patch]
---
# Whoever may view a namespace may read our resources in it. They name Secrets, and hold none.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: towonel-operator-view
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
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
---
# The operator keeps the subjects. Even an empty list here would make each upgrade conflict with it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: towonel-operator-agent-node-reader
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: towonel-operator-agent-node-reader
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: towonel-operator
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: towonel-operator
subjects:
  - kind: ServiceAccount
    name: "towonel-operator"
    namespace: "towonel-system"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "towonel-operator-lease"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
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
  name: "towonel-operator-lease"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: towonel-operator-lease
subjects:
  - kind: ServiceAccount
    name: "towonel-operator"
    namespace: "towonel-system"
---
apiVersion: v1
kind: Service
metadata:
  name: "towonel-operator"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
spec:
  selector:
    app.kubernetes.io/name: "towonel-operator"
    app.kubernetes.io/instance: "towonel-operator"
    app.kubernetes.io/controller: main
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
      protocol: TCP
    - name: webhook
      port: 443
      targetPort: webhook
      protocol: TCP
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "towonel-operator"
  namespace: "towonel-system"
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 2
  # Gives kube-proxy time to route to a new pod, so `helm --wait` returns with admission in effect.
  minReadySeconds: 3
  revisionHistoryLimit: 3
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: "towonel-operator"
      app.kubernetes.io/instance: "towonel-operator"
      app.kubernetes.io/controller: main
  template:
    metadata:
      labels:
        app.kubernetes.io/controller: main
        app.kubernetes.io/instance: towonel-operator
        app.kubernetes.io/name: towonel-operator
    spec:
      serviceAccountName: "towonel-operator"
      automountServiceAccountToken: true
      enableServiceLinks: false
      securityContext:
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "towonel-operator"
              app.kubernetes.io/instance: "towonel-operator"
              app.kubernetes.io/controller: main
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "towonel-operator"
              app.kubernetes.io/instance: "towonel-operator"
              app.kubernetes.io/controller: main
      containers:
        - name: main
          image: "localhost/towonel-operator:0.1.0"
          imagePullPolicy: IfNotPresent
          args:
            - serve
            - --metrics-bind-address=:8080
            - --health-probe-bind-address=:8081
            - --leader-elect=true
            - --zap-log-level=info
            - "--towonel-api-url=https://hub.towonel.dev"
            - --enable-gateway-api=auto
            - --default-policy=open
            - --default-tunnel-kind=towonel
            - --port-hold=10m
            - --webhook-bind-address=:9443
            - --shutdown-delay=5
          env:
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_IPS
              valueFrom:
                fieldRef:
                  fieldPath: status.podIPs
          ports:
            - name: health
              containerPort: 8081
              protocol: TCP
            - name: metrics
              containerPort: 8080
              protocol: TCP
            - name: webhook
              containerPort: 9443
              protocol: TCP
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: towonel-operator
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /mutate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '[object, oldObject].exists(o, o != null && ((has(o.metadata.annotations)
        && o.metadata.annotations.exists(k, k.startsWith(''towonel.io/'') && !(k in
        [''towonel.io/status'', ''towonel.io/generated-agent'', ''towonel.io/address''])))
        || (has(o.spec) && has(o.spec.loadBalancerClass) && o.spec.loadBalancerClass.startsWith(''towonel.io/''))))'
      name: uses-towonel
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: sources.mutate.towonel.io
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - services
    - apiGroups:
      - gateway.networking.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - gateways
      - listenersets
      - httproutes
      - grpcroutes
      - tlsroutes
      - tcproutes
      - udproutes
    - apiGroups:
      - networking.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - ingresses
    sideEffects: None
    timeoutSeconds: 5
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /mutate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: request.kind.kind.endsWith('Tunnel')
      name: is-a-tunnel
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: resources.mutate.towonel.io
    reinvocationPolicy: IfNeeded
    rules:
    - apiGroups:
      - towonel.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - '*'
    sideEffects: None
    timeoutSeconds: 5
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: towonel-operator
  labels:
    app.kubernetes.io/instance: towonel-operator
    app.kubernetes.io/name: towonel-operator
    app.kubernetes.io/version: 0.1.0
webhooks:
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /validate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '[object, oldObject].exists(o, o != null && ((has(o.metadata.annotations)
        && o.metadata.annotations.exists(k, k.startsWith(''towonel.io/'') && !(k in
        [''towonel.io/status'', ''towonel.io/generated-agent'', ''towonel.io/address''])))
        || (has(o.spec) && has(o.spec.loadBalancerClass) && o.spec.loadBalancerClass.startsWith(''towonel.io/''))))'
      name: uses-towonel
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: sources.validate.towonel.io
    rules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - services
    - apiGroups:
      - gateway.networking.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - gateways
      - listenersets
      - httproutes
      - grpcroutes
      - tlsroutes
      - tcproutes
      - udproutes
    - apiGroups:
      - networking.k8s.io
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - ingresses
      - ingressclasses
    sideEffects: None
    timeoutSeconds: 5
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /validate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: resources.validate.towonel.io
    rules:
    - apiGroups:
      - towonel.io
      apiVersions:
      - v1alpha1
      operations:
      - CREATE
      - UPDATE
      resources:
      - '*'
    sideEffects: None
    timeoutSeconds: 5
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /validate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: '![object, oldObject].exists(o, o != null && has(o.metadata.annotations)
        && o.metadata.annotations.exists(k, k.startsWith(''towonel.io/'') && !(k in
        [''towonel.io/status'', ''towonel.io/generated-agent'', ''towonel.io/address''])))'
      name: does-not-use-towonel
    - expression: '!has(object.metadata.deletionTimestamp)'
      name: not-being-deleted
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: plain-routes.validate.towonel.io
    rules:
    - apiGroups:
      - gateway.networking.k8s.io
      apiVersions:
      - '*'
      operations:
      - CREATE
      - UPDATE
      resources:
      - httproutes
      - listenersets
    sideEffects: None
    timeoutSeconds: 2
  - admissionReviewVersions:
    - v1
    clientConfig:
      service:
        name: towonel-operator
        namespace: towonel-system
        path: /validate
        port: 443
    failurePolicy: Ignore
    matchConditions:
    - expression: 'request.resource.group == ''towonel.io'' ? request.kind.kind.matches(''(Tunnel|Server)$'')
        : request.kind.kind == ''ListenerSet'' || (has(oldObject.metadata.annotations)
        && oldObject.metadata.annotations.exists(k, k.startsWith(''towonel.io/'')))'
      name: uses-towonel
    - expression: request.userInfo.username != "system:serviceaccount:towonel-system:towonel-operator"
      name: not-the-operator
    name: deletions.validate.towonel.io
    rules:
    - apiGroups:
      - towonel.io
      apiVersions:
      - v1alpha1
      operations:
      - DELETE
      resources:
      - '*'
    - apiGroups:
      - gateway.networking.k8s.io
      apiVersions:
      - '*'
      operations:
      - DELETE
      resources:
      - gateways
      - listenersets
    - apiGroups:
      - networking.k8s.io
      apiVersions:
      - v1
      operations:
      - DELETE
      resources:
      - ingressclasses
    sideEffects: None
    timeoutSeconds: 2
