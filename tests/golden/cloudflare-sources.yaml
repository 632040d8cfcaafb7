# What each kind of source comes to, and what its origin is taken to speak.
kind: CloudflareTunnel
metadata: {namespace: net, name: edge}
spec:
  accountId: 0123456789abcdef0123456789abcdef
  apiTokenSecretRef: {name: cloudflare}
  routes:
    - {hostname: "*.example.org", origin: "envoy.net.svc:443", originServerName: example.org, originOptions: {http2Origin: true}}
    - {hostname: NAS.example.org, origin: "192.0.2.7:5001", originScheme: HTTPS, originTlsVerify: false, hostHeader: nas.lan}
    - {hostname: example.co.uk, path: /api/, origin: "api:8080", dnsRecord: false}
    - {hostname: "*", origin: "sorry:80"}
---
kind: Service
metadata:
  namespace: web
  name: plain
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "plain.example.com"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: by-number
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "by-number.example.com"}
spec: {selector: {a: b}, ports: [{port: 8443}]}
---
kind: Service
metadata:
  namespace: web
  name: by-name
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "by-name.example.com"}
spec: {selector: {a: b}, ports: [{name: https-web, port: 8000}]}
---
kind: Service
metadata:
  namespace: web
  name: by-protocol
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "by-protocol.example.com"}
spec: {selector: {a: b}, ports: [{name: https, port: 443, appProtocol: kubernetes.io/h2c}]}
---
kind: Service
metadata:
  namespace: web
  name: not-tls
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "not-tls.example.com"}
spec: {selector: {a: b}, ports: [{name: insecure, port: 8000}]}
---
kind: Service
metadata:
  namespace: web
  name: shell
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "shell.example.com"}
spec: {selector: {a: b}, ports: [{port: 22}]}
---
kind: Service
metadata:
  namespace: web
  name: desktop
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "desktop.example.com", towonel.io/access: "staff"}
spec: {selector: {a: b}, ports: [{name: rdp, port: 5000}]}
---
kind: Service
metadata:
  namespace: web
  name: db
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "db.example.com", towonel.io/origin-scheme: "tcp", towonel.io/access: "staff, Contractors"}
spec: {selector: {a: b}, ports: [{port: 5432}]}
---
kind: Service
metadata:
  namespace: web
  name: two
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/web.hostname: "two.example.com", towonel.io/files.hostname: "files.example.com", towonel.io/access: "staff"}
spec: {selector: {a: b}, ports: [{name: web, port: 80}, {name: files, port: 445}]}
---
kind: Service
metadata:
  namespace: web
  name: tuned
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "tuned.example.com", towonel.io/path: "/v1.0", towonel.io/origin-server-name: "Inner.Example.com", towonel.io/origin-options: "http2origin=true, connectTimeout = 5"}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: deep
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "a.b.example.com"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: deep-wildcard
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "*.b.example.com"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: not-deep
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "www.example.co.uk"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Gateway
metadata:
  namespace: net
  name: public
  annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "auto", towonel.io/auto-routes: "true", towonel.io/origin-server-name: "example.com"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: public, labels: {gateway.networking.k8s.io/gateway-name: public}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: Gateway
metadata:
  namespace: net
  name: plain
  annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "plain:80"}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 443}, {name: plain, protocol: HTTP, port: 80}]}
---
kind: Service
metadata: {namespace: net, name: plain, labels: {gateway.networking.k8s.io/gateway-name: plain}}
spec: {selector: {a: b}, ports: [{port: 80}, {port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: auto, annotations: {}}
spec: {parentRefs: [{name: public}], hostnames: [auto.example.com]}
---
kind: GRPCRoute
metadata: {namespace: net, name: calls, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public}], hostnames: [calls.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: clear, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: plain}], hostnames: [clear.example.com]}
---
kind: IngressClass
metadata: {name: nginx, annotations: {towonel.io/tunnel-kind: "cloudflare", towonel.io/gateway-service: "net/plain:443", towonel.io/origin-options: "connectTimeout=5"}}
---
kind: Ingress
metadata: {namespace: net, name: inherits, annotations: {towonel.io/tunnel: "true"}}
spec: {ingressClassName: nginx, rules: [{host: inherits.example.com}]}
---
kind: Ingress
metadata: {namespace: net, name: overrides, annotations: {towonel.io/tunnel: "true", towonel.io/origin-tls-verify: "false"}}
spec: {ingressClassName: nginx, rules: [{host: overrides.example.com}]}
