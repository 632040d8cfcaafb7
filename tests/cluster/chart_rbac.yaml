# With deploy/examples, these make the operator use each of its rights.
apiVersion: towonel.io/v1alpha1
kind: TowonelAgent
metadata: {name: direct, namespace: towonel-system}
spec:
  tunnelRef: {name: edge}
  connectivity: {autodiscover: true, irohPort: 51821, nodePort: {create: true}}
---
apiVersion: v1
kind: Service
metadata: {name: balanced, namespace: default}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/tunnel
  selector: {app: balanced}
  ports: [{port: 27015}]
---
apiVersion: v1
kind: Service
metadata: {name: public-proxy, namespace: default}
spec:
  selector: {app: proxy}
  ports: [{port: 443}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: docs
  namespace: default
  annotations: {towonel.io/tunnel: "true", towonel.io/gateway-service: public-proxy}
spec:
  rules: [{host: docs.example.com}]
