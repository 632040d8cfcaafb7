apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: public}
spec: {controller: strrl.dev/cloudflare-tunnel-ingress-controller}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: shop, namespace: apps}
spec:
  ingressClassName: public
  rules:
    - host: shop.example.com
      http:
        paths:
          - {path: /, pathType: Prefix, backend: {service: {name: shop, port: {name: web}}}}
          - {path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 443}}}}
---
apiVersion: v1
kind: Service
metadata: {name: shop, namespace: apps}
spec:
  ports: [{name: metrics, port: 9090}, {name: web, port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: nas
  namespace: apps
  annotations:
    kubernetes.io/ingress.class: cloudflare-tunnel
    cloudflare-tunnel-ingress-controller.strrl.dev/backend-protocol: https
    cloudflare-tunnel-ingress-controller.strrl.dev/disable-dns-management: "true"
    cloudflare-tunnel-ingress-controller.strrl.dev/http-host-header: nas.lan
    cloudflare-tunnel-ingress-controller.strrl.dev/keepalive-timeout: 2m
spec:
  rules:
    - host: nas.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: nas, port: {number: 5001}}}}]
---
apiVersion: v1
kind: Service
metadata: {name: nas, namespace: apps}
spec: {type: ExternalName, externalName: nas.home.example}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: vault
  namespace: apps
  annotations:
    cloudflare-tunnel-ingress-controller.strrl.dev/backend-protocol: https
    cloudflare-tunnel-ingress-controller.strrl.dev/proxy-ssl-verify: "on"
spec:
  ingressClassName: public
  rules:
    - host: vault.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: vault, port: {number: 443}}}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: db
  namespace: data
  annotations: {cloudflare-tunnel-ingress-controller.strrl.dev/backend-protocol: tcp}
spec:
  ingressClassName: public
  rules:
    - host: db.example.com
      http:
        paths: [{path: /unused, pathType: Prefix, backend: {service: {name: db, port: {number: 5432}}}}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: has-an-exact-path, namespace: apps}
spec:
  ingressClassName: public
  rules:
    - host: hooks.example.com
      http:
        paths:
          - {path: /push, pathType: Exact, backend: {service: {name: hooks, port: {number: 80}}}}
          - {path: /, pathType: Prefix, backend: {service: {name: hooks, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: private, namespace: apps}
spec:
  ingressClassName: internal
  rules:
    - host: private.example.com
      http:
        paths: [{path: /, pathType: Prefix, backend: {service: {name: private, port: {number: 80}}}}]
