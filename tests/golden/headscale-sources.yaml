# Each way to ask for a port of a node, and what a private kind refuses.
kind: HeadscaleTunnel
metadata: {namespace: net, name: vpn}
spec:
  url: https://hs.example.com
  apiKeySecretRef: {name: headscale}
  user: cluster
  default: true
  routes:
    - {origin: "nas.lan:445"}
    - {name: ssh, port: 22, origin: "git:2222", proxyProtocol: v2}
    - {protocol: udp, origin: "dns:53"}
    - {origin: "127.0.0.1:80"}
---
# Each node has its own address, so two can have one port.
kind: HeadscaleTunnel
metadata: {namespace: net, name: second}
spec: {url: "http://headscale.net.svc:8080", apiKeySecretRef: {name: headscale}, user: cluster, routes: [{origin: "other:5432"}]}
---
{kind: TowonelTunnel, metadata: {namespace: net, name: edge}}
---
kind: Service
metadata: {namespace: web, name: db, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/protocol: tcp}}
spec: {selector: {a: b}, ports: [{port: 5432, targetPort: 15432}]}
---
kind: Service
metadata: {namespace: web, name: same-port, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/protocol: tcp}}
spec: {selector: {a: b}, ports: [{port: 5432}]}
---
kind: Service
metadata: {namespace: web, name: balanced, annotations: {towonel.io/dns.udp: "false"}}
spec:
  type: LoadBalancer
  loadBalancerClass: towonel.io/headscale
  selector: {a: b}
  ports: [{name: https, port: 443}, {name: dns, port: 53, protocol: UDP}]
---
kind: Service
metadata: {namespace: web, name: balanced-udp}
spec: {type: LoadBalancer, loadBalancerClass: towonel.io/headscale, selector: {a: b}, ports: [{port: 53, protocol: UDP}]}
---
kind: Service
metadata: {namespace: web, name: by-name, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/hostname: a.example.com}}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: web, name: bare, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale}}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: others-keys
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/protocol: tcp, towonel.io/access: staff, towonel.io/dns-name: a.example.com}
spec: {selector: {a: b}, ports: [{port: 1000}]}
---
kind: Service
metadata:
  namespace: web
  name: names-a-public-tunnel
  annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/protocol: tcp, towonel.io/tunnel-ref: net/edge}
spec: {selector: {a: b}, ports: [{port: 1001}]}
---
kind: Service
metadata:
  namespace: web
  name: kind-as-label
  labels: {towonel.io/tunnel-kind: headscale}
  annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp}
spec: {selector: {a: b}, ports: [{port: 1002}]}
---
kind: Service
metadata: {namespace: web, name: key-against-class, annotations: {towonel.io/tunnel-kind: towonel}}
spec: {type: LoadBalancer, loadBalancerClass: towonel.io/headscale, selector: {a: b}, ports: [{port: 1030}]}
---
kind: Service
metadata:
  namespace: web
  name: lost-its-kind
  annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp, status.towonel.io/tunnel: "headscale:net/vpn"}
spec: {selector: {a: b}, ports: [{port: 1004}]}
---
# A private port to a Gateway makes nothing behind it public.
kind: Gateway
metadata: {namespace: net, name: inner, annotations: {towonel.io/gateway-service: "proxy:8443", towonel.io/tunnel-kind: headscale}}
spec: {listeners: [{name: tls, protocol: HTTPS, port: 8443}, {name: cache, protocol: TCP, port: 6379}]}
---
kind: Service
metadata: {namespace: net, name: proxy, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: headscale, towonel.io/tls.tcp: "true"}}
spec: {selector: {a: b}, ports: [{name: tls, port: 8443}, {name: cache, port: 6379}]}
---
kind: TCPRoute
metadata: {namespace: net, name: cache, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: inner, sectionName: cache}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: wiki, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: inner}], hostnames: [wiki.example.com]}
---
kind: HTTPRoute
metadata: {namespace: net, name: opts-in, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: inner}], hostnames: [app.example.com]}
---
kind: Service
metadata: {namespace: web, name: misspelt-class, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp}}
spec: {type: LoadBalancer, loadBalancerClass: towonel.io/headscal, selector: {a: b}, ports: [{port: 1031}]}
---
kind: Gateway
metadata:
  namespace: net
  name: kind-as-label
  labels: {towonel.io/tunnel-kind: headscale}
  annotations: {towonel.io/tunnel: "false", towonel.io/gateway-service: "other:6000"}
spec: {listeners: [{name: db, protocol: TCP, port: 6000}]}
---
kind: TCPRoute
metadata: {namespace: net, name: behind-the-label, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: kind-as-label}]}
