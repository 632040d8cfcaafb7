# With the closed default, only a tunnel beside the operator may use what is the operator's.
# flags: --default-policy same-namespace --agent-namespace agents
kind: TowonelTunnel
metadata:
  namespace: towonel-system
  name: shared
---
kind: TowonelTunnel
metadata:
  namespace: team
  name: own
spec:
  dns: {mode: DNSEndpoint, namespace: dns}
---
kind: Service
metadata:
  namespace: towonel-system
  name: a
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "shared"
    towonel.io/hostname: "a.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: team
  name: b
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "own"
    towonel.io/hostname: "b.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
---
kind: Service
metadata:
  namespace: team
  name: c
  annotations:
    towonel.io/tunnel: "true"
    towonel.io/tunnel-ref: "towonel-system/shared"
    towonel.io/hostname: "c.example.com"
spec:
  selector: {app: x}
  ports: [{name: https, port: 443}]
