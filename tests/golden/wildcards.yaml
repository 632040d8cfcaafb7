# A wildcard sent to a Gateway makes its routes reachable, one label deep.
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
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "proxy"
spec:
  listeners:
    - {name: http, protocol: HTTP, port: 80, hostname: "*.example.com"}
    - {name: https, protocol: HTTPS, port: 443, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
---
kind: Service
metadata:
  namespace: net
  name: proxy
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: photos
spec:
  hostnames: [photos.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: private
  annotations:
    towonel.io/tunnel: "false"
spec:
  hostnames: [private.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: deep
spec:
  hostnames: [a.b.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: Service
metadata:
  namespace: shop
  name: shop
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "shop.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
