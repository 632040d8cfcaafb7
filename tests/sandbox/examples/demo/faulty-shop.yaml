apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/hostname: https://shop.example.com
    towonel.io/origin: localhost:443
    towonel.io/proxy-protocl: none
spec:
  selector: {app: shop}
  ports:
    - {name: https, port: 443}
