apiVersion: networking.cfargotunnel.com/v1alpha2
kind: ClusterTunnel
metadata: {name: shared}
spec:
  newTunnel: {name: shared}
  cloudflare:
    domain: example.com
    secret: cloudflare
    accountName: Example
    email: admin@example.com
    CLOUDFLARE_API_TOKEN: api-token
  protocol: http2
  noTlsVerify: true
  originCaPool: house-ca
  fallbackTarget: http_status:410
  deployPatch: '{"spec": {"replicas": 3}}'
status: {accountId: 0123456789abcdef0123456789abcdef}
---
apiVersion: v1
kind: Secret
metadata: {name: cloudflare, namespace: cloudflare-operator-system}
stringData: {api-token: never-printed}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: shared
  namespace: cloudflare-operator-system
  labels: {cfargotunnel.com/tunnel: shared}
data:
  config.yaml: "ingress: [{service: 'http_status:410'}]"
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: TunnelBinding
metadata: {name: zz-late, namespace: apps}
tunnelRef: {kind: ClusterTunnel, name: shared}
subjects:
  - name: late
    spec: {fqdn: late.example.org, target: "http://late.apps.svc"}
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: TunnelBinding
metadata: {name: wildcard, namespace: network}
tunnelRef: {kind: ClusterTunnel, name: shared, disableDNSUpdates: true}
subjects:
  - name: wildcard
    spec: {fqdn: "*.example.org", target: "https://proxy:8443", noTlsVerify: true, http2Origin: true}
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: TunnelBinding
metadata: {name: apps, namespace: apps}
tunnelRef: {kind: ClusterTunnel, name: shared}
subjects:
  - {kind: Service, name: shop}
  - {name: blog, spec: {proxyAddress: 127.0.0.1, proxyPort: 0, proxyType: ""}}
  - {name: shop, spec: {fqdn: db.example.com, protocol: tcp}}
  - {name: absent}
  - {name: shop, spec: {fqdn: socks.example.com, protocol: tcp, proxyType: socks}}
status:
  services:
    - {hostname: shop.example.com, target: "https://shop.apps.svc:443"}
    - {hostname: blog.example.com, target: "http://blog.apps.svc:8443"}
---
apiVersion: v1
kind: Service
metadata: {name: shop, namespace: apps}
spec:
  ports: [{name: https, port: 443}, {name: http, port: 80}]
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: Tunnel
metadata: {name: team, namespace: team}
spec:
  existingTunnel: {name: team}
  cloudflare: {domain: example.net, secret: cloudflare, accountId: fedcba9876543210fedcba9876543210}
  size: 2
  image: cloudflare/cloudflared:2022.1.0
  nodeSelectors: {zone: a}
  fallbackTarget: http://landing:8080
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: TunnelBinding
metadata: {name: stray, namespace: apps}
tunnelRef: {kind: Tunnel, name: team}
subjects: [{name: shop}]
---
apiVersion: networking.cfargotunnel.com/v1alpha1
kind: AccessTunnel
metadata: {name: db, namespace: apps}
target: {fqdn: db.example.com}
