# One fault in each object or route.
kind: CloudflareTunnel
metadata: {namespace: net, name: edge}
spec:
  accountId: 0123456789abcdef0123456789abcdef
  apiTokenSecretRef: {name: cloudflare}
  fallbackStatus: 503
  dns: {labels: {a: b}}
  routes:
    - {hostname: "", origin: "a:80"}
    - {hostname: "*", path: /a, access: staff, origin: "a:80"}
    - {hostname: a.example.com, origin: "http://a:80"}
    - {hostname: b.example.com, origin: "localhost:2000"}
    - {hostname: c.example.com, origin: "a:80", originScheme: unix}
    - {hostname: d.example.com, origin: "a:80", path: "^/api.*"}
    - {hostname: e.example.com, origin: "a:80", access: " "}
    - {hostname: f.example.com, origin: "a:80"}
    - {hostname: F.example.com, origin: "b:80"}
  default: true
---
kind: CloudflareTunnel
metadata: {namespace: net, name: wrong, annotations: {towonel.io/takeover: "yes"}}
spec: {accountId: My Account, apiTokenSecretRef: {name: Token}, tunnelName: " home", tunnelId: home}
---
kind: Service
metadata:
  namespace: web
  name: port
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/protocol: "tcp", towonel.io/public-port: "2222"}
spec: {selector: {a: b}, ports: [{port: 22}]}
---
kind: Service
metadata:
  namespace: web
  name: datagrams
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/game.udp: "true"}
spec: {selector: {a: b}, ports: [{name: game, port: 7777, protocol: UDP}]}
---
kind: Service
metadata:
  namespace: web
  name: path-in-a-stream
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "g.example.com", towonel.io/path: "/a", towonel.io/access: "staff"}
spec: {selector: {a: b}, ports: [{port: 22}]}
---
kind: Service
metadata:
  namespace: web
  name: plain-to-tls
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "h.example.com", towonel.io/origin-scheme: "http"}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: tls-settings-unused
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "i.example.com", towonel.io/origin-tls-verify: "false"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: misspelt-option
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "j.example.com", towonel.io/origin-options: "conectTimeout=5"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: option-with-unit
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "k.example.com", towonel.io/origin-options: "connectTimeout=5s"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: wildcard-server-name
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "l.example.com", towonel.io/origin-server-name: "*.example.com"}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: empty-guard
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "m.example.com", towonel.io/access: ""}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: policy-twice
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "n.example.com", towonel.io/access: "a,a"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: guard-as-label
  labels: {towonel.io/access: staff}
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "o.example.com"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: guard-on-towonel
  annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "p.example.com", towonel.io/access: "staff"}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: stream-on-frp
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "q.example.com", towonel.io/origin-scheme: "ssh"}
spec: {selector: {a: b}, ports: [{port: 22}]}
---
kind: Service
metadata:
  namespace: web
  name: frp-keys
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "r.example.com", towonel.io/visitor-secret: "key", towonel.io/proxy-protocol: "v2"}
spec: {selector: {a: b}, ports: [{port: 80}]}
---
kind: Service
metadata:
  namespace: web
  name: takeover-on-a-source
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare", towonel.io/hostname: "s.example.com", towonel.io/takeover: "accept"}
spec: {selector: {a: b}, ports: [{port: 80}]}
