# A LoadBalancer of our class needs no annotation.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: Service
metadata:
  namespace: play
  name: game
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: x}
  ports: [{name: game, port: 7777, protocol: UDP}, {name: rcon, port: 27015}, {name: sig, port: 3868, protocol: SCTP}]
---
kind: Service
metadata:
  namespace: web
  name: ingress
  annotations:
    towonel.io/hostname: "*.example.com"
    towonel.io/ssh.public-port: "2222"
    towonel.io/metrics.tcp: "false"
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}, {name: ssh, port: 22}, {name: metrics, port: 9100}]
---
kind: Service
metadata:
  namespace: mail
  name: smtp
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: x}
  ports: [{port: 25}]
---
kind: Service
metadata:
  namespace: web
  name: closed
  annotations:
    towonel.io/tunnel: "false"
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: x}
  ports: [{port: 5000}]
---
kind: Service
metadata:
  namespace: web
  name: limited
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: x}
  loadBalancerSourceRanges: [10.0.0.0/8]
  ports: [{port: 5432}]
---
kind: Service
metadata:
  namespace: web
  name: other-class
spec:
  type: LoadBalancer
  loadBalancerClass: example.com/other
  ports: [{port: 5001}]
---
kind: Service
metadata: {namespace: labelled, name: private, labels: {towonel.io/tunnel: "false"}}
spec: {loadBalancerClass: towonel.io/tunnel, selector: {app: db}, ports: [{port: 5432}]}
---
kind: Service
metadata: {namespace: labelled, name: selected, labels: {towonel.io/tunnel: "edge"}}
spec: {loadBalancerClass: towonel.io/tunnel, selector: {app: db}, ports: [{port: 5433}]}
