# The holder keeps what it has, even against an older object. A vanished source's port is kept for its namespace.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
status:
  routes:
    - {protocol: https, hostname: shop.example.com, origin: "shop.web.svc:443", sources: [Service/web/shop], state: Ready}
    - {protocol: udp, name: game, port: 10001, origin: "gone.play.svc:7777", sources: [Service/play/gone], state: Ready}
    - {protocol: tcp, name: rcon, port: 10002, origin: "old.mine.svc:27015", sources: [Service/mine/old], state: Held}
    - {protocol: tcp, name: dot.example.com, port: 10003, origin: "x:1", sources: [TowonelAgent/net/own], state: Ready}
---
kind: TowonelTunnel
metadata:
  namespace: net
  name: second
status:
  authorizedHostnames: [theirs.example.com]
---
kind: Service
metadata:
  namespace: web
  name: shop
  creationTimestamp: "2024-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "shop.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: older
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/hostname: "shop.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: sharer
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/hostname: "shop.example.com"
    towonel.io/origin: "shop.web.svc.cluster.local:443"
    towonel.io/proxy-protocol: "none"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: undecided
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "new.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: rival
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/hostname: "theirs.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: dot
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/hostname: "dot.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: other
  name: thief
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/game.udp: "true"
    towonel.io/game.public-port: "10001"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: mine
  name: renamed
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "net/edge"
    towonel.io/rcon.tcp: "true"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: TowonelAgent
metadata:
  namespace: net
  name: own
spec:
  tunnelRef: {namespace: net, name: edge}
  tcp: [{name: dot.example.com, origin: "x:1"}]
