# A guard holds for all that it seems to cover, or its author is told.
kind: CloudflareTunnel
metadata: {namespace: net, name: edge}
spec:
  accountId: 0123456789abcdef0123456789abcdef
  apiTokenSecretRef: {name: cloudflare}
  routes:
    - {hostname: "*.example.com", origin: "open:443"}
    - {hostname: "*.example.net", origin: "guarded:443"}
    - {hostname: "*", origin: "rest:443"}
---
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Gateway
metadata:
  namespace: net
  name: open
  annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "auto"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: open, labels: {gateway.networking.k8s.io/gateway-name: open}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: Gateway
metadata:
  namespace: net
  name: rest
  annotations: {}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: rest, labels: {gateway.networking.k8s.io/gateway-name: rest}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: Gateway
metadata:
  namespace: net
  name: guarded
  annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "auto", towonel.io/auto-routes: "true", towonel.io/access: "staff"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: guarded, labels: {gateway.networking.k8s.io/gateway-name: guarded}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: Gateway
metadata:
  namespace: net
  name: guarded-too
  annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "guarded:443", towonel.io/access: "guests"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: guarded-too, labels: {gateway.networking.k8s.io/gateway-name: guarded-too}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: Gateway
metadata:
  namespace: net
  name: both
  annotations: {towonel.io/tunnel: "true", towonel.io/gateway-service: "both:443"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443, hostname: "*.example.org"}]}
---
kind: Service
metadata: {namespace: net, name: both, labels: {gateway.networking.k8s.io/gateway-name: both}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: inherits, annotations: {}}
spec: {parentRefs: [{name: guarded}], hostnames: [inherits.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: own-guard, annotations: {towonel.io/tunnel: "true", towonel.io/access: "admins"}}
spec: {parentRefs: [{name: guarded}], hostnames: [own.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: on-another-kind, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "towonel"}}
spec: {parentRefs: [{name: guarded}], hostnames: [kind.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: two-guards, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: guarded}, {name: guarded-too}], hostnames: [two.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: no-opt-in, annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/access: "staff"}}
spec: {parentRefs: [{name: open}], hostnames: [forgot.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: switched-off, annotations: {towonel.io/tunnel: "false", towonel.io/access: "staff"}}
spec: {parentRefs: [{name: open}], hostnames: [off.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: behind-the-fallback, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: rest}], hostnames: [inner.example.net]}
---
kind: HTTPRoute
metadata: {namespace: net, name: a-open, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: open}], hostnames: [shared.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: b-guarded, annotations: {towonel.io/tunnel: "true", towonel.io/access: "staff"}}
spec: {parentRefs: [{name: open}], hostnames: [shared.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: c-other-guard, annotations: {towonel.io/tunnel: "true", towonel.io/access: "guests"}}
spec: {parentRefs: [{name: open}], hostnames: [shared.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: also-on-towonel, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/access: "staff"}}
spec: {parentRefs: [{name: both}], hostnames: [admin.example.org]}
---
kind: Service
metadata:
  namespace: web
  name: site
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "site.example.com"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: site-admin
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "site.example.com", towonel.io/path: "/admin", towonel.io/access: "staff", towonel.io/origin: "site:80"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: site-status
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "site.example.com", towonel.io/path: "/status", towonel.io/access: "staff"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: IngressClass
metadata: {name: guarded, annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/access: "staff"}}
---
kind: IngressClass
metadata: {name: broken, annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/access: ""}}
---
kind: Ingress
metadata: {namespace: net, name: own-proxy, annotations: {towonel.io/tunnel: "true", towonel.io/gateway-service: "nginx:80"}}
spec: {ingressClassName: guarded, rules: [{host: own-proxy.example.com}]}
---
kind: Ingress
metadata: {namespace: net, name: behind-a-broken-guard, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "nginx:80"}}
spec: {ingressClassName: broken, rules: [{host: behind-a-broken-guard.example.com}]}
---
kind: Ingress
metadata: {namespace: net, name: class-missing, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "nginx:80"}}
spec: {ingressClassName: gone, rules: [{host: class-missing.example.com}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: guard-as-label, labels: {towonel.io/access: staff}}
spec: {parentRefs: [{name: open}], hostnames: [label.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: gateway-missing, annotations: {towonel.io/tunnel: "true", towonel.io/access: staff}}
spec: {parentRefs: [{name: gone}], hostnames: [early.example.com]}
---
kind: Service
metadata:
  namespace: web
  name: under-a-guard
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: cloudflare, towonel.io/hostname: site.example.com, towonel.io/path: /status/hook}
spec: {selector: {a: b}, ports: [{port: 80}]}
