# Each Service has an address of its own, and only a LoadBalancer of the class can ask for one.
kind: OctaviaTunnel
metadata: {namespace: net, name: cloud}
spec:
  cloudsSecretRef: {name: openstack}
  vipSubnetId: 5f0c6a3e-8a54-4b8e-9d1c-2f6f7b1e0a11
  floatingNetworkId: 9b2d4c70-31aa-4f0e-8c55-7d3e6a9f4b22
  default: true
  policy: [{namespaces: [web], ports: [53, 443]}]
---
kind: OctaviaTunnel
metadata: {namespace: net, name: faulty}
spec:
  cloudsSecretRef: {name: Open Stack}
  vipSubnetId: private
  floatingNetworkId: public
  publicVip: true
  provider: amphora
  algorithm: SOURCE_IP_PORT
  mark: "a:b"
---
kind: Service
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel-ref: net/cloud}}
spec:
  loadBalancerClass: towonel.io/octavia
  selector: {a: b}
  ports: [{name: https, port: 443}, {name: ssh, port: 22}, {name: signal, port: 9, protocol: SCTP}]
---
kind: Service
metadata:
  namespace: web
  name: same-port
  annotations:
    service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, 2001:db8::/32"
    service.beta.kubernetes.io/openstack-internal-load-balancer: "true"
spec: {loadBalancerClass: towonel.io/octavia, loadBalancerIP: 10.0.0.9, selector: {a: b}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: local}
spec: {loadBalancerClass: towonel.io/octavia, externalTrafficPolicy: Local, selector: {a: b}, ports: [{port: 53, protocol: UDP}]}
---
kind: Service
metadata: {namespace: web, name: bad-range}
spec: {loadBalancerClass: towonel.io/octavia, loadBalancerSourceRanges: [192.0.2.7], selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: web, name: bad-word, annotations: {service.beta.kubernetes.io/openstack-internal-load-balancer: "ture"}}
spec: {loadBalancerClass: towonel.io/octavia, selector: {a: b}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: web, name: no-class, annotations: {towonel.io/tunnel: "true", towonel.io/tunnel-kind: octavia, towonel.io/protocol: tcp}}
spec: {selector: {a: b}, ports: [{port: 443}]}
---
kind: Gateway
metadata: {namespace: net, name: gw, annotations: {towonel.io/tunnel-kind: octavia, towonel.io/gateway-service: "proxy:443"}}
spec: {listeners: [{name: db, protocol: TCP, port: 443}]}
---
kind: Service
metadata:
  namespace: net
  name: copy
  labels: {gateway.networking.k8s.io/gateway-name: gw}
  annotations: {towonel.io/gateway-service: auto}
spec: {loadBalancerClass: towonel.io/octavia, selector: {a: b}, ports: [{port: 443}]}
