apiVersion: v1
kind: Service
metadata:
  name: mail
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-kind: frp
    towonel.io/protocol: tcp
    towonel.io/public-port: "25"
spec:
  selector: {app: mail}
  ports: [{port: 5025}]
