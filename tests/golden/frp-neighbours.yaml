# What one namespace can and cannot do to another's routes.
kind: FrpTunnel
metadata: {namespace: net, name: edge, creationTimestamp: "2024-01-01T00:00:00Z"}
spec:
  servers: [{name: main, host: frps.example.net, tokenSecretRef: {name: frps}, tls: {systemCA: true}, subdomainHost: flat.example.com}]
  policy:
    - {namespaces: ["*"], hostnames: ["*.example.com"], ports: [auto]}
    - {namespaces: [web, api], hostnames: [shared.example.com]}
  routes: [{protocol: tcp, name: db, visitorSecret: key, origin: "db:5432"}]
status:
  routes:
    - {protocol: http, hostname: moves.example.com, path: /a, origin: "moves.web.svc:5000", servers: [main], state: Ready, sources: [Service/web/moves]}
---
# It changes its path, and keeps its hostname against an older claim.
kind: Service
metadata:
  namespace: web
  name: moves
  creationTimestamp: "2025-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "moves.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/b"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: evil
  name: waits
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "moves.example.com"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
# Two namespaces share the paths of a name only if a rule gives each that very name.
kind: Service
metadata:
  namespace: web
  name: front
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shared.example.com", towonel.io/origin-scheme: "http"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: api
  name: api
  creationTimestamp: "2025-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shared.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/api"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: evil
  name: login
  creationTimestamp: "2025-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shared.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/login"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
# A public port's name is no private route's.
kind: Service
metadata:
  namespace: evil
  name: names
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/db.udp: "true"}
spec: {selector: {a: b}, ports: [{name: db, port: 1, protocol: UDP}]}
---
kind: Service
metadata:
  namespace: evil
  name: long
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "long.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
# Each of these would open more than its author thinks.
kind: Service
metadata:
  namespace: web
  name: label
  labels: {towonel.io/visitor-secret: key}
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: web
  name: direct
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "tcp", towonel.io/peer-to-peer: "true"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: web
  name: whole
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/main.hostname: "whole.example.com", towonel.io/main.tcp: "true", towonel.io/origin-scheme: "http", towonel.io/path: "/pub"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
# These cannot work.
kind: Service
metadata:
  namespace: web
  name: deep
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "a.b.flat.example.com"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: web
  name: wild
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "*.flat.example.com"}
spec: {selector: {a: b}, ports: [{name: main, port: 5000}]}
---
kind: Service
metadata:
  namespace: web
  name: scheme
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "scheme.flat.example.com", towonel.io/origin-scheme: "http"}
spec: {selector: {a: b}, ports: [{port: 443}]}
