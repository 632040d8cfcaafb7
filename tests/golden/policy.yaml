# A policy says which namespaces may claim what.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
spec:
  policy:
    - {namespaces: [red], hostnames: ["*.red.example.com"], ports: [7000-7099]}
    - {namespaces: [blue], hostnames: [blue.example.com], ports: [auto], allowOrigin: true, allowAgents: true}
---
kind: Service
metadata:
  namespace: net
  name: owner
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "any.example.com"
    towonel.io/origin: "10.0.0.1:443"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: red
  name: app
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "a.b.red.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: red
  name: theirs
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "blue.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: red
  name: pointer
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "p.red.example.com"
    towonel.io/origin: "db.blue.svc:443"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: red
  name: alias
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "e.red.example.com"
spec:
  externalName: db.blue.svc.cluster.local
  ports: [{port: 443}]
---
kind: Service
metadata:
  namespace: red
  name: game
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
    towonel.io/game.public-port: "7001"
    towonel.io/rcon.tcp: "true"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Gateway
metadata:
  namespace: red
  name: gateway
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "blue/app:443"
spec:
  listeners: [{protocol: HTTPS, port: 443, hostname: g.red.example.com}]
---
kind: TowonelAgent
metadata:
  namespace: red
  name: agent
spec:
  tunnelRef: {namespace: net, name: edge}
---
kind: Service
metadata:
  namespace: blue
  name: app
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "blue.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: TowonelAgent
metadata:
  namespace: blue
  name: agent
spec:
  tunnelRef: {namespace: net, name: edge}
  tcp: [{name: ssh, origin: "git:22"}, {name: pinned, origin: "git:23", preferredPort: 7002}]
