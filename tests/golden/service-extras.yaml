# Lists of hostnames, names for ports, headless twins and origins that are not there.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
spec: {policy: [{namespaces: [web, zoo], hostnames: ["*.example.com"], ports: ["*"], allowOrigin: true}]}
---
kind: Namespace
metadata: {name: web}
---
kind: Service
metadata: {namespace: web, name: many, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "a.example.com,B.example.com"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: gap, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "c.example.com,"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: again, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "d.example.com,d.example.com"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: game, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp", towonel.io/dns-name: "play.example.com"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
# Its port stands without the name.
kind: Service
metadata: {namespace: web, name: greedy, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp", towonel.io/dns-name: "play.example.org"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: vault, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "vault.example.com"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443, targetPort: https}]}
---
kind: Service
metadata: {namespace: web, name: vault-internal, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "vault.example.com"}}
spec: {selector: {app: x}, clusterIP: None, ports: [{name: https, port: 443, targetPort: https}]}
---
kind: Service
metadata: {namespace: web, name: cache, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp"}}
spec: {selector: {app: x}, ports: [{port: 6379}]}
---
kind: Service
metadata: {namespace: web, name: cache-headless, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: "tcp"}}
spec: {selector: {app: x}, clusterIP: None, ports: [{port: 6379}]}
---
kind: Service
metadata: {namespace: web, name: early-headless, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "early.example.com"}}
spec: {selector: {app: x}, clusterIP: None, ports: [{name: https, port: 443, targetPort: https}]}
---
# No twin, so it is published.
kind: Service
metadata: {namespace: web, name: alone-headless, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "alone.example.com"}}
spec: {selector: {app: x}, clusterIP: None, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: typo, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "typo.example.com", towonel.io/origin: "valut:443"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: wrong-port, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "port.example.com", towonel.io/origin: "vault:8443"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: web, name: nas, annotations: {towonel.io/tunnel: "true", towonel.io/hostname: "nas.example.com", towonel.io/origin: "nas.lan:443"}}
spec: {selector: {app: x}, ports: [{name: https, port: 443}]}
---
kind: Service
metadata: {namespace: zoo, name: arcade, annotations: {towonel.io/tunnel: "true", towonel.io/protocol: tcp, towonel.io/dns-name: play.example.com}}
spec: {selector: {app: x}, ports: [{port: 7777}]}
