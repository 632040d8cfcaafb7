# Who else answers under a published name, on an ingress controller and on a Gateway.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: net, name: controller}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: net, name: public}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: IngressClass
metadata: {name: public, annotations: {towonel.io/gateway-service: "net/controller:443"}}
---
kind: Ingress
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true"}}
spec: {ingressClassName: public, rules: [{host: shop.example.com}]}
---
kind: Ingress
metadata: {namespace: web, name: shop-admin}
spec: {ingressClassName: public, rules: [{host: shop.example.com}]}
---
kind: Ingress
metadata: {namespace: web, name: shop-metrics, annotations: {towonel.io/tunnel: "false"}}
spec: {ingressClassName: public, rules: [{host: shop.example.com}]}
---
# Another controller.
kind: Ingress
metadata: {namespace: web, name: shop-lan}
spec: {ingressClassName: lan, rules: [{host: shop.example.com}]}
---
kind: Gateway
metadata: {namespace: net, name: public}
spec:
  listeners:
    - {name: https, protocol: HTTPS, port: 443, allowedRoutes: {namespaces: {from: All}}}
---
# The one route with the name is what the agent means. Of two, it may mean only one.
kind: TowonelAgent
metadata: {namespace: net, name: relay}
spec:
  tunnelRef: {name: edge}
  services:
    - {hostname: wiki.example.com, origin: "public.net.svc:443"}
    - {hostname: git.example.com, origin: "public.net.svc:443"}
---
kind: HTTPRoute
metadata: {namespace: web, name: wiki}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [wiki.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: git}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [git.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: git-admin}
spec: {parentRefs: [{name: public, namespace: net}], hostnames: [git.example.com]}
