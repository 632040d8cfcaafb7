# The namespace `far` stands for another cluster.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: relay, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: far, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - {apiVersion: v1, kind: Secret, metadata: {name: key, namespace: web}, stringData: {secretKey: end-to-end}}
  - {apiVersion: v1, kind: Secret, metadata: {name: key, namespace: far}, stringData: {secretKey: end-to-end}}
  - apiVersion: towonel.io/v1alpha1
    kind: FrpServer
    metadata: {name: public, namespace: relay}
    spec:
      httpPort: 80
      httpsPort: 443
      allowedPorts: {tcp: [22], udp: [53]}
      workload: {image: "localhost/frp:e2e"}
  - apiVersion: towonel.io/v1alpha1
    kind: FrpTunnel
    metadata: {name: edge, namespace: relay}
    spec:
      servers: [{name: main, serverRef: {name: public}}]
      connector: {image: "localhost/frp:e2e", replicas: 2}
  - apiVersion: towonel.io/v1alpha1
    kind: FrpTunnel
    metadata: {name: edge, namespace: far}
    spec:
      policy: []
      servers:
        - name: main
          host: frps-public.relay.svc
          tokenSecretRef: {name: public}
          tls: {caSecretRef: {name: public}, serverName: frps}
      connector: {image: "localhost/frp:e2e"}
  - apiVersion: towonel.io/v1alpha1
    kind: FrpVisitor
    metadata: {name: shop, namespace: far}
    spec:
      tunnelRef: {name: edge}
      route: web.frp-private
      keySecretRef: {name: key}
      port: 5432
      connector: {image: "localhost/frp:e2e"}
  - apiVersion: v1
    kind: Service
    metadata:
      name: frp-tls
      namespace: web
      annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: frp, towonel.io/hostname: tls.example.com}
    spec:
      selector: {app: shop}
      ports: [{name: main, port: 5000, targetPort: 8443}]
  - apiVersion: v1
    kind: Service
    metadata:
      name: frp-http
      namespace: web
      annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: frp, towonel.io/hostname: plain.example.com, towonel.io/origin-scheme: http}
    spec:
      selector: {app: shop}
      ports: [{name: main, port: 5000, targetPort: 8443}]
  - apiVersion: v1
    kind: Service
    metadata:
      name: frp-private
      namespace: web
      annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: frp, towonel.io/protocol: tcp, towonel.io/visitor-secret: key}
    spec:
      selector: {app: shop}
      ports: [{name: main, port: 5000, targetPort: 8443}]
  - apiVersion: v1
    kind: Service
    metadata:
      name: frp-ports
      namespace: web
    spec:
      type: LoadBalancer
      loadBalancerClass: towonel.io/frp
      selector: {app: shop}
      ports: [{name: ssh, port: 22, targetPort: 8443}, {name: dns, port: 53, targetPort: 8443, protocol: UDP}]
