# An Ingress takes its origin from itself or from its class.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
---
kind: IngressClass
metadata:
  name: nginx
  annotations:
    towonel.io/gateway-service: "ingress/controller:443"
    towonel.io/proxy-protocol: "none"
    ingressclass.kubernetes.io/is-default-class: "true"
---
kind: IngressClass
metadata:
  name: internal
---
kind: IngressClass
metadata:
  name: faulty
  annotations:
    towonel.io/gateway-service: "controller"
---
kind: Service
metadata:
  namespace: ingress
  name: controller
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: web
  name: own-proxy
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Ingress
metadata:
  namespace: web
  name: by-class
  annotations:
    towonel.io/tunnel: "true"
spec:
  ingressClassName: nginx
  rules: [{host: a.example.com}, {host: a.example.com}, {}]
---
kind: Ingress
metadata:
  namespace: web
  name: by-default
  annotations:
    towonel.io/tunnel: "true"
spec:
  rules: [{host: b.example.com}]
---
kind: Ingress
metadata:
  namespace: web
  name: by-itself
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/gateway-service: "own-proxy"
spec:
  ingressClassName: internal
  rules: [{host: c.example.com}]
---
kind: Ingress
metadata:
  namespace: web
  name: no-proxy
  annotations:
    towonel.io/tunnel: "true"
spec:
  ingressClassName: internal
  rules: [{host: d.example.com}]
---
kind: Ingress
metadata:
  namespace: web
  name: typo
  annotations:
    towonel.io/tunnel: "true"
    kubernetes.io/ingress.class: "ngnix"
spec:
  rules: [{host: e.example.com}]
---
kind: Ingress
metadata:
  namespace: web
  name: private
spec:
  ingressClassName: nginx
  rules: [{host: private.example.com}]
