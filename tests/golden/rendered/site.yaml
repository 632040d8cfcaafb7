# One of everything that reaches a Deployment, a generated agent, a DNSEndpoint or a status.
kind: TowonelTunnel
metadata: {namespace: net, name: edge, uid: 11111111-0000-0000-0000-000000000000}
spec:
  extraHostnames: [spare.example.com]
  dns: {mode: DNSEndpoint, includeWildcards: true, labels: {team: net}, providerSpecific: [{name: proxied, value: "false"}]}
  defaultAgent:
    relayUrl: https://relay.example.com
    workload: {replicas: 2, resources: {limits: {memory: 96Mi}}, disableUDPGSO: true}
status:
  inviteId: invite
  agents: [{namespace: net, name: own}]
  routes:
    - {protocol: https, hostname: gone.example.com, origin: "gone.web.svc:443", sources: [Service/web/gone], state: Ready}
    - {protocol: https, hostname: shop.example.com, origin: "shop.web.svc:443", proxyProtocol: none, sources: [Service/web/shop], state: Ready}
    - {protocol: tcp, name: old, address: 203.0.113.7, port: 10001, origin: "old.web.svc:22", sources: [Service/web/old], state: Ready}
    - {protocol: tcp, name: ssh, address: 203.0.113.7, port: 10002, origin: "git.web.svc:22", sources: [Service/web/git], state: Ready}
  withdrawing:
    - {protocol: udp, name: late, port: 6000, portEnd: 6001, origin: late, sources: [TowonelAgent/net/own], state: Ready,
       reason: still-public, until: "2026-01-01T00:00:00Z"}
---
kind: TowonelAgent
metadata: {namespace: net, name: own, uid: 22222222-0000-0000-0000-000000000000}
spec:
  tunnelRef: {name: edge}
  connectivity: {autodiscover: true, irohPort: 5000, nodePort: {create: true, port: 30500}, extraLocalAddrs: ["192.0.2.1:5000"]}
  workload: {image: "registry.example.com/agent:1", nodeSelector: {zone: a}, tolerations: [{key: edge, operator: Exists}]}
  services: [{hostname: Own.Example.com, origin: "own:443", edgeTLSMode: terminate, dnsRecord: false}]
  tcp: [{name: db, origin: "db:5432", preferredPort: 5432, proxyProtocol: v2}]
  udp: [{name: calls, origin: calls, portRange: {start: 4000, end: 4010}, idleTimeoutSeconds: 30}]
---
kind: Service
metadata:
  namespace: web
  name: shop
  annotations: {towonel.io/tunnel: "true", towonel.io/hostname: shop.example.com, towonel.io/proxy-protocol: none}
spec: {selector: {app: shop}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: taken
  annotations: {towonel.io/tunnel: "true", towonel.io/hostname: shop.example.com}
spec: {selector: {app: taken}, ports: [{port: 443}]}
---
kind: Service
metadata:
  namespace: web
  name: git
  annotations: {towonel.io/tunnel: "true", towonel.io/ssh.tcp: "true", towonel.io/voice.udp: "true", towonel.io/voice.idle-timeout: "90"}
spec: {selector: {app: git}, ports: [{name: ssh, port: 22}, {name: voice, port: 9987, protocol: UDP}]}
---
kind: Service
metadata: {namespace: games, name: arena}
spec: {loadBalancerClass: towonel.io/tunnel, selector: {app: arena}, ports: [{name: ssh, port: 2222}, {name: play, port: 27015, protocol: UDP}]}
---
kind: Gateway
metadata:
  namespace: net
  name: door
  annotations: {towonel.io/tunnel: "true", towonel.io/gateway-service: "door:443", towonel.io/auto-routes: "true"}
spec: {listeners: [{protocol: HTTPS, port: 443, hostname: "*.example.org"}]}
---
kind: HTTPRoute
metadata: {namespace: net, name: wiki}
spec: {hostnames: [wiki.example.org], parentRefs: [{name: door}]}
