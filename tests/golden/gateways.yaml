# Routes that opt in take their origin from their Gateway, if a listener admits them.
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
    towonel.io/proxy-protocol: "none"
spec:
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
    - {name: own, protocol: HTTPS, port: 443, hostname: "*.example.org"}
    - {name: one, protocol: HTTPS, port: 443, hostname: one.example.net, allowedRoutes: {namespaces: {from: All}}}
    - name: labelled
      protocol: HTTPS
      port: 8443
      allowedRoutes: {namespaces: {from: Selector, selector: {matchLabels: {public: "yes"}}}}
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
kind: Gateway
metadata:
  namespace: net
  name: other
  annotations:
    towonel.io/gateway-service: "missing:443"
spec:
  listeners: [{name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]
---
kind: Gateway
metadata:
  namespace: net
  name: late
  annotations:
    towonel.io/gateway-service: "missing"
spec:
  listeners: [{name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]
---
kind: Gateway
metadata:
  namespace: net
  name: faulty
  annotations:
    towonel.io/tunnel: "true"
spec:
  listeners: [{name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}]
---
kind: Namespace
metadata:
  name: web
  labels: {public: "yes"}
---
kind: HTTPRoute
metadata:
  namespace: web
  name: app
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [app.example.com, deep.app.example.com]
  parentRefs: [{namespace: net, name: lan}, {namespace: net, name: public, sectionName: https}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: narrowed
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: ["*.example.net"]
  parentRefs: [{namespace: net, name: public, sectionName: one}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: by-label
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [label.example.info]
  parentRefs: [{namespace: net, name: public, port: 8443}]
---
kind: HTTPRoute
metadata:
  namespace: guest
  name: unwelcome
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [app.example.org]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: typo
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [typo.example.com]
  parentRefs: [{namespace: net, name: pubilc}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: lan-only
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [lan.example.com]
  parentRefs: [{namespace: net, name: lan}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: both
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [both.example.com]
  parentRefs: [{namespace: net, name: public}, {namespace: net, name: other}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: waiting
  annotations:
    towonel.io/tunnel: "true"
spec:
  hostnames: [waiting.example.com]
  parentRefs: [{namespace: net, name: late}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: nameless
  annotations:
    towonel.io/tunnel: "true"
spec:
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: admin
spec:
  hostnames: [app.example.com]
  parentRefs: [{namespace: net, name: public}]
---
kind: HTTPRoute
metadata:
  namespace: web
  name: only-ref
  annotations:
    towonel.io/tunnel-ref: "net/edge"
spec:
  hostnames: [ref.example.com]
  parentRefs: [{namespace: net, name: public}]
