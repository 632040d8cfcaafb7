# Services that publish hostnames, written as people type them.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
spec:
  extraHostnames: [Lobby.example.com]
---
kind: Service
metadata:
  namespace: web
  name: shop
  annotations:
    towonel.io/tunnel: " Enable "
    towonel.io/hostname: " Shop.Example.com "
    towonel.io/proxy-protocol: "NONE"
    towonel.io/dns-record: "no"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: nas
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/hostname: "nas.example.com"
    towonel.io/origin: "192.168.1.20:5001"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: short
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "short.example.com"
    towonel.io/origin: "proxy:8443"
    towonel.io/edge-tls-mode: "terminate"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: headless
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "db.example.com"
spec:
  selector: {app: x}
  clusterIP: None
  ports: [{port: 443, targetPort: 9443}]
---
kind: Service
metadata:
  namespace: web
  name: plain
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "plain.example.com"
spec:
  selector: {app: x}
  ports: [{name: http, port: 3000}]
---
kind: Service
metadata:
  namespace: web
  name: scoped
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/admin.hostname: "admin.example.com"
    towonel.io/hostname: "unused.example.com"
spec:
  selector: {app: x}
  ports: [{name: app, port: 443}, {name: admin, port: 9443}]
---
kind: Service
metadata:
  namespace: web
  name: forgot
  annotations:
    towonel.io/hostname: "forgot.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: closed
  annotations:
    towonel.io/tunnel: "false"
    towonel.io/hostname: "off.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: net
  name: copy
  labels: {gateway.networking.k8s.io/gateway-name: public}
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "auto"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
