# GRPCRoute and TLSRoute opt in as an HTTPRoute does, and need a listener of their own kind.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: Gateway
metadata:
  namespace: net
  name: public
  annotations:
    towonel.io/gateway-service: "proxy:443"
spec:
  listeners:
    - {name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}
    - {name: tls, protocol: TLS, port: 443, hostname: db.example.com, allowedRoutes: {namespaces: {from: All}}}
---
kind: Service
metadata:
  namespace: net
  name: proxy
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: GRPCRoute
metadata:
  namespace: web
  name: rpc
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [rpc.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: TLSRoute
metadata:
  namespace: web
  name: db
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/proxy-protocol: "none"
spec:
  hostnames: [db.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: TLSRoute
metadata:
  namespace: web
  name: wrong-listener
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [mq.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: GRPCRoute
metadata:
  namespace: web
  name: faulty
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "x.example.com"
spec:
  hostnames: [x.example.com]
  parentRefs: [{namespace: net, name: public}]
