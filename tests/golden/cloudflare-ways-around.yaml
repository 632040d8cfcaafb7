# Each guard here has a way around it.
kind: CloudflareTunnel
metadata: {namespace: net, name: edge}
spec:
  accountId: 0123456789abcdef0123456789abcdef
  apiTokenSecretRef: {name: cloudflare}
  default: true
  routes:
    - {hostname: open.example.com, hostHeader: renamed.example.com, origin: "public:443"}
    - {hostname: own.example.org, access: staff, origin: "lan:443"}
    - {hostname: "*.example.net", origin: "nginx:443"}
---
kind: CloudflareTunnel
metadata: {namespace: net, name: other}
spec:
  accountId: 0123456789abcdef0123456789abcdef
  apiTokenSecretRef: {name: cloudflare}
  routes: [{hostname: "*.example.org", origin: "lan:443"}]
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/tunnel-kind: cloudflare, towonel.io/gateway-service: "public:443"}}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: lan}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}]}
---
kind: IngressClass
metadata: {name: nginx, annotations: {towonel.io/tunnel-kind: cloudflare, towonel.io/gateway-service: "net/nginx:80", towonel.io/access: staff}}
---
kind: Service
metadata: {namespace: net, name: public}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: net, name: lan, labels: {gateway.networking.k8s.io/gateway-name: lan}}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: net, name: nginx}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: by-host-header, annotations: {towonel.io/tunnel: "true", towonel.io/access: staff}}
spec: {parentRefs: [{name: public}], hostnames: [renamed.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: by-second-parent, annotations: {towonel.io/tunnel: "true", towonel.io/access: staff}}
spec: {parentRefs: [{name: public}, {name: lan}], hostnames: [parents.example.org]}
