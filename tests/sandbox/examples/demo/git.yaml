apiVersion: v1
kind: Service
metadata:
  name: git
  namespace: demo
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/ssh.tcp: "true"
    towonel.io/ssh.public-port: "2222"
spec:
  selector: {app: git}
  ports:
    - {name: ssh, port: 22}
