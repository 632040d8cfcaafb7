apiVersion: v1
kind: Service
metadata:
  name: shop
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/hostname: shop.example.com
spec:
  selector: {app: shop}
  ports: [{port: 5443}]
---
apiVersion: v1
kind: Service
metadata:
  name: blog
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/hostname: blog.example.com
    towonel.io/origin-scheme: http
spec:
  selector: {app: blog}
  ports: [{port: 5080}]
---
apiVersion: v1
kind: Service
metadata:
  name: git
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/protocol: tcp
    towonel.io/public-port: "2222"
spec:
  selector: {app: git}
  ports: [{port: 5022}]
---
apiVersion: v1
kind: Service
metadata:
  name: dns
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/protocol: udp
spec:
  selector: {app: dns}
  ports: [{port: 5053, protocol: UDP}]
