# Each Service or route says somewhere that it should not be public, or not to everyone.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata:
  namespace: web
  name: limited
  annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "10.0.0.0/8, 192.168.0.0/16"}
spec: {loadBalancerClass: towonel.io/tunnel, selector: {app: x}, ports: [{port: 5432}]}
---
kind: Service
metadata:
  namespace: web
  name: udp-only
  annotations: {towonel.io/play.udp: "true", towonel.io/play.tcp: "false"}
spec: {loadBalancerClass: towonel.io/tunnel, selector: {app: x}, ports: [{name: play, port: 7777, protocol: UDP}]}
---
kind: Service
metadata:
  namespace: web
  name: closed-in-range
  annotations: {towonel.io/tunnel: "true", towonel.io/udp-range: 7000-7010, towonel.io/admin.udp: "false"}
spec: {clusterIP: None, selector: {app: x}, ports: [{name: admin, port: 7001, protocol: UDP}]}
---
kind: Service
metadata:
  namespace: web
  name: loop
  annotations: {towonel.io/tunnel: "true", towonel.io/origin: "app:1", towonel.io/health.tcp: "true"}
spec: {externalName: localhost, ports: [{name: health, port: 9090}]}
---
kind: Service
metadata:
  namespace: web
  name: through-loop
  annotations: {towonel.io/tunnel: "true", towonel.io/origin: "loop:9090", towonel.io/protocol: tcp}
spec: {selector: {app: x}, ports: [{port: 9090}]}
---
kind: Service
metadata:
  namespace: web
  name: mixed-keys
  annotations: {towonel.io/tunnel: "true", towonel.io/hostname: a.example.com, towonel.io/https.proxy-protocol: none}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Gateway
metadata:
  namespace: web
  name: public
  annotations: {towonel.io/auto-routes: "true", towonel.io/gateway-service: "proxy:443"}
spec: {listeners: [{name: https, protocol: HTTPS, port: 443}]}
---
kind: HTTPRoute
metadata: {namespace: web, name: by-label, labels: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: public}], hostnames: [label.example.com]}
---
kind: HTTPRoute
metadata: {namespace: web, name: in-capitals, annotations: {Towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: public}], hostnames: [capitals.example.com]}
