# The invite holds this name anyway, but no agent served it.
kind: TowonelTunnel
metadata: {namespace: net, name: edge}
spec: {extraHostnames: [spare.example.org]}
status: {inviteId: spare, authorizedHostnames: [spare.example.org]}
---
kind: Service
metadata:
  namespace: web
  name: spare
  annotations: {towonel.io/tunnel: "true", towonel.io/hostname: spare.example.org}
spec: {selector: {app: x}, ports: [{port: 443}]}
