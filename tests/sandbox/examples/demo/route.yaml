apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: blog
  namespace: demo
spec:
  parentRefs:
    - name: public
  hostnames: [blog.example.com]
