# A TCPRoute or UDPRoute gets one public port, which leads to its listener on the Gateway's proxy.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
---
kind: Service
metadata: {namespace: net, name: proxy}
spec: {selector: {app: x}, ports: [{name: https, port: 443}, {name: ssh, port: 22, targetPort: 2022}, {name: db, port: 5432}, {name: dns, port: 53, protocol: UDP}]}
---
kind: Gateway
metadata: {namespace: net, name: public, annotations: {towonel.io/gateway-service: "proxy:443", towonel.io/proxy-protocol: "v2", towonel.io/auto-routes: "true", towonel.io/auto-routes-namespaces: "all"}}
spec:
  allowedListeners: {namespaces: {from: All}}
  listeners:
    - {name: ssh, protocol: TCP, port: 2022, allowedRoutes: {namespaces: {from: All}}}
    - {name: db, protocol: TCP, port: 5432, allowedRoutes: {namespaces: {from: All}}}
    - {name: dns, protocol: UDP, port: 53, allowedRoutes: {namespaces: {from: All}}}
---
kind: TCPRoute
metadata: {namespace: dev, name: ssh, annotations: {towonel.io/tunnel: "true", towonel.io/public-port: "2222", towonel.io/dns-name: "git.example.com"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: ssh}]}
---
kind: UDPRoute
metadata: {namespace: dev, name: dns, annotations: {towonel.io/tunnel: "true", towonel.io/idle-timeout: "5"}}
spec: {parentRefs: [{name: public, namespace: net}]}
---
kind: TCPRoute
metadata: {namespace: dev, name: silent}
spec: {parentRefs: [{name: public, namespace: net, sectionName: db}]}
---
kind: TCPRoute
metadata: {namespace: dev, name: both, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net}]}
---
kind: TCPRoute
metadata: {namespace: dev, name: wrong-listener, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: dns}]}
---
kind: TCPRoute
metadata: {namespace: dev, name: reserved, annotations: {towonel.io/tunnel: "true", towonel.io/public-port: "443"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: db}]}
---
kind: TCPRoute
metadata: {namespace: dev, name: no-ports, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: "cloudflare"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: db}]}
---
# A guest's listener on a port that is taken would lead to the first one's routes.
kind: ListenerSet
metadata: {namespace: guest, name: copy}
spec: {parentRef: {name: public, namespace: net}, listeners: [{name: own, protocol: TCP, port: 5432}]}
---
kind: TCPRoute
metadata: {namespace: guest, name: conflicted, annotations: {towonel.io/tunnel: "true"}}
spec: {parentRefs: [{kind: ListenerSet, name: copy}]}
---
# It shares its listener with a route that is public.
kind: TCPRoute
metadata: {namespace: dev, name: private, annotations: {towonel.io/tunnel: "false"}}
spec: {parentRefs: [{name: public, namespace: net, sectionName: ssh}]}
