# The Go operator's field managers say who holds what, and a difference makes the takeover wait.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
status:
  inviteId: q3Jx0mVbT9yK2cWf8LdZ-A
  authorizedHostnames: [gone.example.com, own.example.com, Shop.example.com]
  portAllocations: [{name: game, protocol: udp, listenPort: 10007}]
---
kind: TowonelAgent
metadata:
  namespace: net
  name: own
  managedFields:
    - manager: "towonel-src:Service:web:shop"
      operation: Apply
      fieldsV1: {"f:spec": {"f:services": {'k:{"hostname":"shop.example.com"}': {}}}}
    - manager: "towonel-src:Service:web:gone"
      operation: Apply
      fieldsV1: {"f:spec": {"f:services": {'k:{"hostname":"gone.example.com"}': {}}}}
    - manager: "towonel-src:Service:play:game"
      operation: Apply
      fieldsV1: {"f:spec": {"f:udp": {'k:{"name":"game"}': {}}}}
spec:
  tunnelRef: {namespace: net, name: edge}
  services:
    - {hostname: shop.example.com, origin: "10.96.0.7:443"}
    - {hostname: gone.example.com, origin: "10.96.0.8:443"}
    - {hostname: own.example.com, origin: "own:443"}
  udp: [{name: game, origin: "10.96.0.9:7777"}]
---
kind: Service
metadata:
  namespace: web
  name: shop
  creationTimestamp: "2024-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/agent-ref: "own"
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
    towonel.io/hostname: "shop.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: play
  name: game
  creationTimestamp: "2024-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/agent-ref: "own"
    towonel.io/game.udp: "true"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: other
  name: game
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
