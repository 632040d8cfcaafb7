# Auto-routes selects HTTPRoutes in the listed namespaces, which inherit from the Gateway.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: TowonelTunnel
metadata:
  namespace: net
  name: second
---
kind: Gateway
metadata:
  namespace: net
  name: public
  annotations:
    towonel.io/auto-routes: "true"
    towonel.io/auto-routes-namespaces: "web, ,media"
    towonel.io/gateway-service: "proxy:443"
    towonel.io/tunnel-ref: "edge"
    towonel.io/dns-record: "false"
spec:
  listeners: [{name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]
---
kind: Service
metadata:
  namespace: net
  name: proxy
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Gateway
metadata:
  namespace: net
  name: lan
spec:
  listeners: [{name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]
---
kind: HTTPRoute
metadata:
  namespace: net
  name: redirect
spec:
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: app
spec:
  hostnames: [app.example.com, single]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: media
  name: films
  annotations:
    towonel.io/dns-record: "true"
    towonel.io/tunnel-ref: "net/second"
spec:
  hostnames: [films.example.com]
  parentRefs: [{namespace: net, name: lan}, {namespace: net, name: public}]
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
  name: catch-all
spec:
  hostnames: ["*.example.org"]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: guest
  name: unlisted
spec:
  hostnames: [guest.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: GRPCRoute
metadata:
  namespace: web
  name: rpc
spec:
  hostnames: [rpc.example.com]
  parentRefs: [{namespace: net, name: public}]
