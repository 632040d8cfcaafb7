# Hand-written agents share entries, each with its own origin. Sources may name one.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: TowonelTunnel
metadata:
  namespace: net
  name: second
---
kind: TowonelAgent
metadata:
  namespace: net
  name: home
  creationTimestamp: "2020-01-01T00:00:00Z"
spec:
  tunnelRef: {namespace: net, name: edge}
  services: [{hostname: app.example.com, origin: "gateway:443"}]
  tcp: [{name: ssh, origin: "git:22"}]
  udp: [{name: media, origin: sfu.rtc.svc, portRange: {start: 40000, end: 40099}}]
---
kind: TowonelAgent
metadata:
  namespace: far
  name: spare
  creationTimestamp: "2021-01-01T00:00:00Z"
spec:
  tunnelRef: {namespace: net, name: edge}
  services: [{hostname: App.example.com, origin: "10.0.0.2:443"}]
  tcp: [{name: ssh, origin: "10.0.0.2:22", preferredPort: 2222, hostname: git.example.com}]
---
kind: TowonelAgent
metadata:
  namespace: net
  name: differs
  creationTimestamp: "2022-01-01T00:00:00Z"
spec:
  tunnelRef: {namespace: net, name: edge}
  tcp: [{name: ssh, origin: "git:22", preferredPort: 2223}]
---
kind: TowonelAgent
metadata:
  namespace: net
  name: watcher
spec:
  tunnelRef: {namespace: net, name: edge}
  mode: ObserveOnly
---
kind: TowonelAgent
metadata:
  namespace: net
  name: elsewhere
spec:
  tunnelRef: {name: second}
---
kind: TowonelAgent
metadata:
  namespace: net
  name: stale
spec:
  tunnelRef: {namespace: old, name: edge}
---
kind: TowonelAgent
metadata:
  namespace: net
  name: broken
spec:
  tunnelRef: {namespace: net, name: edge}
  services: [{hostname: a_b.example.com, origin: "http://x", edgeTLSMode: reencrypt}]
  tcp: [{name: "", origin: "x:1", preferredPort: 70000}]
  udp: [{name: r, origin: "x:1", portRange: {start: 9, end: 2}, idleTimeoutSeconds: 0}]
  relayUrl: relay
  connectivity: {autodiscover: true, extraLocalAddrs: [node.lan]}
  workload: {replicas: -1}
---
kind: Service
metadata:
  namespace: web
  name: via-home
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/agent-ref: "home"
    towonel.io/hostname: "home.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: via-hmoe
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/agent-ref: "hmoe"
    towonel.io/hostname: "hmoe.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: via-watcher
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/agent-ref: "watcher"
    towonel.io/hostname: "watcher.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: via-elsewhere
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/agent-ref: "elsewhere"
    towonel.io/hostname: "elsewhere.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
