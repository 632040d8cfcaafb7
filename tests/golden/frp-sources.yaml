# What each key does on frp, and what a key that restricts refuses.
kind: FrpTunnel
metadata: {namespace: net, name: edge}
spec:
  servers: [{name: main, host: frps.example.com, tokenSecretRef: {name: frps}, tls: {systemCA: true}}]
---
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: web, name: tls, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com", towonel.io/host-header: "unused", towonel.io/health-check: "tcp"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: api, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/api/", towonel.io/host-header: "api.internal", towonel.io/health-check: "/healthz", towonel.io/bandwidth-limit: "1mb"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: evil, name: login, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/login"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: low, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp", towonel.io/public-port: "443"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: db, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/main.tcp: "true", towonel.io/dns.udp: "true", towonel.io/visitor-secret: "key", towonel.io/peer-to-peer: "true"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: plain, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "plain.example.com"}}
spec:
  selector: {app: x}
  ports: [{port: 80}]
---
kind: Service
metadata: {namespace: web, name: site, annotations: {towonel.io/hostname: "site.example.com", towonel.io/origin-scheme: "http"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p80, port: 80}, {name: p22, port: 22}]
---
kind: Service
metadata: {namespace: bad, name: path-over-tls, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "a.example.com", towonel.io/path: "/api"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: path-on-port, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp", towonel.io/path: "/api", towonel.io/origin-scheme: "http"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: private-name, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "a.example.com", towonel.io/visitor-secret: "key"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: private-port, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp", towonel.io/public-port: "2222", towonel.io/visitor-secret: "key"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: private-balancer, annotations: {towonel.io/visitor-secret: "key"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p22, port: 22}]
---
kind: Service
metadata: {namespace: bad, name: private-blank, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp", towonel.io/visitor-secret: ""}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: private-on-towonel, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp", towonel.io/visitor-secret: "key"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: values, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "a.example.com", towonel.io/origin-scheme: "ftp", towonel.io/host-header: "{{.Envs.T}}", towonel.io/server: "a,,b", towonel.io/health-check: "healthz", towonel.io/bandwidth-limit: "1GB"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: bad, name: check, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "a.example.com", towonel.io/health-check: "/healthz"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: net, name: proxy, labels: {gateway.networking.k8s.io/gateway-name: plain}}
spec:
  selector: {app: x}
  ports: [{port: 80}, {port: 443}]
---
kind: Gateway
metadata: {namespace: net, name: plain, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/gateway-service: "auto", towonel.io/origin-scheme: "http"}}
spec:
  listeners: [{protocol: HTTP, port: 80, hostname: "*.apps.example.com", allowedRoutes: {namespaces: {from: All}}}]
---
kind: HTTPRoute
metadata: {namespace: web, name: deep, annotations: {towonel.io/tunnel: "false"}}
spec:
  parentRefs: [{name: plain, namespace: net}]
  hostnames: [a.b.apps.example.com]
---
kind: Service
metadata:
  namespace: web
  name: pod
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: frp, towonel.io/protocol: udp}
spec: {clusterIP: None, ports: [{port: 3478, protocol: UDP}]}
