# flags: --default-policy same-namespace
# A tenant cannot bring a server of its own, where any hostname would be granted.
kind: FrpTunnel
metadata: {namespace: web, name: own}
spec:
  servers: [{name: main, host: frps.example.com, tokenSecretRef: {name: frps}, tls: {systemCA: true}}]
  routes: [{hostname: bank.example.com, origin: "a:443"}]
---
kind: Service
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "frp", towonel.io/hostname: "shop.example.com"}}
spec:
  selector: {app: x}
  ports: [{name: main, port: 5000}, {name: dns, port: 53, protocol: UDP}]
