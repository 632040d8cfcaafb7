apiVersion: v1
kind: Service
metadata:
  name: proxy
  namespace: demo
spec:
  selector: {app: proxy}
  ports:
    - {name: https, port: 443}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: public
  namespace: demo
  annotations:
    towonel.io/auto-routes: "true"
    towonel.io/gateway-service: proxy
spec:
  gatewayClassName: example
  listeners:
    - {name: https, protocol: HTTPS, port: 443}
