# What is there before the operator: the simulated hub and edge, an origin, and an API key.
apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: hub}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: web}}
  - apiVersion: v1
    kind: Secret
    metadata: {name: api-key, namespace: towonel-system}
    stringData: {token: twk_endToEndEndToEndEndToEndEndToEndEndToEnd000}
  - apiVersion: v1
    kind: Service
    metadata: {name: hub, namespace: hub}
    spec:
      clusterIP: 10.96.0.100
      selector: {app: hub}
      ports: [{name: api, port: 8080}, {name: visitors, port: 8443}, {name: agents, port: 51820}]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: hub, namespace: hub}
    spec:
      selector: {matchLabels: {app: hub}}
      template:
        metadata: {labels: {app: hub}}
        spec:
          containers:
            - name: hub
              image: localhost/simulated:e2e
              args: [hub, --host=hub.hub.svc, --bind=0.0.0.0, --api-key=twk_endToEndEndToEndEndToEndEndToEndEndToEnd000]
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: shop, namespace: web}
    spec:
      selector: {matchLabels: {app: shop}}
      template:
        metadata: {labels: {app: shop}}
        spec:
          containers:
            - name: origin
              image: localhost/simulated:e2e
              args: [origin, --name=the shop pod, "--listen=0.0.0.0:8443"]
