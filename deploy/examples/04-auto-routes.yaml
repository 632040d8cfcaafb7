# Every HTTPRoute of this namespace that attaches to the Gateway becomes public, with no annotation of its own.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: public
  namespace: default
  annotations:
    towonel.io/auto-routes: "true"
    # The Service in front of the Gateway's proxy pods.
    towonel.io/gateway-service: public-proxy:443
    towonel.io/proxy-protocol: none
spec:
  gatewayClassName: example
  listeners:
    - name: https
      protocol: HTTPS
      port: 443
      hostname: "*.apps.example.com"
      tls:
        certificateRefs:
          - name: apps-tls
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: wiki
  namespace: default
spec:
  parentRefs:
    - name: public
  hostnames: [wiki.apps.example.com]
  rules:
    - backendRefs:
        - name: wiki
          port: 80
