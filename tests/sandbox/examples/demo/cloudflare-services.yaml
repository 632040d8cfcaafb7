apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: cloudflare
    towonel.io/hostname: shop.example.com
spec:
  selector: {app: shop}
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata:
  name: api
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: cloudflare
    towonel.io/hostname: shop.example.com
    towonel.io/path: /api
spec:
  selector: {app: api}
  ports: [{port: 8080}]
