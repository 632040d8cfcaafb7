# A fault in one field of a tunnel leaves the others working.
kind: TowonelTunnel
metadata:
  namespace: net
  name: edge
  annotations:
    towonel.io/takeover: "yes"
    towonel.io/resisue: "1"
spec:
  tokenExpiry: 9999999
  apiKeySecretRef: {name: ../other, key: token}
  extraHostnames: [good.example.com, bad]
  dns: {defaultTTL: 0, cnameTarget: "*.example.net", labels: {"a b": c}}
  policy: [{namespaces: [Not_One], hostnames: ["a.*.com"], ports: [9-2]}]
---
kind: Service
metadata:
  namespace: web
  name: shop
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: "shop.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
