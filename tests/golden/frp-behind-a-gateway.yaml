# Routes that become reachable without having asked.
kind: FrpServer
metadata: {namespace: net, name: public}
spec: {httpPort: 80, allowedPorts: {tcp: [22, 443]}, dashboard: {type: LoadBalancer}, tls: {clientCASecretRef: {name: ca}}}
---
kind: FrpTunnel
metadata: {namespace: net, name: edge}
spec:
  servers: [{name: main, serverRef: {name: public}}]
  routes:
    - {hostname: open.example.com, originScheme: http, hostHeader: "Plain.internal:80", origin: "proxy:80"}
---
kind: Gateway
metadata: {namespace: net, name: inner}
spec:
  listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]
---
kind: Service
metadata: {namespace: net, name: proxy, labels: {gateway.networking.k8s.io/gateway-name: inner}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {a: b}
  ports: [{name: tls, port: 443}, {name: ssh, port: 22}]
---
kind: HTTPRoute
metadata: {namespace: net, name: admin}
spec: {parentRefs: [{name: inner, sectionName: tls}], hostnames: [admin.internal]}
---
kind: HTTPRoute
metadata: {namespace: net, name: plain, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: inner, sectionName: plain}], hostnames: [plain.internal]}
---
kind: HTTPRoute
metadata: {namespace: net, name: secret, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: inner, sectionName: tls}], hostnames: [secret.internal]}
---
# Only visitors reach this port, so it draws no warning.
kind: Service
metadata:
  namespace: net
  name: private
  labels: {gateway.networking.k8s.io/gateway-name: inner}
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: frp, towonel.io/protocol: tcp, towonel.io/visitor-secret: key}
spec: {selector: {a: b}, ports: [{port: 80}]}
