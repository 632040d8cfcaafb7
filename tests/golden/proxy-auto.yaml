# gateway-service: auto finds the Service that the Gateway's controller made.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: Gateway
metadata:
  namespace: net
  name: standard
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "auto"
spec:
  listeners: [{protocol: HTTPS, port: 443, hostname: standard.example.com}]
---
kind: Gateway
metadata:
  namespace: net
  name: envoy
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "auto"
spec:
  listeners: [{protocol: HTTPS, port: 443, hostname: envoy.example.com}]
---
kind: Gateway
metadata:
  namespace: net
  name: none
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "auto"
spec:
  listeners: [{protocol: HTTPS, port: 443, hostname: none.example.com}]
---
kind: Gateway
metadata:
  namespace: net
  name: several
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "auto"
spec:
  listeners: [{protocol: HTTPS, port: 443, hostname: several.example.com}]
---
kind: Service
metadata:
  namespace: net
  name: standard-istio
  labels: {gateway.networking.k8s.io/gateway-name: standard}
spec:
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
---
kind: Service
metadata:
  namespace: envoy-gateway-system
  name: envoy-net-envoy-1a2b3c4d
  labels:
    gateway.envoyproxy.io/owning-gateway-name: envoy
    gateway.envoyproxy.io/owning-gateway-namespace: net
spec:
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
---
kind: Service
metadata:
  namespace: guest
  name: impostor
  labels:
    gateway.envoyproxy.io/owning-gateway-name: envoy
    gateway.envoyproxy.io/owning-gateway-namespace: net
spec:
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
---
kind: Service
metadata:
  namespace: net
  name: one
  labels: {gateway.networking.k8s.io/gateway-name: several}
spec:
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
---
kind: Service
metadata:
  namespace: net
  name: two
  labels: {gateway.networking.k8s.io/gateway-name: several}
spec:
  selector: {app: x}
  ports: [{name: http, port: 80}, {name: https, port: 443}]
