apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: shop.example.com
    towonel.io/proxy-protocol: none
spec:
  selector: {app: shop}
  ports:
    - {name: https, port: 443}
