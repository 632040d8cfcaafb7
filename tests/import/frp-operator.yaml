# What a user of frp-operator might have. Each object that cannot be converted is named for its reason.
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Client
metadata: {name: home, namespace: apps}
spec:
  user: lab
  server:
    host: frps.example.net
    port: 7001
    protocol: websocket
    authentication: {token: {secret: {name: login, key: value}}}
    tls: {enable: true, trustedCaFile: {secret: {name: login, key: authority}}, serverName: relay}
    adminServer: {port: 7400}
  podTemplate: {nodeSelector: {zone: attic}}
---
apiVersion: v1
kind: Secret
metadata: {name: login, namespace: apps}
stringData: {value: never-printed}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: git, namespace: apps}
spec:
  client: home
  tcp: {host: git, port: 22, server: {port: 2222}, healthCheck: {maxFailed: 2}, transport: {bandwidthLimit: {enabled: true, limit: 2, type: MB}}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: voice, namespace: apps}
spec:
  client: home
  udp: {host: voice.apps.svc, port: 64738, server: {port: 64738}, proxyProtocol: v2}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: wiki, namespace: apps}
spec:
  client: home
  http: {host: wiki, port: 80, subdomain: wiki, locations: [/docs], hostHeaderRewrite: wiki.internal}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: shop, namespace: apps}
spec:
  client: home
  https: {host: shop, port: 443, customDomains: [shop.example.com, "*.shop.example.com"]}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: ledger-db, namespace: apps}
spec:
  client: home
  stcp: {host: db, port: 5432, secretKey: {secret: {name: keys, key: db}}, allowUsers: [office]}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: switched-off, namespace: apps}
spec:
  client: home
  enabled: false
  tcp: {host: old, port: 1, server: {port: 1}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: has-a-password, namespace: apps}
spec:
  client: home
  http: {host: admin, port: 80, customDomains: [admin.example.com], httpUser: {secret: {name: a, key: b}}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: has-a-plugin, namespace: apps}
spec:
  client: home
  tcp: {server: {port: 1080}, plugin: {type: socks5}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: shares-a-port, namespace: apps}
spec:
  client: home
  tcp: {host: git-two, port: 22, server: {port: 2222}, loadBalancer: {group: git}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Upstream
metadata: {name: has-no-client, namespace: elsewhere}
spec:
  client: home
  tcp: {host: a, port: 1, server: {port: 1}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Visitor
metadata: {name: reports, namespace: apps}
spec:
  client: home
  stcp: {host: 0.0.0.0, port: 9000, serverName: reports, serverSecretKey: {secret: {name: keys, key: reports}}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Visitor
metadata: {name: listens-in-its-pod, namespace: apps}
spec:
  client: home
  stcp: {host: 127.0.0.1, port: 9000, serverName: reports, serverSecretKey: {secret: {name: keys, key: reports}}}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: Server
metadata: {name: relay, namespace: edge}
spec:
  bind: {port: 7001}
  allowPorts: {tcp: ["2222"], udp: ["64738"]}
  vhost: {httpPort: 80, httpsPort: 443, subdomainHost: lab.example.net}
  metrics: {enabled: true}
---
apiVersion: frp.zufardhiyaulhaq.com/v1alpha1
kind: ServerPool
metadata: {name: rented, namespace: edge}
spec:
  allowedPorts: ["8000-8010"]
  servers:
    - {name: north, host: 203.0.113.1, port: 7000, publicAddress: north.example.net, authentication: {token: {secret: {name: north, key: token}}}}
    - {name: south, host: 203.0.113.2, port: 7000, publicAddress: 203.0.113.2, allowedPorts: ["443"], authentication: {token: {secret: {name: south, key: token}}}}
---
apiVersion: v1
kind: Service
metadata:
  name: game
  namespace: apps
  annotations: {frp.zufardhiyaulhaq.com/allocated-server: rented/north, team: play}
  finalizers: [frp.zufardhiyaulhaq.com/loadbalancer]
spec:
  type: LoadBalancer
  loadBalancerClass: frp.zufardhiyaulhaq.com/frp
  selector: {app: game}
  ports: [{port: 8001}]
