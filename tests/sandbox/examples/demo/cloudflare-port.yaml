apiVersion: v1
kind: Service
metadata:
  name: git
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: cloudflare
    towonel.io/protocol: tcp
spec:
  selector: {app: git}
  ports: [{port: 22}]
