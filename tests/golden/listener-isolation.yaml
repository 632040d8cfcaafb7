# A name belongs to the listener that matches it best, on the port that the tunnel dials.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: net, name: proxy}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/gateway-service: "proxy:443"}}
spec:
  listeners:
    - {name: plain, protocol: HTTP, port: 80, allowedRoutes: {namespaces: {from: All}}}
    - {name: shared, protocol: HTTPS, port: 443, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
    - {name: admin, protocol: HTTPS, port: 443, hostname: admin.example.com}
    - {name: lan, protocol: HTTPS, port: 8443, allowedRoutes: {namespaces: {from: All}}}
---
kind: HTTPRoute
metadata: {namespace: net, name: admin}
spec: {parentRefs: [{name: public, sectionName: admin}]}
---
# Refused: by name, by a wildcard, and through a listener on another port.
kind: HTTPRoute
metadata: {namespace: web, name: by-name, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: shared}], hostnames: [admin.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: by-wildcard, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: shared}], hostnames: ["*.example.com"]}
---
kind: HTTPRoute
metadata: {namespace: web, name: by-port-80, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [admin.example.com]}
---
# Published, with a warning.
kind: HTTPRoute
metadata: {namespace: web, name: lan-only, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: lan}], hostnames: [lan.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [shop.example.com]}
---
# No listener has the Service's port, so any that speaks TLS may be behind it.
kind: Gateway
metadata: {namespace: net, name: renumbered, annotations: {towonel.io/gateway-service: "proxy:443"}}
spec:
  listeners:
    - {name: websecure, protocol: HTTPS, port: 8443, allowedRoutes: {namespaces: {from: All}}}
    - {name: web, protocol: HTTP, port: 8000, allowedRoutes: {namespaces: {from: All}}}
    - {name: staff, protocol: HTTPS, port: 8443, hostname: staff.example.org}
---
kind: HTTPRoute
metadata: {namespace: web, name: by-port-8000, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: renumbered, namespace: net}], hostnames: [staff.example.org]}
---
kind: HTTPRoute
metadata: {namespace: web, name: wiki, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: renumbered, namespace: net}], hostnames: [wiki.example.org]}
