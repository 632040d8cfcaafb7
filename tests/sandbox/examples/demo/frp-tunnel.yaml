apiVersion: towonel.io/v1alpha1
kind: FrpServer
metadata: {name: public, namespace: demo}
spec:
  httpPort: 8080
  httpsPort: 8443
  allowedPorts: {tcp: [2222-2229], udp: [5353]}
  service: {type: NodePort}
  publicAddress: 203.0.113.7
---
apiVersion: towonel.io/v1alpha1
kind: FrpTunnel
metadata: {name: edge, namespace: demo}
spec:
  servers: [{name: main, serverRef: {name: public}}]
