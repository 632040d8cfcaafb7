# TCP and UDP from annotations. Two Services may both call a port game.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: Service
metadata:
  namespace: play
  name: first
  creationTimestamp: "2020-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
    towonel.io/game.public-port: "7777"
    towonel.io/game.idle-timeout: "120"
    towonel.io/rcon.tcp: "false"
    towonel.io/rcon.public-port: "27015"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: play
  name: second
  creationTimestamp: "2021-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
    towonel.io/rcon.tcp: "true"
    towonel.io/rcon.public-port: "7777"
    towonel.io/rcon.proxy-protocol: "v2"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: other
  name: late
  creationTimestamp: "2022-01-01T00:00:00Z"
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
    towonel.io/game.public-port: "7777"
    towonel.io/rcon.tcp: "true"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: dev
  name: git
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/protocol: "TCP"
    towonel.io/public-port: "22"
spec:
  selector: {app: x}
  ports: [{port: 22}]
---
kind: Service
metadata:
  namespace: voice
  name: turn
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/udp-range: "49152-49191"
spec:
  selector: {app: x}
  clusterIP: None
---
kind: Service
metadata:
  namespace: voice
  name: proxied
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/udp-range: "50000-50001"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
