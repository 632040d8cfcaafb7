apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Namespace, metadata: {name: vpn, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - apiVersion: towonel.io/v1alpha1
    kind: HeadscaleTunnel
    metadata: {name: cluster, namespace: vpn, labels: {part: tailnet}}
    spec:
      url: https://10.200.0.1:8090
      apiKeySecretRef: {name: headscale}
      caSecretRef: {name: headscale}
      user: cluster
      routes: [{port: 2200, origin: "private.web.svc:22"}]
      connector: {image: "localhost/tailscale:e2e"}
  - apiVersion: towonel.io/v1alpha1
    kind: HeadscaleUser
    metadata: {name: laptop, namespace: vpn, labels: {part: tailnet}}
    spec: {tunnelRef: {name: cluster}, key: {}}
  - apiVersion: v1
    kind: Service
    metadata:
      name: private
      namespace: web
      labels: {part: tailnet}
      annotations:
        towonel.io/tunnel: "true"
        towonel.io/tunnel-kind: headscale
        towonel.io/ssh.tcp: "true"
    spec:
      selector: {app: shop}
      ports: [{name: ssh, port: 22, targetPort: 8443}]
