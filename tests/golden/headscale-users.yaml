# flags: --default-policy same-namespace
# Who may have which user, and the faults of both resources.
kind: HeadscaleTunnel
metadata: {namespace: towonel-system, name: vpn}
spec:
  url: https://hs.example.com
  apiKeySecretRef: {name: headscale}
  user: shop-node
  policy:
    - {namespaces: [shop], users: ["shop-*", alice], tags: ["tag:shop"]}
    - {namespaces: [games], users: [shop-games]}
    - {namespaces: [web], ports: ["*"]}
---
kind: HeadscaleTunnel
metadata: {namespace: shop, name: own}
spec: {url: "https://hs.example.com", apiKeySecretRef: {name: headscale}, user: shop}
---
kind: HeadscaleTunnel
metadata: {namespace: towonel-system, name: faulty}
spec:
  url: http://hs.svc.example.com
  apiKeySecretRef: {name: Head scale}
  user: 1st
  tags: [cluster, "tag:Prod"]
  nodeName: a.b
  connector: {replicas: 2, hostNetwork: true}
  policy: [{namespaces: [a], users: ["*-ci"], tags: ["tag:*"]}]
---
kind: HeadscaleTunnel
metadata: {namespace: towonel-system, name: local}
spec: {url: "http://localhost:8080", apiKeySecretRef: {name: headscale}, user: cluster}
---
{kind: HeadscaleUser, metadata: {namespace: towonel-system, name: anyone}, spec: {tunnelRef: {name: vpn}, key: {tags: ["tag:admin"], lifetime: 1h30m}}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: shop-ci}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}, key: {tags: ["tag:shop"]}}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: alice}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: bob}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: the-nodes}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}, name: shop-node}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: shop-games}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}}}
---
{kind: HeadscaleUser, metadata: {namespace: games, name: shop-games}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}, key: {tags: ["tag:shop"]}}}
---
{kind: HeadscaleUser, metadata: {namespace: web, name: only-ports}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}}}
---
{kind: HeadscaleUser, metadata: {namespace: web, name: lost}, spec: {tunnelRef: {name: vpn}}}
---
{kind: HeadscaleUser, metadata: {namespace: web, name: x}, spec: {tunnelRef: {name: net/vpn}, key: {secretName: A, lifetime: "1y", tags: ["tag:"]}}}
---
{kind: HeadscaleUser, metadata: {namespace: shop, name: an-address}, spec: {tunnelRef: {name: vpn, namespace: towonel-system}, name: shop-boss@example.com}}
