# A ListenerSet's routes are behind its Gateway, if that takes it. Auto-routes selects none of them.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: net, name: proxy}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: net, name: other}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/gateway-service: "proxy:443", towonel.io/tunnel: "true", towonel.io/auto-routes: "true", towonel.io/auto-routes-namespaces: "all"}}
spec:
  allowedListeners: {namespaces: {from: All}}
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
---
kind: Gateway
metadata: {namespace: net, name: closed, annotations: {towonel.io/gateway-service: "other:443"}}
spec:
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: closed.example.net}
---
kind: ListenerSet
metadata: {namespace: web, name: shop, creationTimestamp: "2026-01-01T00:00:00Z"}
spec:
  parentRef: {name: public, namespace: net}
  listeners:
    - {name: own, protocol: HTTPS, port: 443, hostname: shop.example.org}
---
kind: HTTPRoute
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{kind: ListenerSet, name: shop}], hostnames: [shop.example.org]}
---
# The older set keeps the name.
kind: ListenerSet
metadata: {namespace: guest, name: copy, creationTimestamp: "2026-02-01T00:00:00Z"}
spec:
  parentRef: {name: public, namespace: net}
  listeners:
    - {name: own, protocol: HTTPS, port: 443, hostname: shop.example.org}
---
kind: HTTPRoute
metadata: {namespace: guest, name: copy, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{kind: ListenerSet, name: copy}], hostnames: [shop.example.org]}
---
kind: ListenerSet
metadata: {namespace: web, name: payroll}
spec:
  parentRef: {name: public, namespace: net}
  listeners:
    - {name: own, protocol: HTTPS, port: 443, hostname: payroll.example.com}
---
kind: HTTPRoute
metadata: {namespace: web, name: payroll, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{kind: ListenerSet, name: payroll}], hostnames: [payroll.example.com]}
---
kind: ListenerSet
metadata: {namespace: web, name: silent, annotations: {towonel.io/tunnel: "true"}}
spec:
  parentRef: {name: public, namespace: net}
  listeners:
    - {name: own, protocol: HTTPS, port: 443, hostname: silent.example.org}
---
kind: HTTPRoute
metadata: {namespace: web, name: silent}
spec: {parentRefs: [{kind: ListenerSet, name: silent}], hostnames: [silent.example.org]}
---
kind: ListenerSet
metadata: {namespace: net, name: unwelcome}
spec:
  parentRef: {name: closed, namespace: net}
  listeners:
    - {name: own, protocol: HTTPS, port: 443, hostname: unwelcome.example.org}
---
kind: HTTPRoute
metadata: {namespace: net, name: unwelcome, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{kind: ListenerSet, name: unwelcome}], hostnames: [unwelcome.example.org]}
---
kind: HTTPRoute
metadata: {namespace: web, name: orphan, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{kind: ListenerSet, name: shopp}], hostnames: [orphan.example.org]}
---
# Plain HTTP on the Gateway's TLS port is in conflict, and takes no name from anyone.
kind: ListenerSet
metadata: {namespace: guest, name: plain}
spec: {parentRef: {name: public, namespace: net}, listeners: [{name: own, protocol: HTTP, port: 443, hostname: wiki.example.com}]}
---
kind: HTTPRoute
metadata: {namespace: web, name: wiki}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [wiki.example.com]}
