apiVersion: v1
kind: Service
metadata:
  name: admin
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: cloudflare
    towonel.io/hostname: admin.example.com
    towonel.io/access: staff
spec:
  selector: {app: admin}
  ports: [{port: 80}]
