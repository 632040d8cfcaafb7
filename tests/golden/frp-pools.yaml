# Which server a route gets, and keeps.
kind: FrpTunnel
metadata: {namespace: net, name: edge}
spec:
  servers:
    - {name: a, host: a.example.com, tokenSecretRef: {name: frps}, tls: {systemCA: true}, allowedPorts: [443, 8000-8002], httpsPort: 0}
    - {name: b, host: b.example.com, tokenSecretRef: {name: frps}, tls: {systemCA: true}, allowedPorts: [443, "8000-8002", 9000], httpsPort: 443}
    - {name: c, serverRef: {name: own}}
  routes:
    - {protocol: tcp, port: 8002, origin: "one:1", name: first}
    - {protocol: tcp, port: 8002, origin: "two:1", name: second}
status:
  routes:
    - {protocol: tcp, name: p8001, port: 8001, origin: "settled.web.svc:8001", servers: [b], state: Ready, sources: [Service/web/settled]}
    - {protocol: tcp, name: p8000, port: 8000, origin: "moved.web.svc:8000", servers: [gone], state: Ready, sources: [Service/web/moved]}
---
kind: FrpServer
metadata: {namespace: net, name: own}
spec:
  allowedPorts: {udp: [5353]}
---
kind: FrpTunnel
metadata: {namespace: other, name: edge}
spec:
  policy: []
  servers:
    - {name: b, host: b.example.com, tokenSecretRef: {name: frps}, tls: {systemCA: true}, }
  routes: [{protocol: tcp, port: 9000, origin: "x:1"}]
status:
  routes: [{protocol: tcp, name: tcp-9000, port: 9000, origin: "x.other.svc:1", servers: [b], state: Ready, sources: [FrpTunnel/other/edge]}]
---
kind: Service
metadata: {namespace: web, name: settled}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p8001, port: 8001}]
---
kind: Service
metadata: {namespace: web, name: moved}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p8000, port: 8000}]
---
kind: Service
metadata: {namespace: web, name: together}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p443, port: 443}, {name: p8001, port: 8001}]
---
kind: Service
metadata: {namespace: web, name: vhost, annotations: {towonel.io/server: "b"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p443, port: 443}]
---
kind: Service
metadata: {namespace: web, name: both, annotations: {towonel.io/server: "b,a"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p8000, port: 8000}]
---
kind: Service
metadata: {namespace: web, name: misspelt, annotations: {towonel.io/server: "d"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p8000, port: 8000}]
---
kind: Service
metadata: {namespace: web, name: nowhere}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p22, port: 22}]
---
kind: Service
metadata: {namespace: web, name: theirs, annotations: {towonel.io/server: "b"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/frp
  selector: {app: x}
  ports: [{name: p9000, port: 9000}]
---
kind: Service
metadata: {namespace: web, name: name, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: path, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com", towonel.io/origin-scheme: "http", towonel.io/server: "a"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: udp, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/protocol: "udp", towonel.io/public-port: "5353"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
---
# Of two that are equally old, the one that could go anywhere gives way.
kind: FrpTunnel
metadata: {namespace: tie, name: edge}
spec:
  policy: []
  servers:
    - {name: a, host: a.tie.example.net, tokenSecretRef: {name: frps}, tls: {systemCA: true}}
    - {name: b, host: b.tie.example.net, tokenSecretRef: {name: frps}, tls: {systemCA: true}}
  routes:
    - {protocol: tcp, port: 22, name: anywhere, origin: "one:1"}
    - {protocol: tcp, port: 22, name: pinned, origin: "two:1", server: a}
