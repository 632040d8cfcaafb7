# Routes that claim nothing are reached through a shared hostname, a shared proxy, or a proxy known by its name.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: net, name: proxy}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/gateway-service: proxy}}
spec: {listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: twin, annotations: {towonel.io/gateway-service: "proxy:443"}}
spec: {listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: wrong-port, annotations: {towonel.io/gateway-service: "proxy:8444"}}
spec: {listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: app, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public}], hostnames: [app.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: app-admin}
spec: {parentRefs: [{name: twin}], hostnames: [app.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: private-fallback, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: public}], hostnames: ["*.example.com"]}
---
kind: HTTPRoute
metadata: {namespace: net, name: not-found-page}
spec: {parentRefs: [{name: public}]}
---
kind: Gateway
metadata: {namespace: net, name: external}
spec: {gatewayClassName: cilium, listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: wiki}
spec: {parentRefs: [{name: external}], hostnames: [wiki.example.org]}
---
kind: TowonelAgent
metadata: {namespace: net, name: relay}
spec:
  tunnelRef: {name: edge}
  services: [{hostname: "*.example.org", origin: "cilium-gateway-external:443"}]
