# With a Secret or an issuer, a hostname leads to a proxy beside its Service.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: FrpTunnel
metadata: {namespace: net, name: edge}
spec:
  servers:
    - {name: known, host: a.example.net, httpPort: 80, tokenSecretRef: {name: frps}}
    - {name: unknown, host: b.example.net, tokenSecretRef: {name: frps}}
---
kind: Service
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "shop.example.com,www.example.com", towonel.io/tls-secret: "shop-tls"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: rpc, annotations: {towonel.io/tunnel: "true", towonel.io/api.hostname: "rpc.example.com", towonel.io/cert-issuer: "issuer/own", towonel.io/proxy-protocol: "none"}}
spec: {selector: {app: x}, ports: [{name: api, port: 9000, appProtocol: grpc}]}
---
# Only a server that is known to take plain HTTP gets the redirect.
kind: Service
metadata: {namespace: web, name: wiki, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/server: "known", towonel.io/hostname: "wiki.example.com", towonel.io/cert-issuer: "acme"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: blog, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/server: "unknown", towonel.io/hostname: "blog.example.com", towonel.io/cert-issuer: "acme"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: plain, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "plain.example.com"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: twice, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "twice.example.com", towonel.io/tls-secret: "a"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: port, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp", towonel.io/tls-secret: "a"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: bad-issuer, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "bad.example.com", towonel.io/cert-issuer: "net/acme"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: with-path, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "path.example.com", towonel.io/origin-scheme: "http", towonel.io/path: "/api", towonel.io/tls-secret: "a"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: taken, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "taken.example.com", towonel.io/tls-secret: "a"}}
spec: {selector: {app: x}, ports: [{name: http, port: 80}]}
---
kind: Service
metadata: {namespace: web, name: towonel-tls-taken}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
# A copy of our mark buys no origin.
kind: Service
metadata: {namespace: web, name: forged, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: forged.example.com, towonel.io/tls-secret: a}}
spec: {selector: {app: x}, ports: [{port: 80}]}
---
kind: Service
metadata: {namespace: web, name: towonel-tls-forged, annotations: {status.towonel.io/tls: Ready}}
spec: {externalName: vault.secret.svc.cluster.local}
