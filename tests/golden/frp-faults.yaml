# Faults in the three resources. A route at fault leaves the others standing.
kind: FrpTunnel
metadata: {namespace: net, name: edge}
spec:
  servers:
    - {name: Main, host: "https://frps.example.com:7000", allowedPorts: [0, 9-1], poolCount: -1, stunServer: stun}
    - {name: blind, host: 203.0.113.7, tokenSecretRef: {name: frps}, protocol: quic, proxy: {url: "http://me:secret@proxy"}}
    - {name: twin, host: 203.0.113.7, tokenSecretRef: {name: frps}, tls: {systemCA: true, caSecretRef: {name: ca}}}
    - {name: ref, serverRef: {name: owm}, host: frps.example.com}
    - {name: kcp, serverRef: {name: own}, protocol: kcp}
  connector: {replicas: -1, podLabels: {a: "b c"}}
  routes:
    - {hostname: ok.example.com, origin: "ok:443"}
    - {hostname: ok.example.com, origin: "again:443"}
    - {origin: "a:1"}
    - {hostname: a.example.com, protocol: tcp, origin: "a:1"}
    - {hostname: a.example.com, path: /api, visitorSecret: key, origin: "localhost:1"}
    - {protocol: tcp, origin: "a:1"}
    - {protocol: udp, port: 1, portEnd: 600, healthCheck: tcp, origin: "a:1"}
    - {protocol: tcp, name: db, port: 1, visitorSecret: key, visitorUsers: ["{{"], origin: "a:1"}
    - {protocol: tcp, name: pod_ready, port: 1, peerToPeer: true, origin: "a:1"}
---
kind: FrpServer
metadata: {namespace: net, name: own}
spec:
  port: 7000
---
kind: FrpServer
metadata: {namespace: net, name: 1st}
spec:
  httpPort: 7000
  httpsPort: 443
  allowedPorts: {tcp: [1-600]}
  tls: {secretName: cert}
  service: {loadBalancerSourceRanges: [office]}
  dashboard: {annotations: {towonel.io/tunnel: "true"}}
  workload: {replicas: 2}
---
kind: FrpVisitor
metadata: {namespace: net, name: db}
spec:
  tunnelRef: {name: edge}
  server: blond
  route: "{{ .Envs.T }}"
  keySecretRef: {name: Key}
  port: 1
  fallbackRoute: other
---
kind: FrpVisitor
metadata: {namespace: web, name: lost}
spec:
  tunnelRef: {name: edge}
  route: db
  keySecretRef: {name: key}
  port: 1
