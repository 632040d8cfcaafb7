# Envoy's one Service for a class makes all its Gateways one proxy, with one set of listeners.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: envoy-gateway-system, name: fleet, labels: {gateway.envoyproxy.io/owning-gatewayclass: fleet}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
# A stranger's copy of the label takes no name from anyone.
kind: Service
metadata: {namespace: guest, name: copy, labels: {gateway.envoyproxy.io/owning-gatewayclass: apart}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/gateway-service: "auto", towonel.io/tunnel: "true"}}
spec:
  gatewayClassName: fleet
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: "*.example.com", allowedRoutes: {namespaces: {from: All}}}
---
kind: Gateway
metadata: {namespace: net, name: staff}
spec:
  gatewayClassName: fleet
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: admin.example.com}
---
kind: Gateway
metadata: {namespace: net, name: lan}
spec:
  gatewayClassName: apart
  listeners:
    - {name: https, protocol: HTTPS, port: 443, hostname: nas.example.com}
---
kind: HTTPRoute
metadata: {namespace: net, name: admin, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: staff}], hostnames: [admin.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: nas, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: lan}], hostnames: [nas.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: guest, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [admin.example.com]}
---
kind: Gateway
metadata: {namespace: guest, name: greedy, annotations: {towonel.io/gateway-service: "copy:443"}}
spec: {gatewayClassName: apart, listeners: [{name: https, protocol: HTTPS, port: 443, hostname: shop.example.org}]}
---
kind: Gateway
metadata: {namespace: web, name: own, annotations: {towonel.io/gateway-service: "proxy:443"}}
spec: {gatewayClassName: apart, listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: proxy}
spec: {selector: {app: x}, ports: [{port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: own}], hostnames: [shop.example.org]}
