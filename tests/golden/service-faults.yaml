# Each of these is wrong in itself, and publishes nothing.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: Service
metadata:
  namespace: web
  name: three
  annotations:
    towonel.io/tunnel: "ture"
    towonel.io/hostname: "https://shop.example.com/"
    towonel.io/orign: "shop:443"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: names
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "bücher.example.com"
    towonel.io/tunnel-ref: "a/b/c"
    towonel.io/agent-ref: "net/agent"
    towonel.io/auto-routes: "true"
    towonel.io/tcp: "true"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: unfilled
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "shop.${DOMAIN}"
    towonel.io/origin: "$(TOWONEL_INVITE_TOKEN):443"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: emptied
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: ".example.com"
    towonel.io/tunnel-ref: ""
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: local
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "a.example.com"
    towonel.io/origin: "169.254.169.254:80"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: alias
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "a.example.com"
spec:
  externalName: localhost
  ports: [{port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: no-port
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "a.example.com"
    towonel.io/origin: "shop"
    towonel.io/proxy-protocol: "v1"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: named-target
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "a.example.com"
spec:
  clusterIP: None
  ports: [{port: 443, targetPort: https}]
---
kind: Service
metadata:
  namespace: web
  name: nothing
  annotations:
    towonel.io/tunnel: "true"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: play
  name: ports
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gmae.udp: "true"
    towonel.io/game.tcp: "true"
    towonel.io/rcon.tcp: "true"
    towonel.io/rcon.public-port: "8443"
    towonel.io/rcon.idle-timeout: "30"
    towonel.io/udp-range: "40000-41000"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
---
kind: Service
metadata:
  namespace: play
  name: twice
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/game.udp: "true"
    towonel.io/game.public-port: "7000"
    towonel.io/udp-range: "7000-7010"
spec:
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}]
