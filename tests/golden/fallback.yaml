# A source that names no tunnel falls to one that admits it, but never from its owner's refusal to a stranger's.
kind: TowonelTunnel
metadata: {namespace: net, name: names}
spec: {policy: [{namespaces: [web, blue], hostnames: [shop.example.com]}]}
---
kind: TowonelTunnel
metadata: {namespace: net, name: ports}
spec: {policy: [{namespaces: [web], ports: [auto]}]}
---
kind: TowonelTunnel
metadata: {namespace: red, name: theirs}
spec: {policy: [{namespaces: [blue], hostnames: ["*"]}]}
---
kind: Service
metadata: {namespace: web, name: shop, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: shop.example.com}}
spec: {selector: {app: shop}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: web, name: git, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp}}
spec: {selector: {app: git}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: blue, name: admin, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: admin.example.com}}
spec: {selector: {app: admin}, ports: [{port: 443}]}
---
kind: Service
metadata: {namespace: green, name: unknown, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: green.example.com}}
spec: {selector: {app: unknown}, ports: [{port: 443}]}
